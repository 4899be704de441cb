"""Curves as (points, 2) float32 arrays of x and y, with pixel centres at whole numbers."""

import numpy as np

from ..core.jit import ZERO, f32, inline, kernel

TINY = f32(1e-6)
ARM = 2  # points on either side from which a direction is taken


@inline
def span(curve: np.ndarray, first: int, second: int) -> float:
    x, y = curve[second, 0] - curve[first, 0], curve[second, 1] - curve[first, 1]
    return np.sqrt(x * x + y * y)


@inline
def tangent(curve: np.ndarray, point: int) -> tuple[float, float]:
    """The unit direction of a curve at a point. Its normal, to the right, is (-y, x)."""
    before, after = max(point - ARM, 0), min(point + ARM, len(curve) - 1)
    length = span(curve, before, after) + TINY
    return (curve[after, 0] - curve[before, 0]) / length, (curve[after, 1] - curve[before, 1]) / length


@inline
def angle_between(first: tuple[float, float], second: tuple[float, float]) -> float:
    """Radians from one direction to another, clockwise as displayed."""
    return np.arctan2(
        first[0] * second[1] - first[1] * second[0], first[0] * second[0] + first[1] * second[1]
    )


@kernel
def length_of(curve: np.ndarray) -> float:
    length = ZERO
    for point in range(1, len(curve)):
        length += span(curve, point - 1, point)
    return length


@kernel
def smooth(curve: np.ndarray) -> np.ndarray:
    """Each point averaged with ARM on either side, or with fewer near the ends, which stay."""
    smoothed = np.empty((len(curve), 2), f32)
    for point in range(len(curve)):
        reach, x, y = min(ARM, point, len(curve) - 1 - point), ZERO, ZERO
        for other in range(point - reach, point + reach + 1):
            x, y = x + curve[other, 0], y + curve[other, 1]
        smoothed[point, 0], smoothed[point, 1] = x / f32(2 * reach + 1), y / f32(2 * reach + 1)
    return smoothed


@kernel
def resample(curve: np.ndarray, spacing: float) -> np.ndarray:
    """The same curve of two or more points, in equal steps of about `spacing` pixels."""
    length = length_of(curve)
    steps = max(round(length / spacing), 1)
    even, point, passed = np.empty((steps + 1, 2), f32), 1, 0.0
    for step in range(steps + 1):
        wanted = length * step / steps
        while point < len(curve) - 1 and passed + span(curve, point - 1, point) < wanted:
            passed += span(curve, point - 1, point)
            point += 1
        share = min((wanted - passed) / (span(curve, point - 1, point) + TINY), 1)
        for xy in range(2):
            even[step, xy] = curve[point - 1, xy] + share * (curve[point, xy] - curve[point - 1, xy])
    return even


@kernel
def offset(curve: np.ndarray, rightwards: np.ndarray) -> np.ndarray:
    """The curve with each point moved along its normal by so many pixels."""
    moved = np.empty((len(curve), 2), f32)
    for point in range(len(curve)):
        x, y = tangent(curve, point)
        moved[point, 0] = curve[point, 0] - y * rightwards[point]
        moved[point, 1] = curve[point, 1] + x * rightwards[point]
    return moved
