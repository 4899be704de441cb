"""3D in a real stream with depth and camera poses: scripts/run python -m benchmark.kitchen STREAM [--node]"""

import itertools
import json
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

import click
import cv2
import numpy as np

from spor_ros import Depth, Detector, Library, Pinhole, Tracker
from spor_ros.core.rotations import quaternion_of
from spor_ros.resources import use_threads
from spor_ros.space.transforms import TransformTree
from spor_ros.space.world import World

from .report import heading, row
from .videos import Video

#: In the map: x and y, and the height. They are model-labelled, as medians over the stream's depth.
PLACES = {"mug": (1.812, 0.721, 0.094), "gamepad": (1.451, -0.784, 0.062)}
OPTICAL = "camera_optical_frame"


class Kitchen:
    def __init__(self, folder):
        self.folder = Path(folder)
        fields = json.loads((self.folder / "stream.json").read_text())
        self.frames, self.rate, self.lessons = fields["frames"], fields["rate"], fields["teach"]
        self.camera = Pinhole(np.reshape(fields["K"], (3, 3)).astype(float))

    def read(self, number):
        """Colour, depth, and the camera's position and quaternion."""
        frame = self.frames[number]
        depth = Depth(cv2.imread(str(self.folder / frame["depth"]), cv2.IMREAD_UNCHANGED), 0.001)
        pose = np.array(frame["camera_in_map"])
        return (
            cv2.imread(str(self.folder / frame["colour"])),
            depth,
            (*pose[:, 3], *quaternion_of(pose[:, :3])),
        )

    def teach(self, models):
        for name, lesson in self.lessons.items():
            bgr, depth, _ = self.read(lesson["frame"])
            Library(models).teach(name, bgr, box=lesson["box"], camera=self.camera, depth=depth)
        return models


@dataclass
class Figures:
    """Of one object."""

    instances: set = field(default_factory=set)
    misses: list = field(default_factory=list)  # metres, of the remembered place in each frame
    heights: list = field(default_factory=list)  # errors in metres, of each sighting: with TF, and without
    tilts: list = field(default_factory=list)  # degrees, without TF

    def remember(self, name, instance, centre):
        self.instances.add(instance)
        self.misses.append(np.hypot(*np.subtract(centre[:2], PLACES[name][:2])))


def replay(kitchen, models):
    """Each object's figures, and the CPU milliseconds that 3D adds to each frame."""
    detector, world = Detector(models), World(TransformTree())
    tracker, figures, costs = Tracker(detector), {name: Figures() for name in PLACES}, []
    for number in range(len(kitchen.frames)):
        (bgr, depth, pose), seconds = kitchen.read(number), number / kitchen.rate
        found = tracker.update(bgr, seconds, kitchen.camera, depth)

        start = time.thread_time()
        world.transforms.add("map", OPTICAL, pose, seconds)
        seen = detector.observe(bgr, seconds, kitchen.camera, depth, world.up(OPTICAL, seconds))
        located = [
            replace(each, location=detector.locate(each, seen.camera, depth, seen.up)) for each in found
        ]
        survey = world.survey(seen, OPTICAL, located)
        costs.append(1000 * (time.thread_time() - start))

        for thing in survey.known:
            figures[thing.name].remember(thing.name, thing.location.instance, thing.location.centre)
        for pair in zip(located, found):
            name, boxes = pair[0].name, [each.location for each in pair]
            figures[name].heights.append(
                [box.extent[2] - PLACES[name][2] if box else np.inf for box in boxes]
            )
            figures[name].tilts.append(
                np.degrees(np.arccos(boxes[1].rotation[:, 2] @ seen.up)) if boxes[1] else 90
            )
    return figures, costs


def recognition(kitchen, models):
    """Recall and wrong reports with depth and without it, in a stream and frame by frame."""
    video, detector, figures = Video(kitchen.folder), Detector(models), {}
    for tracked, with_depth in itertools.product((True, False), repeat=2):
        tracker, frames = Tracker(detector), map(kitchen.read, range(len(video)))

        def update(shot, seconds, tracker=tracker, tracked=tracked, with_depth=with_depth):
            geometry = (kitchen.camera, shot[1]) if with_depth else ()
            found = (
                tracker.update(shot[0], seconds, *geometry)
                if tracked
                else detector.detect(shot[0], *geometry)
            )
            return [(each.name, each.box) for each in found]

        figures[tracked, with_depth] = video.judge(zip(frames, video.labels), update)
    return figures


@click.command(help=__doc__)
@click.argument("kitchen", metavar="STREAM", type=Kitchen)
@click.option("--node", is_flag=True, help="Play it into the node at 30 Hz, with TF at 200 Hz.")
def main(kitchen, node):
    use_threads(1)
    with tempfile.TemporaryDirectory() as models:
        kitchen.teach(models)
        if node:
            from .kitchen_node import play  # it needs ROS

            return play(kitchen, models, {name: Figures() for name in PLACES})
        figures, costs = replay(kitchen, models)
        heading("frames", "depth", "recall", "wrong in 100", "ms")
        for (tracked, with_depth), each in recognition(kitchen, models).items():
            title = "tracked" if tracked else "one by one", "yes" if with_depth else "no"
            row(*title, each["recall"], f"{each['wrong']:.1f}", f"{each['times'].mean():.1f}")
    heading(
        *("object", "sightings", "instances", "cm from its place: median", "worst"),
        *("height within 2 cm", "without TF", "tilt without TF: median", "nine in ten"),
    )
    for name, each in figures.items():
        row(
            *(name, len(each.tilts), len(each.instances)),
            *(f"{100 * miss:.1f}" for miss in np.percentile(each.misses, [50, 100])),
            *(f"{share:.0%}" for share in np.mean(np.abs(each.heights) < 0.02, axis=0)),
            *(f"{tilt:.1f}°" for tilt in np.percentile(each.tilts, [50, 90])),
        )
    click.echo(f"\nBoxes, TF and memory take {np.mean(costs):.2f} ms a frame, and {max(costs):.2f} at worst.")


if __name__ == "__main__":
    main()
