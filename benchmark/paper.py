"""The SPOR paper's comparison at 320x240: SIFT, SPOR as published and the default, on one thread.

Each object of each SET is taught from its first picture, and looked for on a bare table and in the frames
of --empty. Its other pictures show it turned in depth.
"""

import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import click
import numpy as np
from pycocotools.mask import iou

from spor_ros import Detector
from spor_ros.core.observation import Observation
from spor_ros.media.pictures import pictures_in
from spor_ros.paper.search import extract
from spor_ros.recognisers import DEFAULT, METHODS, PAPER, recogniser_for
from spor_ros.resources import use_threads
from spor_ros.rigid.frame import Frame

from .paper_scenes import CHANGES, OTHER_SIDE, at_taught_size, bare_table, make_scene, room, with_noise
from .peers import PEERS
from .report import heading, row
from .sets import LabelledSet, run_over, triples

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
ABSENT = "reported when absent"


class Sift:
    """Like `Ours`, it learns a view, extracts a frame's features, and gives boxes, best first."""

    def __init__(self, view):
        self._peer = PEERS["sift"]([("", view.bgr, view.mask)], upright=False)

    def extract(self, bgr):
        return self._peer.features.detectAndCompute(bgr, None)

    def boxes(self, bgr):
        return [box for _, _, box in self._peer.detect(bgr)]


class Ours:
    def __init__(self, method, extract, view):
        self._recogniser, self.extract = recogniser_for(method=method), extract
        self._model = self._recogniser.fit([view], False)

    def boxes(self, bgr):
        seen = Observation(bgr)
        return [
            each.to_detection(seen.size).box
            for each in self._recogniser.find({"": self._model}, seen, {"": 0})
        ]


RIVALS = {
    "sift": Sift,
    "paper": partial(Ours, PAPER, extract),
    "default": partial(Ours, DEFAULT, lambda bgr: Frame(Observation(bgr)).edgels),
}


def timed(function, argument):
    start = time.process_time()
    return function(argument), 1000 * (time.process_time() - start)


def scenes_of(views, rooms, count, rng):
    """(change, setting, frame, true box), for an object that is taught from the first of its views."""
    for setting in ["bare table", *["rooms"] * bool(rooms)]:
        for n in range(count):
            backdrop = room(rng.choice(rooms)) if setting == "rooms" else bare_table(rng)
            for change in CHANGES:
                if choices := views[1:] if change == OTHER_SIDE else views[:1]:
                    yield change, setting, *make_scene(choices[n % len(choices)], change, backdrop, rng)
            yield ABSENT, setting, with_noise(backdrop, rng), None


def compare(objects, rooms, count):
    """Whether each rival is right, by change, setting and object, and its milliseconds, by stage."""
    right, times, rng = defaultdict(list), defaultdict(list), np.random.default_rng(0)
    for name, views in objects.items():
        scenes = list(scenes_of(views, rooms, count, rng))
        for title, rival in RIVALS.items():
            rival(views[0]).boxes(scenes[0][2])  # compiling and importing are not timed
            taught, training = timed(rival, views[0])
            times["training", title].append(training)
            for change, setting, bgr, truth in scenes:
                (_, extraction), (boxes, total) = timed(taught.extract, bgr), timed(taught.boxes, bgr)
                times[f"extraction, {setting}", title].append(extraction)
                times[f"matching, {setting}", title].append(total - extraction)
                found = bool(boxes) and (truth is None or iou([[*boxes[0]]], [[*truth]], [0])[0, 0] >= 0.5)
                for label in [change] if change in (ABSENT, OTHER_SIDE) else [change, name]:
                    right[label, setting, title].append(found)
    return right, times


def report_shares(title, labels, right):
    settings = list(dict.fromkeys(setting for _, setting, _ in right))
    columns = [(setting, rival) for setting in settings for rival in RIVALS]
    heading(title, *(f"{setting}: {rival}" for setting, rival in columns))
    for label in labels:
        if (label, *columns[0]) in right:
            row(label, *(f"{np.mean(right[(label, *column)]):.0%}" for column in columns))


def measure_accuracy(labelled, method):
    with tempfile.TemporaryDirectory() as models:
        detector = Detector(labelled.teach(models), method=method, min_score=0, auto_refresh=False)
        detector.library.refresh()
        results = run_over(labelled.frames, lambda bgr: timed(detector.detect, bgr))[0]
    figures = labelled.score([triples(found) for found, _ in results])
    return f"{figures['AP50']:.2f} / {figures['AP']:.2f} ({np.median([ms for _, ms in results]):.1f})"


@click.command(help=__doc__)
@click.argument("sets", metavar="[SET]...", nargs=-1, type=FOLDER)
@click.option("--empty", type=FOLDER, help="Frames of rooms without the objects.")
@click.option("--scenes", default=22, show_default=True, help="For each object, change and setting.")
@click.option("--ap", "scored", metavar="SET", multiple=True, type=FOLDER, help="Score a set's own frames.")
def main(sets, empty, scenes, scored):
    use_threads(1)
    objects = {
        name: [*map(at_taught_size, labelled.views(name))]
        for labelled in map(LabelledSet, sets)
        for name in labelled.pictures
    }
    if objects:
        right, times = compare(objects, pictures_in(empty) if empty else [], scenes)
        report_shares("change", [*CHANGES, ABSENT], right)
        report_shares("object", objects, right)
        heading("median ms", *RIVALS)
        for stage in sorted({stage for stage, _ in times}):
            row(stage, *(f"{np.median(times[stage, rival]):.1f}" for rival in RIVALS))
    if scored:
        heading("set", *METHODS)
        for labelled in map(LabelledSet, scored):
            row(labelled.name, *(measure_accuracy(labelled, method) for method in METHODS))


main()
