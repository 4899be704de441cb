"""Curvature by adaptive k-slope: long arms smooth a gentle curve, and short ones keep a corner."""

import numpy as np

from ..core.jit import f32, inline, kernel
from .curves import angle_between, span

SLACK = 0.5  # pixels by which an arm's chord may be shorter than its curve
MAX_ARM = 16  # points


@inline
def _arm(curve: np.ndarray, point: int, direction: int) -> int:
    """The furthest point in direction -1 or 1 whose chord is almost as long as the curve to it."""
    end, length = point + direction, span(curve, point, point + direction)
    while 0 <= end + direction < len(curve) and abs(end - point) < MAX_ARM:
        length += span(curve, end, end + direction)
        if length - span(curve, point, end + direction) > SLACK:
            break
        end += direction
    return end


@kernel
def curvatures(curve: np.ndarray) -> np.ndarray:
    """The radians by which an evenly spaced curve turns at each point, clockwise as displayed."""
    turns = np.zeros(len(curve), f32)
    for point in range(1, len(curve) - 1):
        before, after = _arm(curve, point, -1), _arm(curve, point, 1)
        backward = curve[point, 0] - curve[before, 0], curve[point, 1] - curve[before, 1]
        forward = curve[after, 0] - curve[point, 0], curve[after, 1] - curve[point, 1]
        turns[point] = 2 * angle_between(backward, forward) / (after - before)
    return turns
