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
    "light, pyramid and edges": [
        "core.observation.shrunk_to",
        "rigid.recogniser.Frame",
        "rigid.frame.find_edgels",
    ],
    "search area": ["rigid.search.stages.likelihood_table"],
    "interest regions": ["rigid.search.stages.select_regions"],
    "naive Bayes": ["rigid.search.stages.describe", "rigid.search.stages.propose"],
    "correlation": ["rigid.search.stages.correlate", "rigid.search.stages.shortlist"],
    "pose": ["rigid.search.stages.refine"],
    "close look": ["rigid.search.stages._looked_at"],
    "acceptance": ["rigid.search.stages.measure", "rigid.search.crowds.accept", "core.competition.compete"],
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
