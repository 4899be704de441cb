"""An evaluation's figures, as the rows that the terminal, the JSON and the report all show."""

from statistics import fmean
from typing import NamedTuple

from tabulate import tabulate

from .scores import Scores, total

HEADINGS = (
    "object",
    "labels",
    "AP",
    "AP50",
    "threshold",
    "precision",
    "recall",
    "suggested",
    "precision",
    "recall",
)


class Row(NamedTuple):
    name: str
    labels: int
    ap: float | None
    ap50: float | None
    threshold: float | None
    precision: float | None
    recall: float | None
    suggested: float | None
    suggested_precision: float | None
    suggested_recall: float | None

    def cells(self) -> list[str]:
        return [self.name, str(self.labels), *("-" if each is None else f"{each:.3f}" for each in self[2:])]


def rows_of(objects: list[Scores]) -> list[Row]:
    """One for each object, and a last one with their mean AP and their pooled precision and recall."""
    rows = [_row(each.name, [each], each.threshold, each.suggested) for each in objects]
    return [*rows, _row("(all)", objects, None, None)]


def as_text(rows: list[Row]) -> str:
    sides = "left", *["right"] * (len(HEADINGS) - 1)
    return tabulate([row.cells() for row in rows], HEADINGS, "plain", disable_numparse=True, colalign=sides)


def _row(name: str, objects: list[Scores], threshold: float | None, suggested: float | None) -> Row:
    now = total(each.at(each.threshold) for each in objects)
    then = total(each.at(each.threshold if each.suggested is None else each.suggested) for each in objects)
    ap, ap50 = _mean([each.ap for each in objects]), _mean([each.ap50 for each in objects])
    return Row(
        name,
        now.labels,
        ap,
        ap50,
        threshold,
        now.precision,
        now.recall,
        suggested,
        then.precision,
        then.recall,
    )


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
