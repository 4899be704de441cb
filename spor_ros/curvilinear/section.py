"""Cuts across a ribbon in the full picture, which show its borders better than a segment does."""

import numpy as np

from ..core.jit import HALF, ONE, TWO, ZERO, f32, inline, kernel, u32
from .colour import Colour, blend, colour_at, distance, distance_from_blends, to_cone
from .curves import tangent

#: Samples from a section's middle to the rim of the ribbon's core, to just outside it, and to beyond that.
CORE, OUTSIDE, BEYOND = 2, 4, 7
FIT_REACH = 11  # samples on either side among which a piece's borders are sought
FIT_CUTS = 6  # are averaged for that
NEARNESS = f32(0.08)  # an edge counts this much less for each sample beyond the segment's border
_NEXT = u32(1)


@inline
def pitch_for(width: float) -> float:
    """Pixels between samples, so that OUTSIDE clears the blur of the border."""
    return (f32(1.2) * f32(width) + f32(2.5)) / f32(2 * OUTSIDE)


@inline
def stride_for(width: float) -> float:
    """Pixels from one step to the next."""
    return f32(2) + f32(0.2) * f32(width)


@kernel
def add_cut(
    section: np.ndarray, bgr: np.ndarray, x: float, y: float, step_x: float, step_y: float, weight: float
) -> None:
    """Add to (samples, 3) the cone's colours on a line through x, y. The picture is at least 2x2."""
    last_x, last_y = f32(bgr.shape[1] - 1.01), f32(bgr.shape[0] - 1.01)
    for sample in range(len(section)):
        steps = f32(sample - len(section) // 2)
        at_x, at_y = min(max(x + steps * step_x, ZERO), last_x), min(max(y + steps * step_y, ZERO), last_y)
        column, row = u32(at_x), u32(at_y)
        above = blend(_pixel(bgr, row, column), _pixel(bgr, row, column + _NEXT), at_x - f32(column))
        below = blend(
            _pixel(bgr, row + _NEXT, column), _pixel(bgr, row + _NEXT, column + _NEXT), at_x - f32(column)
        )
        for channel, value in enumerate(to_cone(blend(above, below, at_y - f32(row)))):
            section[sample, channel] += weight * value


@inline
def _pixel(bgr: np.ndarray, row: int, column: int) -> Colour:
    return f32(bgr[row, column, 0]), f32(bgr[row, column, 1]), f32(bgr[row, column, 2])


@inline
def core_colour(section: np.ndarray, middle: int) -> Colour:
    sides = blend(colour_at(section, middle - 1), colour_at(section, middle + 1), HALF)
    return blend(colour_at(section, middle), sides, f32(2 / 3))


@inline
def contrast_at(section: np.ndarray, middle: int) -> float:
    """Grey levels by which a ribbon with this middle sample stands out from both its sides."""
    left, right = colour_at(section, middle - OUTSIDE), colour_at(section, middle + OUTSIDE)
    return distance_from_blends(core_colour(section, middle), left, right)


@inline
def figure_contrast(section: np.ndarray) -> float:
    """The middle's contrast, unless its colour comes back at both ends: then it is a gap between ribbons."""
    middle = len(section) // 2
    core = core_colour(section, middle)
    beyond = max(distance(core, colour_at(section, 0)), distance(core, colour_at(section, 2 * middle)))
    return min(contrast_at(section, middle), TWO * beyond)


@inline
def peak_offset(before: float, peak: float, after: float) -> float:
    """Where the parabola through three values is highest, in samples from the middle one."""
    return min(max(HALF * (after - before) / max(peak + peak - before - after, f32(1e-3)), -HALF), HALF)


@inline
def _step_at(section: np.ndarray, sample: int) -> float:
    return distance(colour_at(section, sample - 1), colour_at(section, sample + 1))


@inline
def border(section: np.ndarray, side: int, expected: float, nearness: float) -> tuple[float, float]:
    """Samples from the middle to the sharpest edge near `expected` on side -1 or 1, and that edge's step."""
    middle, best, best_merit = len(section) // 2, 1, -ONE
    for samples in range(1, middle - 1):
        merit = _step_at(section, middle + side * samples) / (ONE + nearness * (f32(samples) - expected) ** 2)
        if merit > best_merit:
            best, best_merit = samples, merit
    at = middle + side * best
    step = _step_at(section, at)
    return f32(best) + peak_offset(_step_at(section, at - side), step, _step_at(section, at + side)), step


@kernel
def mean_section(section: np.ndarray, bgr: np.ndarray, axis: np.ndarray, shift: float, pitch: float) -> None:
    """Fill (samples, 3) with colours from left to right, round a line `shift` pixels right of the axis."""
    section[:], cuts = 0, min(len(axis), FIT_CUTS)
    for cut in range(cuts):
        point = (2 * cut + 1) * len(axis) // (2 * cuts)
        x, y = tangent(axis, point)
        at_x, at_y = axis[point, 0] - y * shift, axis[point, 1] + x * shift
        add_cut(section, bgr, at_x, at_y, -y * pitch, x * pitch, ONE / f32(cuts))


@kernel
def fit_ribbon(bgr: np.ndarray, axis: np.ndarray, width: float) -> tuple[float, float, float]:
    """For a rough axis and width: pixels to the right that the true axis is, its width, and its contrast.

    A segment is often only a stripe of its cable, such as the lit side.
    """
    pitch = max(pitch_for(width) * f32(0.7), ONE)
    section = np.empty((2 * FIT_REACH + 1, 3), f32)
    mean_section(section, bgr, axis, ZERO, pitch)
    left = pitch * border(section, -1, HALF * width / pitch, NEARNESS)[0]
    right = pitch * border(section, 1, HALF * width / pitch, NEARNESS)[0]
    shift = HALF * (right - left)
    mean_section(section[: 2 * BEYOND + 1], bgr, axis, shift, pitch_for(left + right))
    return shift, left + right, figure_contrast(section[: 2 * BEYOND + 1])
