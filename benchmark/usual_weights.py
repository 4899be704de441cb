"""Fit the cues' weights, and print them as spor_ros/rigid/search/weights.py.

Each LIBRARY's objects are taught from some of their views. Their other views are pasted, beside decoys, into
the photographs of the --rooms folders. No label is read. After a colon, name any of those folders that shows
the library's objects: they are not sought there.
"""

from pathlib import Path

import click
import cv2
import numpy as np
from scipy import optimize, special

from demo import solids
from demo.scene import Thing, portrait
from spor_ros.core.boxes import boxes_of, overlaps
from spor_ros.core.images import shrunk_to
from spor_ros.core.observation import Observation
from spor_ros.core.view import View
from spor_ros.media.pictures import pictures_in, read_view
from spor_ros.resources import limit_threads
from spor_ros.rigid.fit.fitting import fit_model
from spor_ros.rigid.frame import Frame
from spor_ros.rigid.search.cues import CUES
from spor_ros.rigid.search.stages import search
from spor_ros.rigid.search.weighing import ALL_CUES, GLANCE_WEIGHTS, UNSEEN

from .staging import Stage

LESSONS = 16  # of each library; each teaches one of its objects, from other views and often in another colour
SCENES = (0, 0), (2, 0), (0, 4), (2, 1)  # instances and decoys, in turn
ROUNDS, QUICK_SCENES, ROOMS_IN_A_FOLDER = 14, 24, 30
MISCOLOURED_SHARE = 0.25  # of lessons
SOLIDS = solids.mug, solids.duck, solids.mallet, solids.bottle, solids.carton, solids.tin
WRONG_OVERLAP, RIGHT_OVERLAP = 0.4, 0.6  # with the true box; candidates in between teach nothing
WRONG_WORTH = 5  # beside a right candidate, since only the best wrong ones matter
# A few objects are easy to overfit, so the weights are held near this share of those of a glance.
RIDGE, GLANCE_SHARE = 300, 0.6
# No decoy is the object less one part, as a tin is a mug without its handle.
SET_BY_HAND = {"background_in_place_of_a_part": -7.0}
LEAST_SPREAD = 0.02  # of a cue, so that one which never varies is not magnified

SOURCE = """\
\"\"\"How much each cue counts. `benchmark/run usual_weights` writes this file.\"\"\"

BIAS = {:.2f}
#: Each cue's weight in log odds, then its mean for wrong candidates and for right ones.
TABLE = {{
{}
}}"""


def recoloured(views, rng):
    order, saturation, gain = rng.permutation(3), rng.choice([0.15, 0.6, 1, 1]), rng.choice([0.45, 1, 1])
    for bgr, mask, _ in views:
        grey, cover = bgr.mean(axis=2, keepdims=True), cv2.GaussianBlur(mask, (3, 3), 0)[..., None] / 255
        own = gain * (grey + saturation * (bgr[..., order] - grey))
        yield View(cv2.convertScaleAbs(cover * own + (1 - cover) * bgr), mask)


def miscoloured(views, rng):
    """As a render or another camera would show them."""
    saturation = rng.lognormal(0, 0.25)
    mixing = (
        (saturation * np.eye(3) + (1 - saturation) / 3) * rng.lognormal(0, 0.08, 3) * rng.lognormal(0, 0.25)
    )
    for bgr, mask, _ in views:
        yield View(np.where(mask[..., None], cv2.transform(bgr, mixing), bgr), mask)


def demo_objects(rng):
    for solid in SOLIDS:
        colour = np.minimum(
            255 * rng.uniform(0.4, 1) ** 2 * rng.lognormal(0, rng.choice([0.03, 0.5]), 3), 255
        )
        yield [View(*portrait(Thing(solid, tuple(colour), yaw=yaw))) for yaw in (0, 0.4, 0.8)]


def rehearse(views, rooms, rng):
    """For each candidate that got a close look: its overlap with the truth, then its cues."""
    views = list(recoloured(views, rng)) if rng.random() < 0.5 else views
    views = [views[n] for n in rng.permutation(len(views))]
    count = min(rng.choice([1, 2, len(views) // 2 + 1, len(views)]), len(views) - 1)
    taught = list(miscoloured(views[:count], rng)) if rng.random() < MISCOLOURED_SHARE else views[:count]
    model = fit_model(taught, scene_count=max(QUICK_SCENES, 4 * count))
    stage = Stage(views[:count], views[count:], rooms, rng)
    for instances, decoys in SCENES * ROUNDS:
        bgr, truth = stage.scene(instances, decoys)
        frame = Frame(Observation(bgr))
        found = search(model, frame)
        boxes = boxes_of(model.templates.silhouette, found.views, found.poses) * np.tile(frame.scale, 2)
        rows = np.vstack([overlaps(boxes.astype(np.float32), truth).max(axis=1, initial=0), found.cues]).T
        yield from rows[(found.cues[len(CUES) :].T != UNSEEN).any(axis=1)]


def rehearsals(libraries, folders, rng):
    rooms = {}
    for folder in folders:
        files = pictures_in(folder)
        chosen = files[:: len(files) // ROOMS_IN_A_FOLDER + 1]
        rooms[folder.resolve()] = [shrunk_to(cv2.imread(str(file)), 640 * 480, 1) for file in chosen]
    groups = [(list(demo_objects(rng)), [], len(SOLIDS))]
    for library, *own_rooms in (map(Path, each.split(":")) for each in libraries):
        objects = [[read_view(file) for file in pictures_in(each)] for each in sorted(library.glob("[!.]*/"))]
        groups.append((objects, [each.resolve() for each in own_rooms], LESSONS))
    for objects, own_rooms, lessons in groups:
        others = [room for folder in rooms if folder not in own_rooms for room in rooms[folder]]
        for lesson in range(lessons):
            yield from rehearse(objects[lesson % len(objects)], others, rng)


def regress(samples, right):
    """The weights and the bias of a logistic regression in which each cue keeps its sign."""
    mean, spread = samples.mean(axis=0), samples.std(axis=0) + LEAST_SPREAD
    samples = np.column_stack([(samples - mean) / spread, np.ones(len(samples))])
    worth, pull = np.where(right, 1, WRONG_WORTH), np.append(np.full(len(ALL_CUES), RIDGE), 0)
    usual = np.pad(GLANCE_SHARE * GLANCE_WEIGHTS * spread[: len(CUES)], (0, len(pull) - len(CUES)))

    def loss_and_gradient(weights):
        log_odds, drift = samples @ weights, weights - usual
        loss = worth @ (np.logaddexp(0, log_odds) - right * log_odds) + pull @ drift**2 / 2
        return loss, samples.T @ (worth * (special.expit(log_odds) - right)) + pull * drift

    bounds = [(0, None) if cue.weight > 0 else (None, 0) for cue in ALL_CUES] + [(None, None)]
    fitted = optimize.minimize(loss_and_gradient, usual, jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = fitted[:-1] / spread
    return weights, fitted[-1] - weights @ mean


def source_of(rows):
    rows = rows[(rows[:, 0] < WRONG_OVERLAP) | (rows[:, 0] > RIGHT_OVERLAP)].astype(float)
    cues, right = rows[:, 1:], rows[:, 0] > RIGHT_OVERLAP
    weights, bias = regress(cues, right)
    weights = [SET_BY_HAND.get(cue.name, weight) for cue, weight in zip(ALL_CUES, weights)]
    means = (cues[group].mean(axis=0) for group in (~right, right))
    lines = (
        '    "{}": ({:.2f}, {:.3f}, {:.3f}),'.format(cue.name, *np.round(numbers, 3) + 0.0)
        for cue, *numbers in zip(ALL_CUES, weights, *means)
    )
    return SOURCE.format(bias, "\n".join(lines))


@click.command(help=__doc__)
@click.argument("libraries", metavar="LIBRARY[:ROOMS]...", nargs=-1, required=True)
@click.option(
    "--rooms", "folders", multiple=True, required=True, type=click.Path(exists=True, path_type=Path)
)
def main(libraries, folders):
    limit_threads(1)
    click.echo(source_of(np.array(list(rehearsals(libraries, folders, np.random.default_rng(1))))))


if __name__ == "__main__":
    main()
