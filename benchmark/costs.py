"""Where the time goes on a SET, how it grows with objects and pixels, and what the command costs."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import click
import cv2
import numpy as np

from spor_ros import Detector
from spor_ros.resources import keep_freed_memory, limit_threads

from .report import heading, row
from .sets import LabelledSet, run_over

#: Each stage's functions, by the name under which they are called.
STAGES = {
    "light, pyramid and edges": ["detector.Frame", "recognition.frame.find_edgels"],
    "search area": ["recognition.search.likelihood_table"],
    "interest regions": ["recognition.search.select_regions"],
    "naive Bayes": ["recognition.search.describe", "recognition.search.propose"],
    "correlation": ["recognition.search.correlate", "recognition.search.shortlist"],
    "pose": ["recognition.search.refine"],
    "acceptance": [
        "recognition.search.measure",
        "detector.accept",
        "detector.compete",
        "detector.to_detection",
    ],
}
SIZES = (320, 240), (640, 480), (1280, 720), (1920, 1080), (3840, 2160)


def time_stages(labelled, detector):
    totals = Counter()

    def timed(stage, function):
        def call(*arguments):
            start = time.perf_counter()
            result = function(*arguments)
            totals[stage] += time.perf_counter() - start
            return result

        return call

    with ExitStack() as patches:
        for stage, paths in STAGES.items():
            for module, _, name in (f"spor_ros.{path}".rpartition(".") for path in paths):
                patches.enter_context(
                    mock.patch(f"{module}.{name}", timed(stage, getattr(sys.modules[module], name)))
                )
        run_over(labelled.frames, detector.detect)
    heading(*STAGES)
    row(*(1000 * totals[stage] / len(labelled.frames) for stage in STAGES))


def time_sizes(labelled, detector):
    def median_at(size):
        times = []
        for file in labelled.frames[:50]:
            bgr = cv2.resize(cv2.imread(str(file)), size)
            start = time.perf_counter()
            detector.detect(bgr)
            times.append(time.perf_counter() - start)
        return f"{1000 * np.median(times):.1f}"

    heading("frame", *(f"{width}x{height}" for width, height in SIZES))
    row("ms", *map(median_at, SIZES))


def spor(*arguments):
    """The command's output, seconds and peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-c", "from spor_ros.cli import spor; spor()", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
    return output, time.perf_counter() - start, usage.ru_maxrss / 1000


def time_objects(labelled, models, scratch):
    """The set's objects are repeated under new names. Each copy then competes for the same pixels."""
    heading("objects", "ms a frame", "ms tracked", "seconds to start", "MB resident")
    originals = sorted(models.iterdir())
    for count in 1, 5, 10, 30, 100:
        for number in range(len(os.listdir(scratch)), count):
            folder = shutil.copytree(originals[number % len(originals)], scratch / str(number))
            (folder / "object.yaml").write_text(f"format: 1\nname: {number}")
        detect, still = ("detect", "--json", "--models", scratch), labelled.frames[:1]
        searched, _, megabytes = spor(*detect, *labelled.frames[:50])
        tracked = spor(*detect, "--track", *still * 50)[0]
        medians = [
            np.median([json.loads(line)["milliseconds"] for line in each.splitlines()])
            for each in (searched, tracked)
        ]
        row(count, *(f"{value:.1f}" for value in [*medians, spor(*detect, *still)[1]]), round(megabytes))


@click.command(help=__doc__)
@click.argument("labelled", metavar="SET", type=LabelledSet)
def main(labelled):
    limit_threads(1)
    keep_freed_memory()
    with tempfile.TemporaryDirectory() as models, tempfile.TemporaryDirectory() as scratch:
        heading("object", "views", "seconds for `spor train`")
        for name, pictures in labelled.pictures.items():
            row(name, len(pictures), spor("train", name, *pictures, "--models", models)[1])
        time_objects(labelled, Path(models), Path(scratch))
        time_stages(labelled, Detector(models))
        time_sizes(labelled, Detector(models))


main()
