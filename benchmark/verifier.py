"""The installed verifier on labelled SETs. In brackets is each figure without it, from the same run."""

import tempfile

import click
import numpy as np

from spor_ros.config import AUTO, EFFORTS, NORMAL, OFF
from spor_ros.media.pictures import pictures_in
from spor_ros.resources import use_threads
from spor_ros.verifier.loading import load_network

from .compare import FOLDER, measure
from .report import heading, row
from .sets import LabelledSet

FORMATS = {"AP50": ".2f", "AP": ".2f", "precision": ".2f", "recall": ".2f", "false": ".1f", "times": ".0f"}


def cell(pair, key):
    if pair[AUTO][key] is None:
        return ""
    return "{} ({})".format(*(format(np.median(each[key]), FORMATS[key]) for each in pair.values()))


@click.command(help=__doc__)
@click.argument("sets", metavar="SET...", nargs=-1, required=True, type=LabelledSet)
@click.option("--empty", required=True, type=FOLDER, help="Frames without the objects.")
@click.option("--effort", default=NORMAL, show_default=True, type=click.Choice(EFFORTS))
def main(sets, empty, effort):
    use_threads(1)
    load_network()  # raises if it cannot be used, where a detector would go on without it
    variants = {use: {"effort": effort, "verifier": use} for use in (AUTO, OFF)}
    heading("set", "effort", "AP50", "AP", "precision", "recall", "false in 100 empty frames", "ms")
    for labelled in sets:
        with tempfile.TemporaryDirectory() as models:
            pair = measure(labelled, labelled.teach(models), variants, pictures_in(empty))
        row(labelled.name, effort, *(cell(pair, key) for key in FORMATS))


main()
