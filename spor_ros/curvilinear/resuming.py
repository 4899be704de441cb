"""Pieces to trace from, taken from the last frame's ribbons in place of a segmentation."""

import numpy as np

from ..core.jit import ZERO, f32, kernel
from .colour import Colour, distance
from .curves import offset
from .growth import Pieces
from .ribbon import Ribbon
from .section import core_colour, mean_section, pitch_for

PIECES, POINTS = 5, 8  # from each ribbon, and in each piece; any one of them may be hidden by now
REACH = 20  # samples to either side, which is about three widths
SHIFT_COST = f32(0.7)  # grey levels for each of those, so that of two like cables the nearer is taken


def pieces_near(bgr: np.ndarray, known: list[tuple[Ribbon, np.ndarray]]) -> Pieces:
    """Short stretches of each ribbon, moved as expected, and then sideways onto its colour."""
    axes, widths = [], []
    for ribbon, drift in known:
        spare = max(len(ribbon.axis) - POINTS, 0)
        for first in sorted({(2 * n + 1) * spare // (2 * PIECES) for n in range(PIECES)}):
            axis = (ribbon.axis[first : first + POINTS] + drift).astype(f32)
            axes.append(_onto_colour(bgr, axis, ribbon.width, ribbon.colour))
            widths.append(ribbon.width)
    ends = np.cumsum([0, *map(len, axes)])
    return Pieces(np.vstack(axes), np.column_stack([ends[:-1], ends[1:]]), np.array(widths, f32))


@kernel
def _onto_colour(bgr: np.ndarray, axis: np.ndarray, width: float, colour: Colour) -> np.ndarray:
    section, pitch = np.empty((2 * REACH + 3, 3), f32), pitch_for(width)
    mean_section(section, bgr, axis, ZERO, pitch)
    best, least = 0, 1e9
    for shift in range(-REACH, REACH + 1):
        cost = distance(core_colour(section, REACH + 1 + shift), colour) + SHIFT_COST * abs(shift)
        if cost < least:
            best, least = shift, cost
    return offset(axis, np.full(len(axis), f32(best) * pitch))
