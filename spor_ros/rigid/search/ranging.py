"""Narrowing the search by depth: at each range, an object of known size shows on few levels."""

import math

import numpy as np

from ...core.jit import f32, kernel
from ...core.recogniser import Sizes
from ...space.locating import diameter_of
from ...space.ranges import PLAIN_HEIGHT, STEP, Ranges, noise_at, range_at
from ...space.sizing import UNMEASURED
from ..points import NX, NY, ZOOM, X, Y
from ..templates import Templates
from .bayes import REGION_SIZE
from .regions import Edgels

REACH = 2.0  # level pixels from an edgel at which depth is read, and again at twice as many
LEEWAY = 1.35  # a factor in size that a region's match can make up
# The share of its weight that an edgel keeps. It is never none, as the unit of depth may be wrong.
WRONG_SIZE, NO_STEP = f32(0.1), f32(0.3)


def expected_of(templates: Templates, sizes: Sizes) -> np.ndarray:
    """In metres: the least and the most root of the area that the object shows, and its height."""
    roots = [length / diameter_of(templates.silhouette[view]) for view, length in sizes.lengths.items()]
    leeway = LEEWAY * math.exp(UNMEASURED * (sizes.rough or len(roots) < len(templates.silhouette)))
    return np.array([min(roots) / leeway, max(roots) * leeway, sizes.height], f32)


@kernel
def read_depth(points: np.ndarray, ranges: Ranges, scale: float, focal_length: float) -> np.ndarray:
    """(2, edgels) metres: the size of an object with a region there, and the most height that it could have.

    Both are 0 where depth cannot tell. `scale` is from level 0 to the frame.
    """
    limits = np.zeros((2, points.shape[1]), f32)
    for i in range(points.shape[1]):
        zoom = points[ZOOM, i] * scale
        reach = max(REACH * zoom, ranges.slack)
        x, y, dx, dy = points[X, i] * zoom, points[Y, i] * zoom, points[NX, i] * reach, points[NY, i] * reach
        behind, ahead = range_at(ranges, x - dx, y - dy), range_at(ranges, x + dx, y + dy)
        before, beyond = range_at(ranges, x - 2 * dx, y - 2 * dy), range_at(ranges, x + 2 * dx, y + 2 * dy)
        nearest = min(behind, ahead)
        limits[0, i] = REGION_SIZE * zoom * nearest / focal_length
        jump = abs(2 * (ahead - behind) - (beyond - before))  # 0 on a plane
        if min(nearest, before, beyond) > 0 and jump < STEP * noise_at(nearest):
            limits[1, i] = PLAIN_HEIGHT * noise_at(nearest)
    return limits


def narrowed(edgels: Edgels, limits: np.ndarray, expected: np.ndarray) -> Edgels:
    """With less weight where the object cannot be."""
    return edgels._replace(weights=_lowered(edgels.weights, limits, expected))


@kernel
def _lowered(weights: np.ndarray, limits: np.ndarray, expected: np.ndarray) -> np.ndarray:
    least, most, height = expected
    lowered = weights.copy()
    for i in range(len(weights)):
        if limits[0, i] > 0 and not least < limits[0, i] < most:
            lowered[i] *= WRONG_SIZE
        if 0 < limits[1, i] < height:
            lowered[i] *= NO_STEP
    return lowered
