"""Fit the installed verifier's weights, and print their line of spor_ros/verifier/comparing.py.

LIBRARY and --rooms are as for usual_weights, and so are the scenes. No label is read. The bias is the highest
at which each --quiet library has at most 1 false alarm in 100 of the --empty frames.
"""

from bisect import bisect_left
from functools import partial
from pathlib import Path
from unittest.mock import patch

import click
import cv2
import numpy as np
from scipy import optimize

from spor_ros import Detector
from spor_ros.core.boxes import overlap
from spor_ros.core.observation import Observation
from spor_ros.core.opinion import HOPELESS
from spor_ros.media.pictures import pictures_in
from spor_ros.resources import use_threads
from spor_ros.rigid.recogniser import RIGID_RECOGNISER
from spor_ros.verifier import comparing
from spor_ros.verifier.loading import load_network
from spor_ros.verifier.patches import cut_patches, square_of
from spor_ros.verifier.references import describe, make_references
from spor_ros.verifier.review import is_open

from . import usual_weights as usual
from .staging import Stage

NAMES = "PART_WORTH", "WHOLE_WORTH", "DECOY_COST", "BIAS"
FALSE_ALARMS = 0.01  # in a frame, at most
SHIFTS = np.arange(4, -4, -0.25)  # log odds from the fitted bias, among which the empty frames choose
FOLDER = click.Path(exists=True, path_type=Path)


def rehearse(network, views, rooms, rng):
    """For each match that may be asked about: its overlap with the truth, its log odds and its likenesses."""
    views = list(usual.recoloured(views, rng)) if rng.random() < 0.5 else views
    views = [views[n] for n in rng.permutation(len(views))]
    count = min(rng.choice([1, 2, len(views) // 2 + 1]), len(views) - 1)
    taught = views[:count]
    if rng.random() < usual.MISCOLOURED_SHARE:
        taught = list(usual.miscoloured(taught, rng))
    model = RIGID_RECOGNISER.fit(taught, scene_count=max(usual.QUICK_SCENES, 4 * count))
    references = make_references(network, taught, grey=False)
    stage = Stage(views[:count], views[count:], rooms, rng)
    for instances, decoys in usual.SCENES * usual.ROUNDS:
        bgr, truth = stage.scene(instances, decoys)
        seen = Observation(bgr)
        matches = RIGID_RECOGNISER.find({"": model}, seen, {"": HOPELESS})
        for match in (each for each in matches if is_open(each, matches, seen)):
            layout = references.layout(match.view)
            shown = describe(network, cut_patches(square_of(bgr, match.pose, layout), layout), layout)
            ours, decoy = comparing.likenesses(references, shown)
            best = max((overlap(match.box, box) for box in truth), default=0)
            yield best, match.log_odds, ours.parts, ours.whole, -decoy.whole


def regress(rows):
    """The weights and the bias of a logistic regression, with each match's own log odds as an offset."""
    rows = rows[(rows[:, 0] < usual.WRONG_OVERLAP) | (rows[:, 0] > usual.RIGHT_OVERLAP)]
    right, offsets = rows[:, 0] > usual.RIGHT_OVERLAP, rows[:, 1]
    samples = np.column_stack([rows[:, 2:], np.ones(len(rows))])
    click.echo(f"{len(rows)} questions, of which {right.sum()} are about the object", err=True)

    def loss(weights):
        log_odds = offsets + samples @ weights
        return np.sum(np.logaddexp(0, log_odds) - right * log_odds)

    return optimize.minimize(loss, np.zeros(len(NAMES))).x.round(1)


def highest_quiet_bias(weights, libraries, empty):
    detectors, files = [Detector(each) for each in libraries], pictures_in(empty)

    def is_quiet(bias):
        with patch.multiple(comparing, **dict(zip(NAMES, (*weights[:-1], bias)))):
            alarms = [sum(len(each.detect(cv2.imread(str(file)))) for file in files) for each in detectors]
        click.echo(f"At a bias of {bias:.2f}, false alarms in {len(files)} frames: {alarms}", err=True)
        return max(alarms) <= FALSE_ALARMS * len(files)

    biases = weights[-1] + SHIFTS
    if (first := bisect_left(biases, True, key=is_quiet)) == len(biases):
        raise click.ClickException("no bias makes false alarms rare enough")
    return biases[first]


@click.command(help=__doc__)
@click.argument("libraries", metavar="LIBRARY[:ROOMS]...", nargs=-1, required=True)
@click.option("--rooms", "folders", multiple=True, required=True, type=FOLDER)
@click.option("--quiet", multiple=True, required=True, type=FOLDER, help="A library of taught objects.")
@click.option("--empty", required=True, type=FOLDER, help="Frames without those objects.")
def main(libraries, folders, quiet, empty):
    use_threads(1)
    with patch.object(usual, "rehearse", partial(rehearse, load_network())):  # its lessons, our questions
        weights = regress(np.array(list(usual.rehearsals(libraries, folders, np.random.default_rng(1)))))
    click.echo(f"The regression gives {weights}", err=True)
    weights[-1] = highest_quiet_bias(weights, quiet, empty)
    click.echo(f"{', '.join(NAMES)} = {', '.join(str(each) for each in weights.round(2))}")


if __name__ == "__main__":
    main()
