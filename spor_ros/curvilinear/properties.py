"""What makes a region curvilinear: symmetry, ratio and parallel borders, by the paper's equations."""

import numpy as np

from ..core.jit import f32, inline, kernel
from .curves import angle_between, offset, tangent

MAX_ASYMMETRY = 0.6  # U of (1), in square pixels: about what rounding to pixels alone makes, twice over
SETTLING = 2.0  # sigma of (1), in points
MIN_RATIO = 2.0  # U of (5)
MAX_DIVERGENCE = 0.45  # U of (6), in radians

#: The columns of a table of terms, with a row for each point of an axis. The tests need only their sums.
COUNT, WIDTH, IMBALANCE, SQUARED_IMBALANCE, DIVERGENCE = range(5)


@kernel
def terms_of(axis: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """(points, 5), from the distances along each normal to the left and right borders."""
    left_border, right_border = offset(axis, -left), offset(axis, right)
    terms = np.ones((len(axis), 5), f32)
    for point in range(len(axis)):
        imbalance = abs(left[point] - right[point])  # (3)
        terms[point, WIDTH] = left[point] + right[point]
        terms[point, IMBALANCE], terms[point, SQUARED_IMBALANCE] = imbalance, imbalance * imbalance
        # The borders' angles with one normal differ by their angle with each other.
        turn = angle_between(tangent(left_border, point), tangent(right_border, point))
        terms[point, DIVERGENCE] = abs(turn)
    return terms


@inline
def shape_of(sums: np.ndarray) -> tuple[float, float, float]:
    """The variance (2) and the mean (4) of the imbalance, and the borders' mean divergence (7)."""
    imbalance = sums[IMBALANCE] / sums[COUNT]
    return sums[SQUARED_IMBALANCE] / sums[COUNT] - imbalance**2, imbalance, sums[DIVERGENCE] / sums[COUNT]


@inline
def is_curvilinear(sums: np.ndarray, max_length: float) -> bool:
    """Whether the points whose terms have these sums pass, on a skeleton of `max_length` pixels."""
    asymmetry, _, divergence = shape_of(sums)
    symmetric = asymmetry <= MAX_ASYMMETRY * (1 - np.exp(-(sums[COUNT] ** 2) / (2 * SETTLING**2)))  # (1)
    slender = max_length >= MIN_RATIO * sums[WIDTH] / sums[COUNT]  # (5)
    return symmetric and slender and divergence <= MAX_DIVERGENCE  # (6)
