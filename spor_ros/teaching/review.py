"""A taught object's contact sheet, and what the user should know about it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..cache import sheet_file
from ..core.view import View
from ..detector import Detector
from ..errors import InputError
from ..library import Library, TaughtObject
from ..library.taught_object import slug
from ..media.drawing import outlined
from ..media.pictures import read_view
from ..media.sheets import Tile, make_sheet, save_sheet, window_round
from ..recognisers import RIGID
from .flaws import flaws_of

TILE = 200, 200
CHECKED_VIEWS = 8  # that are shown to the other objects' models


class Review(NamedTuple):
    taught: TaughtObject
    sheet: np.ndarray
    lines: list[str]  # the summary comes first
    warnings: list[str]


def review(library: Library, taught: TaughtObject, file: Path | None, notes: Sequence[str] = ()) -> Review:
    """The sheet is saved as `file`, or else in the user's cache."""
    views = {picture.stem: read_view(picture) for picture in taught.pictures}
    tiles = []
    flawed: dict[str, list[str]] = {}
    for label, view in views.items():
        flaws = flaws_of(view, taught.kind == RIGID)
        for advice in flaws.values():
            flawed.setdefault(advice, []).append(label)
        tiles.append(Tile(_portrait(view), " ".join([label, ", ".join(flaws)]), bool(flaws)))
    warnings = [f"In view {', '.join(labels)}, {advice}." for advice, labels in flawed.items()]
    warnings += taught.stray_warnings()
    warnings += [f"{fault}." for fault in library.catalogue().faults_about(taught.name)]
    warnings += [
        f"It can pass for {other!r} (score {score:.2f}). Teach more sides of both, or raise thresholds."
        for other, score in _confusions(library, taught.name, list(views.values())).items()
    ]

    sheet, lines = make_sheet(tiles, TILE, columns=6), [taught.summary(), *notes]
    try:
        lines.append(f"See the outlines in {save_sheet(file or sheet_file(slug(taught.name)), sheet)}")
    except InputError as error:  # the object is taught all the same
        warnings.append(f"The contact sheet was not saved: {error}.")
    return Review(taught, sheet, lines, warnings)


def _portrait(view: View) -> np.ndarray:
    window = window_round(cv2.boundingRect(view.mask))
    zoom = max(TILE) / max(view.mask[window].shape)
    return outlined(view.bgr[window], view.mask[window], zoom)


def _confusions(library: Library, name: str, views: list[View]) -> dict[str, float]:
    """The other objects that are found where this one is, with their best scores."""
    if not (others := set(library.names()) - {name}):
        return {}
    detector = Detector(library.folder, objects=others)
    scores: dict[str, float] = {}
    for bgr, mask, _ in views[:: -(-len(views) // CHECKED_VIEWS)]:
        for found in detector.detect(bgr):
            theirs = cv2.fillPoly(np.zeros_like(mask), [found.outline.astype(np.int32)], (255,))
            if np.count_nonzero(theirs & mask) > np.count_nonzero(theirs | mask) / 2:
                scores[found.name] = max(found.score, scores.get(found.name, 0))
    return scores
