"""Accuracy and time beside SIFT, ORB, LINE-2D and colour back-projection, on one thread.

Each SET holds teach/OBJECT/ pictures and truth.json, the COCO labels of its frames. A set whose name
ends in -video is tracked.
"""

import itertools
import tempfile
from fnmatch import fnmatch
from pathlib import Path

import click
import numpy as np

from spor_ros import Detector, Tracker
from spor_ros.config import FAST, NORMAL, THOROUGH
from spor_ros.media.pictures import pictures_in
from spor_ros.resources import use_threads

from .peers import PEERS, taught_views
from .report import heading, row
from .sets import LabelledSet, run_over, triples

OURS = {"spor_ros": NORMAL, "fast": FAST, "thorough": THOROUGH}
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def ours(models, tracked=False, **settings):
    detector = Detector(models, **settings)
    tracker, ticks = Tracker(detector), itertools.count()
    return lambda bgr: triples(tracker.update(bgr, next(ticks) / 30) if tracked else detector.detect(bgr))


def measure_ours(labelled, models, empty, effort):
    """AP counts every candidate; the other figures are at the default threshold."""
    tracked = labelled.name.endswith("-video")
    ranked = labelled.score(run_over(labelled.frames, ours(models, tracked, min_score=0, effort=effort))[0])
    found, times = run_over(labelled.frames, ours(models, tracked, effort=effort))
    false = sum(map(len, run_over(empty, ours(models, effort=effort))[0]))
    figures = labelled.score(found) | {key: ranked[key] for key in ("AP", "AP50")}
    return figures | {"times": times, "false": f"{100 * false / len(empty):.1f}" if empty else ""}


def measure_peer(labelled, name, upright):
    found, times = run_over(labelled.frames, PEERS[name](list(taught_views(labelled)), upright).detect)
    return labelled.score(found) | {"times": times}


def cell(figures):
    scores = " / ".join(f"{figures[key]:.2f}" for key in ("AP50", "AP") if figures[key] is not None)
    return f"{scores} ({np.median(figures['times']):.1f})"


def plot(results, file):
    from matplotlib.figure import Figure

    figure = Figure((3.4 * len(results), 3.2), layout="constrained")
    for axes, (title, methods) in zip(figure.subplots(1, len(results), squeeze=False)[0], results.items()):
        for name, figures in methods.items():
            point = np.median(figures["times"]), figures["AP50"]
            axes.plot(*point, "o", color="tab:red" if name in OURS else "tab:gray")
            axes.annotate(name, point, (0, 5), textcoords="offset points", ha="center", fontsize=8)
        axes.set(
            title=title, xscale="log", xlim=(0.3, 2000), ylim=(0, 1.1), xlabel="ms a frame", ylabel="AP50"
        )
    figure.savefig(file, dpi=90)


@click.command(help=__doc__)
@click.argument("sets", metavar="SET...", nargs=-1, required=True, type=FOLDER)
@click.option("--peer", "peers", multiple=True, default=list(PEERS), type=click.Choice(list(PEERS)))
@click.option("--empty", type=FOLDER, help="Frames without the objects, for counting false alarms.")
@click.option(
    "--upright", default="", help="A pattern for the sets in which LINE-2D may assume upright objects."
)
@click.option(
    "--plot", "plot_file", type=click.Path(), help="Plot accuracy against time for the first three sets."
)
def main(sets, peers, empty, upright, plot_file):
    use_threads(1)
    results = {}
    heading("set", *OURS, *peers)
    for labelled in map(LabelledSet, sets):
        with tempfile.TemporaryDirectory() as models:
            labelled.teach(models)
            methods = results[labelled.name] = {
                name: measure_ours(labelled, models, pictures_in(empty) if empty else [], effort)
                for name, effort in OURS.items()
            }
        methods |= {name: measure_peer(labelled, name, fnmatch(labelled.name, upright)) for name in peers}
        row(labelled.name, *map(cell, methods.values()))

    heading("set", "effort", "precision", "recall", "false in 100 empty frames", "p99 ms")
    for (name, methods), method in itertools.product(results.items(), OURS):
        figures = methods[method]
        row(
            name,
            OURS[method],
            figures["precision"],
            figures["recall"],
            figures["false"],
            f"{np.percentile(figures['times'], 99):.1f}",
        )
    if plot_file:
        plot(dict(list(results.items())[:3]), plot_file)


main()
