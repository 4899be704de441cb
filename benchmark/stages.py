"""Where the time goes on a SET."""

import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from unittest import mock

import click

from spor_ros import Detector
from spor_ros.resources import use_threads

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


@click.command(help=__doc__)
@click.argument("labelled", metavar="SET", type=LabelledSet)
def main(labelled):
    use_threads(1)
    with tempfile.TemporaryDirectory() as models:
        time_stages(labelled, Detector(labelled.teach(models)))


main()
