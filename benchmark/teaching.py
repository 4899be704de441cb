"""What each way of teaching is worth, on labelled SETs."""

import tempfile
from collections import Counter
from pathlib import Path

import click
import cv2
import numpy as np

from demo.scene import portrait
from spor_ros import Detector, InputError, Library
from spor_ros.config import DEFAULT_MIN_SCORE
from spor_ros.core.aim import Aim, Cut
from spor_ros.core.boxes import overlap
from spor_ros.core.observation import Observation
from spor_ros.cutting.cutout import cut_out
from spor_ros.media.clips import open_clips
from spor_ros.media.pictures import pictures_in
from spor_ros.resources import use_threads
from spor_ros.teaching.lesson import Lesson

from .inputs import thing
from .report import heading, row
from .sets import LabelledSet, run_over, triples

LOOSENESS = 1 / 6
CLICKS, RIGHT = 20, 0.6  # in each set; and the overlap of a right cut's box with the label
THRESHOLDS = 0.2, 0.35, 0.5
SET = click.argument("labelled", metavar="SET", type=LabelledSet)


def loosened(box):
    corner, sides = np.reshape(box, (2, 2))
    return [*(corner - LOOSENESS / 2 * sides), *(sides * (1 + LOOSENESS))]


def deepest(mask):
    return cv2.minMaxLoc(cv2.distanceTransform(mask, cv2.DIST_L2, 3))[3]


def clicked(file, box):
    """Whether the cut is right, and whether it is refused or warned of."""
    x, y, width, height = box
    try:
        mask, doubtful = cut_out(
            Observation(cv2.imread(str(file))), Aim(point=(x + width // 2, y + height // 2))
        )
    except InputError:
        return False, True
    corners = (np.reshape(each, (2, 2)).cumsum(axis=0).ravel() for each in (box, cv2.boundingRect(mask)))
    return overlap(*corners) >= RIGHT, doubtful


def found_in(files, models, min_score):
    detector = Detector(models, min_score=min_score)
    return run_over(files, lambda bgr: triples(detector.detect(bgr)))[0]


@click.group(help=__doc__)
def main():
    use_threads(1)


@main.command()
@SET
def cutting(labelled):
    """The set's own masks, against loose boxes and single clicks in their place."""
    ways = {
        "true masks": lambda view: Cut(view.mask),
        "boxes a sixth too wide and too tall": lambda view: cut_out(
            Observation(view.bgr), Aim(loosened(cv2.boundingRect(view.mask)))
        ),
        "one click": lambda view: cut_out(Observation(view.bgr), Aim(point=deepest(view.mask))),
    }
    heading("taught from", "overlap with the true mask", "refused", "warned of", "AP50", "AP")
    for title, cut in ways.items():
        overlaps, refused, warned = [], 0, 0
        with tempfile.TemporaryDirectory() as models:
            for name in labelled.pictures:
                lesson = Lesson(Library(models), name)
                for view in labelled.views(name):
                    try:
                        mask, doubtful = cut(view)
                        lesson.add_view(view.bgr, mask)
                        warned += doubtful
                        overlaps.append(
                            np.count_nonzero(mask & view.mask) / np.count_nonzero(mask | view.mask)
                        )
                    except InputError:
                        refused += 1
                lesson.finish()
            figures = labelled.score(found_in(labelled.frames, models, 0))
        row(title, np.mean(overlaps), refused, warned, f"{figures['AP50']:.3f}", figures["AP"])


@main.command()
@click.argument("sets", metavar="SET...", nargs=-1, required=True, type=LabelledSet)
def clicks(sets):
    """One click in the middle of labelled things that touch no other label."""
    heading("set", "clicks", "right", "right, but warned of", "wrong, and told so", "wrong in silence")
    for labelled in sets:
        things = list(labelled.lone_things())
        outcomes = Counter(clicked(*things[n]) for n in np.linspace(0, len(things) - 1, CLICKS).astype(int))
        right = outcomes[True, False] + outcomes[True, True]
        row(labelled.name, CLICKS, right, outcomes[True, True], outcomes[False, True], outcomes[False, False])


@main.command()
@SET
@click.option("--frames", default=100, show_default=True, help="To teach from. The rest are scored.")
def following(labelled, frames):
    """One loose box in a video's first frame, against single pictures."""
    (name,), box, start = labelled.pictures, loosened(labelled.first_box), labelled.frames[:frames]
    ways = {
        "the set's picture": labelled.pictures[name],
        "the first frame": start[:1],
        f"{frames} frames": start,
    }
    heading("taught from", "views", "AP50", "AP")
    for title, files in ways.items():
        with tempfile.TemporaryDirectory() as models:
            lesson = Lesson(Library(models), name, box=box)
            lesson.add_clip(*open_clips(files), track=True)
            views = len(lesson.finish().taught.pictures)
            figures = labelled.score(found_in(labelled.frames[frames:], models, 0), first=frames)
        row(title, views, figures["AP50"], figures["AP"])


@main.command()
@SET
def crowding(labelled):
    """The set's objects among synthetic ones, which take their share of the search."""
    heading("objects", "AP50", "precision", "recall", "detections of the others in a frame")
    with tempfile.TemporaryDirectory() as models:
        library = Library(labelled.teach(models))
        for count in len(labelled.pictures), 20, 50:
            for number in range(len(library.names()), count):
                library.teach(str(number), *portrait(thing(number)))
            ranked, reported = (found_in(labelled.frames, models, score) for score in (0, DEFAULT_MIN_SCORE))
            ranking, figures = (
                labelled.score([[each for each in frame if each[0] in labelled.pictures] for frame in found])
                for found in (ranked, reported)
            )
            others = np.mean([sum(name not in labelled.pictures for name, *_ in frame) for frame in reported])
            row(count, ranking["AP50"], figures["precision"], figures["recall"], others)


@main.command()
@click.argument("sets", metavar="SET...", nargs=-1, required=True, type=LabelledSet)
@click.option("--empty", required=True, type=Path, help="Frames without the objects.")
def background(sets, empty):
    """Every second empty frame is taught, and false alarms are counted in the others."""
    files = pictures_in(empty)
    heading("set", *(f"{what} at {each}" for each in THRESHOLDS for what in ("false", "recall")))
    for labelled in sets:
        with tempfile.TemporaryDirectory() as models:

            def measure(labelled=labelled, models=models):
                for threshold in THRESHOLDS:
                    yield sum(map(len, found_in(files[1::2], models, threshold)))
                    yield f"{labelled.score(found_in(labelled.frames, models, threshold))['recall']:.2f}"

            labelled.teach(models)
            before = list(measure())
            Library(models).background.add(cv2.imread(str(file)) for file in files[::2])
            row(labelled.name, *(f"{old} → {new}" for old, new in zip(before, measure())))


main()
