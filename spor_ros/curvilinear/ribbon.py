"""A ribbon's axis, borders and colour, measured at every point in the full picture."""

import math
from typing import NamedTuple

import numpy as np

from ..core.jit import HALF, ONE, f32, kernel
from .colour import Colour, colour_at, distance
from .curves import length_of, offset, resample, smooth, tangent
from .properties import shape_of, terms_of
from .section import BEYOND, add_cut, border, core_colour, figure_contrast, pitch_for, stride_for

NEARNESS = f32(0.3)  # see `border`: the width is known by now, so other edges count for little
LEAST_MOTTLING, LEAST_DIVERGENCE = 4.0, 0.06  # grey levels and radians that noise alone makes
# A ribbon of so many pixels plus so many widths has half the credit for length. Chance makes shorter ones.
LONG, SLENDER = 50.0, 6.0
# The rim of a sheet or a table has a different surface on each side. But so has a pen beside another.
MAX_RIM_PENALTY = 2.0
BODY, BODY_SAMPLES = f32(0.6), 5  # the share of the width that has the colour; the rest blurs into the ground

#: The columns of a table with a row for each point. Pixels to each border; the core's colour; the grey
#: levels by which it stands out, of the weaker border, and of its change along the axis; the width; and
#: the colour beyond the left border less that beyond the right.
LEFT, RIGHT, COLOUR, CONTRAST, STEP, MOTTLING, WIDTH, SIDES, COLUMNS = 0, 1, 2, 5, 6, 7, 8, 9, 12


class Ribbon(NamedTuple):
    axis: np.ndarray  # (points, 2), evenly spaced
    length: float
    width: float
    colour: Colour
    contrast: float  # grey levels
    shape: tuple[float, float, float]  # see `shape_of`
    prominence: float  # 2 to 8 for a cable in plain sight, and under 1 for most that is no object


def measure(bgr: np.ndarray, path: np.ndarray, width: float) -> Ribbon:
    """The ribbon along a rough path, of about this width."""
    axis, table = _cut_along(bgr, path, np.float32(width))
    length, shape, ranked = length_of(axis), _shape(axis, table), np.sort(table, axis=0)
    usual = ranked[len(axis) // 2].tolist()  # medians, which crossings and highlights do not move
    contrast, width = usual[CONTRAST], usual[WIDTH]

    step = float(ranked[len(axis) // 4, STEP])  # a row of dashes has good borders for half its length
    clarity = (contrast * step) ** 0.5 / (usual[MOTTLING] + LEAST_MOTTLING)
    regularity = LEAST_DIVERGENCE / (shape[2] + LEAST_DIVERGENCE)
    extent = length / (length + LONG + SLENDER * width)
    rim = min((math.hypot(*usual[SIDES:]) / (contrast + 1)) ** 2, MAX_RIM_PENALTY)
    prominence = clarity * regularity * extent / (1 + rim)
    colour = np.sort(_colours_along(bgr, axis, np.float32(width)), axis=0)[len(axis) // 2]
    return Ribbon(axis, length, width, tuple(colour.tolist()), contrast, shape, prominence)


@kernel
def _cut_along(bgr: np.ndarray, path: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    """The axis, moved to between the borders, and its table."""
    axis, pitch = smooth(resample(path, stride_for(width))), pitch_for(width)
    table, section = np.empty((len(axis), COLUMNS), f32), np.empty((2 * BEYOND + 1, 3), f32)
    shifts = np.zeros((len(axis), 2), f32)
    for n in range(len(axis)):
        x, y = tangent(axis, n)
        section[:] = 0
        add_cut(section, bgr, axis[n, 0], axis[n, 1], -y * pitch, x * pitch, ONE)
        left, left_step = border(section, -1, HALF * width / pitch, NEARNESS)
        right, right_step = border(section, 1, HALF * width / pitch, NEARNESS)
        table[n, LEFT], table[n, RIGHT], table[n, WIDTH] = pitch * left, pitch * right, pitch * (left + right)
        core, shifts[n, 0] = core_colour(section, BEYOND), HALF * pitch * (right - left)
        table[n, COLOUR], table[n, COLOUR + 1], table[n, COLOUR + 2] = core
        table[n, CONTRAST], table[n, STEP] = figure_contrast(section), min(left_step, right_step)
        for channel in range(3):
            table[n, SIDES + channel] = section[0, channel] - section[-1, channel]
    rightwards, colours = smooth(smooth(shifts))[:, 0].copy(), table[:, COLOUR:CONTRAST]
    for n in range(len(axis)):
        table[n, LEFT] += rightwards[n]
        table[n, RIGHT] -= rightwards[n]
        table[n, MOTTLING] = distance(colour_at(colours, n), colour_at(colours, (n + 2) % len(axis)))
    return offset(axis, rightwards), table


@kernel
def _colours_along(bgr: np.ndarray, axis: np.ndarray, width: float) -> np.ndarray:
    """(points, 3): the mean colour across the ribbon's body, so that no one stripe or highlight decides."""
    colours, section = np.zeros((len(axis), 3), f32), np.empty((BODY_SAMPLES, 3), f32)
    pitch = BODY * width / f32(BODY_SAMPLES - 1)
    for n in range(len(axis)):
        x, y = tangent(axis, n)
        section[:] = 0
        add_cut(section, bgr, axis[n, 0], axis[n, 1], -y * pitch, x * pitch, ONE / f32(BODY_SAMPLES))
        for sample, channel in np.ndindex(BODY_SAMPLES, 3):
            colours[n, channel] += section[sample, channel]
    return colours


@kernel
def _shape(axis: np.ndarray, table: np.ndarray) -> tuple[float, float, float]:
    return shape_of(terms_of(axis, table[:, LEFT].copy(), table[:, RIGHT].copy()).sum(axis=0))
