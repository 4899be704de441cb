"""From the many pieces that pass the tests, to one path for each ribbon."""

import numpy as np

from ..recognition.jit import f32, kernel
from .curves import offset, resample
from .following import claim, follow
from .growth import Pieces
from .properties import ARM
from .section import fit_ribbon, stride_for

MAX_FITTED, MAX_FOLLOWED = 300, 80  # pieces; these bound a frame's time
MIN_CONTRAST = 6.0  # grey levels; less is grain


def trace(bgr: np.ndarray, pieces: Pieces) -> list[tuple[np.ndarray, float]]:
    """The path and width of each ribbon. The clearest piece goes first, and takes the others on its way."""
    longest = np.argsort(pieces.spans[:, 0] - pieces.spans[:, 1], kind="stable")[:MAX_FITTED]
    spans = pieces.spans[longest]
    shifts, widths, contrasts = _fit_all(bgr, pieces.points, spans, pieces.widths[longest])
    order = np.argsort(-contrasts * np.sqrt(spans[:, 1] - spans[:, 0]) * widths**0.5, kind="stable")
    owners, paths = np.zeros(bgr.shape[:2], np.uint8), []
    for n in order[contrasts[order] > MIN_CONTRAST].tolist():
        path = _extend(bgr, owners, pieces.points[spans[n, 0] : spans[n, 1]], shifts[n], widths[n])
        if len(path):
            paths.append((path, widths[n]))
            if len(paths) == MAX_FOLLOWED:
                break
    return paths


@kernel
def _fit_all(bgr: np.ndarray, points: np.ndarray, spans: np.ndarray, widths: np.ndarray) -> np.ndarray:
    fits = np.empty((3, len(spans)), f32)
    for n in range(len(spans)):
        fits[0, n], fits[1, n], fits[2, n] = fit_ribbon(bgr, points[spans[n, 0] : spans[n, 1]], widths[n])
    return fits


@kernel
def _extend(bgr: np.ndarray, owners: np.ndarray, piece: np.ndarray, shift: float, width: float) -> np.ndarray:
    """The piece followed both ways, or no points if it is part of a ribbon that is known."""
    axis = resample(offset(piece, np.full(len(piece), shift), ARM), stride_for(width))
    taken = 0
    for n in range(len(axis)):
        taken += owners[
            min(max(round(axis[n, 1]), 0), len(owners) - 1),
            min(max(round(axis[n, 0]), 0), owners.shape[1] - 1),
        ]
    if 3 * taken > len(axis):
        return axis[:0]
    # A segment's ends are its least sure part, so the following starts well inside.
    trim = max(len(axis) // 2 - 3, 0)
    axis = axis[trim : len(axis) - trim]
    ahead = follow(bgr, owners, axis, width)
    claim(owners, ahead, width)
    behind = follow(bgr, owners, axis[::-1].copy(), width)
    path = np.concatenate((behind[::-1].copy(), axis, ahead))
    claim(owners, path, width)
    return path
