"""A pattern has many pieces of one colour and direction. They must not crowd out the one that differs."""

import numpy as np

from ..core.jit import inline, kernel
from .growth import Pieces

SHADES, DIRECTIONS = 5, 8  # that are told apart: in each channel, and in half a turn
COMPARABLE = 0.5  # of a piece's length; shorter ones are no repeats of it
REPEATS = 3  # so many halve a piece's novelty


def novelty_of(bgr: np.ndarray, pieces: Pieces) -> np.ndarray:
    """For each piece: 1 if it is the only one of its kind, and near 0 for one stripe of a cloth."""
    counts = pieces.spans[:, 1] - pieces.spans[:, 0]
    longest_first = np.argsort(-counts, kind="stable")
    return REPEATS / (REPEATS + _repeats(_kinds(bgr, pieces.points, pieces.spans), counts, longest_first))


@inline
def _nearest(place: float, size: int) -> int:
    return min(max(round(place), 0), size - 1)


@kernel
def _kinds(bgr: np.ndarray, points: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """For each piece, one number for its direction and the colour at its middle."""
    kinds = np.empty(len(spans), np.int64)
    for n in range(len(spans)):
        first, last = spans[n, 0], spans[n, 1] - 1
        heading = np.arctan2(points[last, 1] - points[first, 1], points[last, 0] - points[first, 0])
        x, y = points[(first + last) // 2]
        kinds[n] = round(heading / np.pi * DIRECTIONS) % DIRECTIONS
        for level in bgr[_nearest(y, bgr.shape[0]), _nearest(x, bgr.shape[1])]:
            kinds[n] = kinds[n] * SHADES + level * SHADES // 256
    return kinds


@kernel
def _repeats(kinds: np.ndarray, lengths: np.ndarray, longest_first: np.ndarray) -> np.ndarray:
    """For each piece, how many others of its kind have a comparable length, or a greater one."""
    met, repeats, counted = np.zeros(DIRECTIONS * SHADES**3, np.int64), np.empty_like(kinds), 0
    for n in longest_first:
        while counted < len(kinds) and lengths[longest_first[counted]] >= COMPARABLE * lengths[n]:
            met[kinds[longest_first[counted]]] += 1
            counted += 1
        repeats[n] = met[kinds[n]] - 1
    return repeats
