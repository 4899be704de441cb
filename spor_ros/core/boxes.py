"""Upright boxes round posed views, as rows of left, top, right and bottom."""

import numpy as np

from .jit import ZERO, f32, kernel

SAME_THING = 0.4  # overlap with a loose box that a user has drawn round it


@kernel
def boxes_of(silhouettes: np.ndarray, views: np.ndarray, poses: np.ndarray) -> np.ndarray:
    boxes = np.empty((len(views), 4), f32)
    for n in range(len(views)):
        points = silhouettes[views[n]]
        for axis in range(2):
            low, high = f32(1e9), f32(-1e9)
            for k in range(len(points)):
                value = (
                    poses[n, axis, 0] * points[k, 0] + poses[n, axis, 1] * points[k, 1] + poses[n, axis, 2]
                )
                low, high = min(low, value), max(high, value)
            boxes[n, axis], boxes[n, axis + 2] = low, high
    return boxes


@kernel
def overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Intersection over union, as (boxes, others)."""
    shares = np.empty((len(boxes), len(others)), f32)
    for i in range(len(boxes)):
        area = (boxes[i, 2] - boxes[i, 0]) * (boxes[i, 3] - boxes[i, 1])
        for j in range(len(others)):
            width = min(boxes[i, 2], others[j, 2]) - max(boxes[i, 0], others[j, 0])
            height = min(boxes[i, 3], others[j, 3]) - max(boxes[i, 1], others[j, 1])
            shared = max(width, ZERO) * max(height, ZERO)
            both = area + (others[j, 2] - others[j, 0]) * (others[j, 3] - others[j, 1])
            shares[i, j] = shared / (both - shared + f32(1e-9))
    return shares


def overlap(box: np.ndarray, other: np.ndarray) -> float:
    return float(overlaps(box[None].astype(f32), other[None].astype(f32))[0, 0])
