"""Every feature through the API, the command and the nodes, on small and large synthetic inputs.

scripts/run python -m benchmark.interfaces [frames] [teaching] [commands]
"""

import itertools
import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from std_srvs.srv import Trigger

from demo import cables
from demo.rig import Rig, installed, keep_off_the_network, repeating
from demo.scene import photograph, portrait
from spor_ros import Detector, Library, Tracker
from spor_ros.cutting.views import make_view
from spor_ros.recognisers import recogniser_for
from spor_ros.resources import use_threads

from . import inputs
from .report import heading, row
from .stream import Stream

SIZES = (320, 240), (1920, 1080), (3840, 2160)
NODE_RATE = 15  # at which this machine can also publish 4K


class Run(NamedTuple):
    output: Path
    seconds: float
    megabytes: int

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes} MB"


class Bench:
    def __init__(self, folder):
        self._folder, self._numbers = folder, itertools.count()

    def path(self):
        return self._folder / str(next(self._numbers))

    def library(self, count, cable=False):
        """A library of its own, with the first `count` objects."""
        pool, models = Library(self._folder / "pool"), self.path()
        for number in range(count):
            if not (pool.folder / str(number)).exists():
                pool.teach(str(number), *portrait(inputs.thing(number)))
            shutil.copytree(pool.folder / str(number), models / str(number))
        if cable:
            Library(models).teach("cable", *cables.portrait(cables.Cable(cables.BLACK)), kind="curvilinear")
        return models

    def spor(self, *arguments):
        start, output = time.perf_counter(), self.path()
        with output.open("w") as stream:
            command = [installed("spor"), *map(str, arguments)]
            process = subprocess.Popen(command, stdout=stream, stderr=subprocess.DEVNULL)
        peak = 0
        while process.poll() is None:  # a child's ru_maxrss starts from its parent's
            status = dict(
                line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines()
            )
            peak = int(status.get("VmHWM", f"{peak} kB").split()[0])
            time.sleep(0.01)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Run(output, time.perf_counter() - start, peak // 1000)


def seconds_for(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def time_frames(bench):
    """Median milliseconds. The command's and the node's are from a whole tracked stream."""
    heading("objects", "frames", "`detect`", "`update`", "`spor detect`", "node", "found")
    desk = [shot.bgr for shot in inputs.shots()]

    def measure(objects, title, frames, cable=False, method="default"):
        models = bench.library(objects, cable)
        detector = Detector(models, method=method)
        tracker = Tracker(detector)
        searched = [seconds_for(detector.detect, frame) for frame in frames]
        tracked = [seconds_for(tracker.update, frame, n / inputs.RATE) for n, frame in enumerate(frames)]
        bag = inputs.save_bag(bench.path(), frames, len(frames))
        run = bench.spor("detect", bag, "--json", "--models", models, "--method", method)
        lines = [json.loads(line) for line in run.output.read_text().splitlines()]
        with Rig() as rig:
            stream = Stream(rig, [rig.image(frame) for frame in frames[::3]], models=models, method=method)
            stream.answers.clear()
            with repeating(stream.send, NODE_RATE):
                rig.wait(lambda: len(stream.answers) >= 2 * NODE_RATE)
        row(
            f"{objects}{' and a cable' * cable}{', `paper`' * (method == 'paper')}",
            title,
            *(f"{1000 * np.median(times):.1f}" for times in (searched, tracked)),
            f"{np.median([line['milliseconds'] for line in lines]):.1f}, {run.megabytes} MB",
            f"{np.median([delay for delay, _ in stream.answers.values()]):.1f}",
            f"{np.mean([len(line['detections']) for line in lines]):.1f}",
        )

    for objects in 1, 5, 30, 100:
        measure(objects, "640x480", desk)
    for size in SIZES:
        measure(5, "{}x{}".format(*size), [inputs.fitted(frame, size) for frame in desk[::2]])
    for title, frames in inputs.hostile_frames().items():
        measure(5, title, frames)
    for title, frames in {"640x480": desk, **inputs.hostile_frames()}.items():
        measure(5, title, frames, cable=True)
    measure(5, "640x480", desk[::2], method="paper")


def time_teaching(bench):
    """Seconds, from pictures with masks."""
    heading("views", "`add_views`", "`spor train`", "`train` service", "`detect` afterwards, ms")
    scene = photograph(inputs.thing(1)).bgr
    recogniser_for().warm_up()
    with Rig() as rig:
        rig.start("trainer", models=bench.path())
        for count in 1, 10, 100:
            sides, library = [inputs.side(number, count) for number in range(count)], Library(bench.path())
            folder = inputs.save_pictures(bench.path(), *zip(*sides))
            api = seconds_for(library.add_views, "duck", itertools.starmap(make_view, sides))
            command = bench.spor("train", "duck", folder, "--models", bench.path())
            rig.set("trainer", name=f"duck {count}", source=str(folder))
            node = seconds_for(rig.call, Trigger, "train", "trainer")
            detector = Detector(library.folder)
            row(
                count,
                api,
                command,
                node,
                1000 * np.median([seconds_for(detector.detect, scene) for _ in range(20)]),
            )


def time_commands(bench):
    """From the start of the process to its end."""
    shots = inputs.shots()
    desk, box = [shot.bgr for shot in shots], np.array(shots[0].loose_box())

    def bag(count):
        return inputs.save_bag(bench.path(), desk, count)

    def photo(megapixels):
        zoom = (megapixels * 1e6 / (640 * 480)) ** 0.5
        picture = inputs.fitted(desk[0], (round(640 * zoom), round(480 * zoom)))
        return inputs.save_pictures(bench.path(), [picture]) / "0.jpg", zoom

    def by_box(megapixels):
        file, zoom = photo(megapixels)
        return "train", "new", file, "--box", ",".join(map(str, box * zoom))

    def by_point(megapixels):
        file, zoom = photo(megapixels)
        return "train", "new", file, "--point", f"{160 * zoom},{280 * zoom}"

    def cable(count):
        scenes = [cables.portrait(cables.Cable(cables.BLUE, np.add(cables.WAVE, n))) for n in range(count)]
        return "train", "new", inputs.save_pictures(bench.path(), *zip(*scenes)), "--kind", "curvilinear"

    def labels(count):
        return inputs.save_labels(bench.path(), shots, count)

    cases = {  # each gives the arguments for an amount; the library has five objects unless they are counted
        ("`train --box`", "megapixels", 5, 50): by_box,
        ("`train --point`", "megapixels", 5, 50): by_point,
        ("`train` on a bag", "frames", 100, 1000): lambda n: (
            "train",
            "new",
            bag(n),
            "--box",
            ",".join(map(str, box)),
        ),
        ("`train --kind curvilinear`", "pictures", 1, 10): cable,
        ("`train --point`", "objects", 10, 100): lambda _: by_point(0.3),
        ("`background`", "frames", 100, 1000): lambda n: ("background", bag(n)),
        ("`background`", "objects", 10, 100): lambda _: ("background", bag(100)),
        ("`detect`", "frames", 1000, 10_000): lambda n: ("detect", bag(n), "--json"),
        ("`detect --bag --draw`", "frames", 100, 1000): lambda n: (
            "detect",
            bag(n),
            "--bag",
            bench.path(),
            "--draw",
            bench.path(),
        ),
        ("`regions`", "frames", 100, 1000): lambda n: ("regions", bag(n)),
        ("`explain`", "megapixels", 5, 50): lambda n: ("explain", photo(n)[0], "4"),
        ("`evaluate --report`", "pictures", 100, 1000): lambda n: (
            "evaluate",
            labels(n),
            "--report",
            f"{bench.path()}.html",
        ),
        ("`show`", "objects", 10, 100): lambda _: ("show", "0"),
        ("`list`", "objects", 10, 100): lambda _: ("list",),
        ("`rename`", "objects", 10, 100): lambda _: ("rename", "9", "new"),
        ("`remove`", "objects", 10, 100): lambda _: ("remove", "9"),
    }
    heading("spor", "input", "small", "large")
    for (title, unit, *amounts), arguments_for in cases.items():
        runs = []
        for amount in amounts:
            models = "--models", bench.library(amount if unit == "objects" else 5)
            runs.append(bench.spor(*arguments_for(amount), *(() if title == "`regions`" else models)))
        row(title, "{:,} and {:,} ".format(*amounts) + unit, *runs)
    row("`--help`", "", bench.spor("--help"), "")


PARTS = {"frames": time_frames, "teaching": time_teaching, "commands": time_commands}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    keep_off_the_network()
    use_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        for part in parts or PARTS:
            PARTS[part](bench)


main()
