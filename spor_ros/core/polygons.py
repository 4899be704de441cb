"""Outlines and other points, as (n, 2) float32 arrays of x and y."""

import numpy as np

from .jit import f32, kernel


def mapped(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """The points under a 2x3 affine map."""
    return np.ascontiguousarray(points @ pose[:, :2].T + pose[:, 2], f32)


def box_round(points: np.ndarray) -> np.ndarray:
    """Left, top, right and bottom."""
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


@kernel
def inside(points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    """Which points lie in the polygon. A ray from such a point crosses an odd number of sides."""
    odd = np.zeros(len(points), np.bool_)
    for k in range(len(polygon)):
        x, y, last_x, last_y = polygon[k, 0], polygon[k, 1], polygon[k - 1, 0], polygon[k - 1, 1]
        slope = (last_x - x) / (last_y - y + f32(1e-9))
        for i in range(len(points)):
            beside = (y > points[i, 1]) != (last_y > points[i, 1])
            odd[i] ^= beside & (points[i, 0] < x + slope * (points[i, 1] - y))
    return odd
