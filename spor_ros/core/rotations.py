"""Rotations as 3x3 matrices, and as quaternions in ROS's order: x, y, z, w.

SciPy's `Rotation` does the same, at ten times the cost for each link of a robot in each frame.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError


def matrix_of(quaternion: Sequence[float] | np.ndarray) -> np.ndarray:
    x, y, z, w = quaternion
    halves = [
        [-y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, -x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, -x * x - y * y],
    ]
    return np.eye(3) + np.array(halves) * (2 / (x * x + y * y + z * z + w * w))


def quaternion_of(rotation: np.ndarray) -> np.ndarray:
    """The one whose w is not negative."""
    (a, b, c), (d, e, f), (g, h, i) = rotation.tolist()
    multiples = np.array(  # row n is the quaternion, times four times its part n
        [
            [1 + a - e - i, b + d, c + g, h - f],
            [b + d, 1 - a + e - i, f + h, c - g],
            [c + g, f + h, 1 - a - e + i, d - b],
            [h - f, c - g, d - b, 1 + a + e + i],
        ]
    )
    largest = multiples[multiples.diagonal().argmax()]
    return largest / math.copysign(math.hypot(*largest), largest[3])


def slerp(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    """The quaternion at `share` of the shorter way between two unit ones. Its own length is not 1."""
    cosine = float(first @ second)
    angle = max(math.acos(min(abs(cosine), 1)), 1e-6)
    return math.sin((1 - share) * angle) * first + math.copysign(math.sin(share * angle), cosine) * second


def about_z(angle: float) -> np.ndarray:
    cosine, sine = math.cos(angle), math.sin(angle)
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])


def z_towards(direction: np.ndarray) -> np.ndarray:
    """The least rotation that turns z to a direction."""
    x, y, z = (direction / math.hypot(*direction)).tolist()
    return matrix_of((-y, x, 0, 1 + z) if z > -1 + 1e-9 else (1, 0, 0, 0))


def as_direction(vector: ArrayLike | None) -> np.ndarray | None:
    """A caller's vector, at unit length."""
    if vector is None:
        return None
    values = np.asarray(vector, float)
    if values.shape != (3,) or not 0 < (length := math.hypot(*values)) < math.inf:
        raise InputError(f"a direction is three finite numbers that are not all zero, not {vector!r:.60}")
    return values / length
