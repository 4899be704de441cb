"""From the many pieces that pass the tests, to one path for each ribbon."""

import numpy as np

from ..core.jit import f32, kernel
from .curves import offset, resample
from .following import claim, follow, is_claimed
from .growth import Pieces
from .novelty import novelty_of
from .section import fit_ribbon, stride_for

# These bound a frame's time: pieces, and points on all paths, which make some 20 cables across the picture.
MAX_FITTED, MAX_FOLLOWED, MAX_POINTS = 200, 45, 3500
MIN_CONTRAST = 6.0  # grey levels; less is grain
WHOLE_WIDTH = 8.0  # pixels; a thinner piece may be only a highlight, so it waits its turn
KNOWN = 1 / 3  # a piece with this share of claimed points is part of a ribbon that has been followed
START = 3  # steps on either side of a piece's middle that are trusted; a segment frays at its ends


def trace(bgr: np.ndarray, pieces: Pieces) -> list[tuple[np.ndarray, float, float]]:
    """Each ribbon's path, width and novelty. The best piece goes first, and takes the others on its way."""
    counts = pieces.spans[:, 1] - pieces.spans[:, 0]
    novelty = novelty_of(bgr, pieces)
    fitted = np.argsort(-counts * novelty, kind="stable")[:MAX_FITTED]
    spans, counts, novelty = pieces.spans[fitted], counts[fitted], novelty[fitted]
    shifts, widths, contrasts = _fit_all(bgr, pieces.points, spans, pieces.widths[fitted])
    order = np.argsort(
        -novelty * contrasts * np.sqrt(counts * np.minimum(widths, WHOLE_WIDTH)), kind="stable"
    )
    claims, paths, points = np.zeros(bgr.shape[:2], bool), [], 0
    for n in order[contrasts[order] > MIN_CONTRAST].tolist():
        path = _extend(bgr, claims, pieces.points[spans[n, 0] : spans[n, 1]], shifts[n], widths[n])
        if len(path):
            paths.append((path, widths[n], novelty[n]))
            points += len(path)
        if len(paths) == MAX_FOLLOWED or points > MAX_POINTS:
            break
    return paths


@kernel
def _fit_all(bgr: np.ndarray, points: np.ndarray, spans: np.ndarray, widths: np.ndarray) -> np.ndarray:
    fits = np.empty((3, len(spans)), f32)
    for n in range(len(spans)):
        fits[0, n], fits[1, n], fits[2, n] = fit_ribbon(bgr, points[spans[n, 0] : spans[n, 1]], widths[n])
    return fits


@kernel
def _extend(bgr: np.ndarray, claims: np.ndarray, piece: np.ndarray, shift: float, width: float) -> np.ndarray:
    """The piece followed both ways, or no points if its ribbon is known."""
    axis, claimed = resample(offset(piece, np.full(len(piece), shift)), stride_for(width)), 0
    for n in range(len(axis)):
        claimed += is_claimed(claims, axis[n, 0], axis[n, 1])
    if claimed > KNOWN * len(axis):
        return axis[:0]
    trim = max(len(axis) // 2 - START, 0)
    axis = axis[trim : len(axis) - trim]
    claim(claims, axis, width)
    ahead = follow(bgr, claims, axis, width)
    claim(claims, ahead, width)
    behind = follow(bgr, claims, axis[::-1].copy(), width)
    claim(claims, behind, width)
    return np.concatenate((behind[::-1].copy(), axis, ahead))
