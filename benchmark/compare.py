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

OURS = {"spor_ros": {"effort": NORMAL}, "fast": {"effort": FAST}, "thorough": {"effort": THOROUGH}}
LABELLED_BELOW = {"fast", "thorough", "sift", "orb"}  # in the plot, where each has a close neighbour
TURN = 10  # frames
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def ours(models, tracked=False, **settings):
    detector = Detector(models, **settings)
    tracker, ticks = Tracker(detector), itertools.count()
    return lambda bgr: triples(tracker.update(bgr, next(ticks) / 30) if tracked else detector.detect(bgr))


def in_turns(files, detectors):
    """Each one's detections and times. They take turns, as a shared machine's speed changes within a run."""
    runs = {name: ([], []) for name in detectors}
    for first, name in itertools.product(range(0, len(files), TURN), detectors):
        for total, part in zip(runs[name], run_over(files[first : first + TURN], detectors[name])):
            total.extend(part)
    return runs


def measure(labelled, models, variants, empty, peers=(), upright=False):
    """`variants` are our settings, by name. AP counts every candidate; the rest, those reported."""
    tracked, views = labelled.name.endswith("-video"), list(taught_views(labelled))
    detectors = {name: ours(models, tracked, **settings) for name, settings in variants.items()}
    detectors |= {name: PEERS[name](views, upright).detect for name in peers}
    runs = in_turns(labelled.frames, detectors)
    methods = {name: labelled.score(found) | {"times": times} for name, (found, times) in runs.items()}
    for name, settings in variants.items():
        ranked = labelled.score(run_over(labelled.frames, ours(models, tracked, min_score=0, **settings))[0])
        false = sum(map(len, run_over(empty, ours(models, **settings))[0]))
        methods[name] |= {key: ranked[key] for key in ("AP", "AP50")}
        methods[name]["false"] = 100 * false / len(empty) if empty else ""
    return methods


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
            offset = 0, -12 if name in LABELLED_BELOW else 5
            axes.annotate(name, point, offset, textcoords="offset points", ha="center", fontsize=8)
        axes.set(
            title=title, xscale="log", xlim=(0.3, 2000), ylim=(-0.1, 1.1), xlabel="ms a frame", ylabel="AP50"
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
            is_upright, rooms = fnmatch(labelled.name, upright), pictures_in(empty) if empty else []
            methods = results[labelled.name] = measure(
                labelled, labelled.teach(models), OURS, rooms, peers, is_upright
            )
        row(labelled.name, *map(cell, methods.values()))

    heading("set", "effort", "precision", "recall", "false in 100 empty frames", "p99 ms")
    for (name, methods), method in itertools.product(results.items(), OURS):
        figures = methods[method]
        row(
            name,
            OURS[method]["effort"],
            figures["precision"],
            figures["recall"],
            figures["false"],
            f"{np.percentile(figures['times'], 99):.1f}",
        )
    if plot_file:
        plot(dict(list(results.items())[:3]), plot_file)


if __name__ == "__main__":
    main()
