"""An object's curves, as SVG."""

from collections.abc import Iterable

import numpy as np

from .scores import RECALLS, Scores

WIDTH, HEIGHT = 300, 200  # of the plotted square from 0 to 1
TICKS = 0, 0.25, 0.5, 0.75, 1
THRESHOLDS = np.linspace(0, 1, 201)


def precision_by_recall(scores: Scores) -> str:
    marks = [_line(zip(RECALLS, scores.curves[0]), "precision")]
    for kind, threshold in _thresholds(scores):
        tally = scores.at(threshold)
        if tally.precision is not None and tally.recall is not None:
            x, y = _place(tally.recall, tally.precision)
            marks.append(f'<circle class="{kind}" cx="{x}" cy="{y}" r="5"/>')
    return _chart(marks, "recall", "precision")


def both_by_threshold(scores: Scores) -> str:
    tallies = [*map(scores.at, THRESHOLDS)]
    marks = [
        _line(zip(THRESHOLDS, (tally.precision for tally in tallies)), "precision"),
        _line(zip(THRESHOLDS, (tally.recall for tally in tallies)), "recall"),
        *(_line([(threshold, 0), (threshold, 1)], kind) for kind, threshold in _thresholds(scores)),
    ]
    return _chart(marks, "threshold", "precision and recall")


def _thresholds(scores: Scores) -> list[tuple[str, float]]:
    both = ("current", scores.threshold), ("suggested", scores.suggested)
    return [(kind, threshold) for kind, threshold in both if threshold is not None]


def _place(x: float, y: float) -> tuple[float, float]:
    return round(float(x) * WIDTH, 1), round((1 - float(y)) * HEIGHT, 1)


def _line(points: Iterable[tuple[float, float | None]], kind: str) -> str:
    places = " ".join("{},{}".format(*_place(x, y)) for x, y in points if y is not None)
    return f'<polyline class="{kind}" points="{places}"/>'


def _chart(marks: list[str], across: str, up: str) -> str:
    grid = []
    for tick in TICKS:
        x, y = _place(tick, tick)
        grid += [_line([(tick, 0), (tick, 1)], "grid"), _line([(0, tick), (1, tick)], "grid")]
        grid += [f'<text x="{x}" y="{HEIGHT + 16}">{tick}</text>', f'<text x="-18" y="{y + 4}">{tick}</text>']
    return f"""<svg viewBox="-56 -10 {WIDTH + 70} {HEIGHT + 50}" role="img" aria-label="{up} by {across}">
{"".join(grid + marks)}
<text x="{WIDTH / 2}" y="{HEIGHT + 34}">{across}</text>
<text transform="rotate(-90)" x="{-HEIGHT / 2}" y="-42">{up}</text></svg>"""
