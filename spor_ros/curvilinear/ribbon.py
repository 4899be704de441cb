"""A ribbon's axis, borders and colours, measured at every point in the full picture."""

from typing import NamedTuple

import numpy as np

from ..recognition.jit import HALF, ONE, f32, kernel
from .colour import Colour, colour_at, distance
from .curves import length_of, offset, resample, smooth, tangent
from .properties import ARM, shape_of, terms_of
from .section import OUTSIDE, add_cut, border, contrast_at, core_colour, pitch_for, stride_for

REACH = OUTSIDE + 3  # samples on either side of the axis
NEARNESS = f32(0.3)  # see `border`: the width is known by now, so other edges count for little
# Prominence weighs the borders against the flaws. No ribbon is credited with fewer flaws than these:
LEAST_MOTTLING, LEAST_DIVERGENCE = 4.0, 0.06  # grey levels and radians
LONG = 100.0  # pixels at which a ribbon has half the credit for length; chance lines are shorter

#: The columns of a table with a row for each point: pixels to each border, the core's colour, and the grey
#: levels by which the core stands out, of the weaker border's step, and of change along the axis.
LEFT, RIGHT, COLOUR, CONTRAST, STEP, MOTTLING, WIDTH = 0, 1, 2, 5, 6, 7, 8


class Ribbon(NamedTuple):
    axis: np.ndarray  # (points, 2), evenly spaced
    length: float
    width: float
    colour: Colour
    shape: tuple[float, float, float]  # see `shape_of`
    prominence: float  # about 1 where a ribbon begins to be believable


def measure(bgr: np.ndarray, path: np.ndarray, width: float) -> Ribbon:
    """The ribbon along a rough path, of about this width."""
    axis, table = _cut_along(bgr, path, np.float32(width))
    usual, shape = _summarise(axis, table)
    *_, contrast, step, mottling, width = usual = usual.tolist()
    length = length_of(axis)
    clarity = (contrast * step) ** 0.5 / (mottling + LEAST_MOTTLING)
    regularity = LEAST_DIVERGENCE / (shape[2] + LEAST_DIVERGENCE)
    prominence = clarity * regularity * length / (length + LONG)
    return Ribbon(axis, length, width, tuple(usual[COLOUR:CONTRAST]), shape, prominence)


@kernel
def _cut_along(bgr: np.ndarray, path: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    """The axis, moved to between the borders, and its table."""
    axis, pitch = smooth(resample(path, stride_for(width)), 1), pitch_for(width)
    table, section = np.empty((len(axis), WIDTH + 1), f32), np.empty((2 * REACH + 1, 3), f32)
    shifts = np.zeros((len(axis), 2), f32)
    for n in range(len(axis)):
        x, y = tangent(axis, n, ARM)
        section[:] = 0
        add_cut(section, bgr, axis[n, 0], axis[n, 1], -y * pitch, x * pitch, ONE)
        left, left_step = border(section, -1, HALF * width / pitch, NEARNESS)
        right, right_step = border(section, 1, HALF * width / pitch, NEARNESS)
        table[n, LEFT], table[n, RIGHT], table[n, WIDTH] = pitch * left, pitch * right, pitch * (left + right)
        core, shifts[n, 0] = core_colour(section, REACH), HALF * pitch * (right - left)
        table[n, COLOUR], table[n, COLOUR + 1], table[n, COLOUR + 2] = core
        table[n, CONTRAST], table[n, STEP] = contrast_at(section, REACH), min(left_step, right_step)
    rightwards, colours = smooth(shifts, 2 * ARM)[:, 0].copy(), table[:, COLOUR:CONTRAST]
    for n in range(len(axis)):
        table[n, LEFT] += rightwards[n]
        table[n, RIGHT] -= rightwards[n]
        table[n, MOTTLING] = distance(colour_at(colours, n), colour_at(colours, (n + 2) % len(axis)))
    return offset(axis, rightwards, ARM), table


@kernel
def _summarise(axis: np.ndarray, table: np.ndarray) -> tuple[np.ndarray, tuple[float, float, float]]:
    """The median of each column, which crossings and highlights do not move, and the shape."""
    usual = np.zeros(table.shape[1], f32)
    for column in range(COLOUR, len(usual)):
        usual[column] = np.median(table[:, column])
    return usual, shape_of(terms_of(axis, table[:, LEFT].copy(), table[:, RIGHT].copy()).sum(axis=0))
