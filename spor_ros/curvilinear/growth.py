"""Pieces of skeleton, grown from their end points for as long as their segment is curvilinear."""

from typing import NamedTuple

import numpy as np

from ..core.jit import HALF, f32, inline, kernel
from .curves import length_of, smooth, tangent
from .properties import COUNT, MIN_RATIO, WIDTH, is_curvilinear, terms_of
from .skeleton import MAX_DEPTH, SHORTEST_BRANCH

MAX_BRANCHES = 400  # which bounds the time on a textured picture
REACH = 3 * MAX_DEPTH  # half pixels along a normal; a diagonal step of d8 is 1.4 pixels
# The tests are of means, which a long piece hardly feels. So a piece also ends where its width jumps.
WIDTH_JUMP, WIDTH_JITTER = 0.4, 1.2  # a share of the mean width, and pixels


class Pieces(NamedTuple):
    points: np.ndarray  # (points, 2) of all branches, smoothed
    spans: np.ndarray  # (pieces, 2): each one's first point, and the one after its last
    widths: np.ndarray


def grow(segments: np.ndarray, points: np.ndarray, starts: np.ndarray) -> Pieces:
    """The curvilinear pieces of the branches that `skeleton_of` found in these segments."""
    longest = np.argsort(-np.diff(starts), kind="stable")[:MAX_BRANCHES]
    return Pieces(*_grow(segments, points, starts, longest))


@inline
def _crossing(segments: np.ndarray, label: int, x: float, y: float, along_x: float, along_y: float) -> float:
    """Pixels from x, y to the segment's border, in the given direction."""
    for step in range(1, REACH):
        column, row = x + HALF + along_x * HALF * f32(step), y + HALF + along_y * HALF * f32(step)
        inside = 0 <= row < segments.shape[0] and 0 <= column < segments.shape[1]
        if not inside or segments[int(row), int(column)] != label:
            return HALF * (f32(step) - HALF)
    return HALF * f32(REACH)


@kernel
def crossings(segments: np.ndarray, label: int, axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each point's normal runs within the segment, to the left and to the right."""
    left, right = np.empty(len(axis), f32), np.empty(len(axis), f32)
    for point in range(len(axis)):
        x, y = tangent(axis, point)
        left[point] = _crossing(segments, label, axis[point, 0], axis[point, 1], y, -x)
        right[point] = _crossing(segments, label, axis[point, 0], axis[point, 1], -y, x)
    return left, right


@inline
def _grow_from(terms: np.ndarray, first: int, max_length: float, sums: np.ndarray) -> tuple[int, float]:
    """The point at which a piece that starts at `first` ends, and its mean width."""
    sums[:] = 0
    width = terms[first, WIDTH]
    for point in range(first, len(terms)):
        for column in range(len(sums)):
            sums[column] += terms[point, column]
        jumps = abs(terms[point, WIDTH] - width) > WIDTH_JUMP * width + WIDTH_JITTER
        if jumps or not is_curvilinear(sums, max_length):
            return point, width
        width = sums[WIDTH] / sums[COUNT]
    return len(terms), width


@kernel
def _grow(
    segments: np.ndarray, points: np.ndarray, starts: np.ndarray, branches: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    smoothed, most = np.zeros(points.shape, f32), len(points) // SHORTEST_BRANCH
    spans, widths, count, sums = np.empty((most, 2), np.int64), np.empty(most, f32), 0, np.empty(5, f32)
    for branch in branches:
        start = starts[branch]
        axis = smooth(points[start : starts[branch + 1]])
        for point in range(len(axis)):
            smoothed[start + point, 0], smoothed[start + point, 1] = axis[point, 0], axis[point, 1]
        left, right = crossings(segments, segments[int(points[start, 1]), int(points[start, 0])], axis)
        terms, max_length, first = terms_of(axis, left, right), length_of(axis), 0
        while first + SHORTEST_BRANCH <= len(axis):
            end, width = _grow_from(terms, first, max_length, sums)
            if end - first >= max(SHORTEST_BRANCH, MIN_RATIO * width):
                spans[count, 0], spans[count, 1], widths[count] = start + first, start + end, width
                count += 1
                first = end
            else:
                first += 1
    return smoothed, spans[:count], widths[:count]
