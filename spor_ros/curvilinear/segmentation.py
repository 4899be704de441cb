"""Segments of one colour, by a bounded irregular pyramid.

A node of any level is named by one of its pixels. `parents` leads from a pixel to its highest node so far,
and that node's row of `nodes` holds its mean colour and its area.
"""

import cv2
import numpy as np

from ..recognition.jit import f32, inline, kernel
from .colour import TO_CONE, colour_at, squared_distance

SIMILAR = f32(18.0**2)  # squared grey levels; any more, and a black cable melts into a dark desk
AREA = 3  # the column of `nodes` after the colour


def segment(bgr: np.ndarray) -> np.ndarray:
    """A number for each pixel, which is the same within a segment."""
    height, width = bgr.shape[:2]
    to_nodes = np.zeros((4, 4), np.float32)
    to_nodes[:AREA, :3], to_nodes[AREA, 3] = TO_CONE, 1
    nodes = cv2.transform(bgr.astype(np.float32), to_nodes).reshape(-1, 4)
    parents = np.arange(height * width, dtype=np.int32)
    _build_regular_levels(nodes, parents, height, width)
    _build_irregular_levels(nodes, parents, _similar_neighbours(nodes, parents, height, width))
    return parents.reshape(height, width)


@inline
def _unlikeness(nodes: np.ndarray, first: int, second: int) -> float:
    return squared_distance(colour_at(nodes, first), colour_at(nodes, second))


@inline
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@inline
def _join(nodes: np.ndarray, parents: np.ndarray, parent: int, child: int) -> None:
    parents[child] = parent
    nodes[parent, AREA] += nodes[child, AREA]
    share = nodes[child, AREA] / nodes[parent, AREA]
    for channel in range(AREA):
        nodes[parent, channel] += share * (nodes[child, channel] - nodes[parent, channel])


@kernel
def _build_regular_levels(nodes: np.ndarray, parents: np.ndarray, height: int, width: int) -> None:
    """Each 2x2 block of homogeneous nodes of similar colour gets a parent, level upon level."""
    side = 1
    while 2 * side <= min(height, width):
        for y in range(0, height - 2 * side + 1, 2 * side):
            for x in range(0, width - 2 * side + 1, 2 * side):
                a, c = y * width + x, (y + side) * width + x
                b, d = a + side, c + side
                whole = min(nodes[a, AREA], nodes[b, AREA], nodes[c, AREA], nodes[d, AREA]) == side * side
                diagonal = max(_unlikeness(nodes, a, d), _unlikeness(nodes, b, c))
                if whole and max(diagonal, _unlikeness(nodes, a, b), _unlikeness(nodes, a, c)) < SIMILAR / 2:
                    for child in (b, c, d):
                        _join(nodes, parents, a, child)
        side *= 2
    for pixel in range(len(parents)):  # a parent comes before its children
        parents[pixel] = parents[parents[pixel]]


@kernel
def _similar_neighbours(nodes: np.ndarray, parents: np.ndarray, height: int, width: int) -> np.ndarray:
    """(pairs, 2) nodes that touch, if only by a corner, as the pixels of a thin slanting line do."""
    pairs, count = np.empty((4 * len(parents) + 1, 2), np.int32), 0
    for y in range(height):
        for x in range(width):
            node = parents[y * width + x]
            alone = nodes[node, AREA] == 1
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                if y + down < height and 0 <= x + right < width and (alone or down * right == 0):
                    other = parents[(y + down) * width + x + right]
                    if other != node:
                        pairs[count, 0], pairs[count, 1] = node, other
                        count += _unlikeness(nodes, node, other) < SIMILAR
    return pairs[:count]


@kernel
def _build_irregular_levels(nodes: np.ndarray, parents: np.ndarray, pairs: np.ndarray) -> None:
    """On each level, every node joins its most similar neighbour, until no similar neighbours are left."""
    least, count = np.full(len(parents), SIMILAR), len(pairs)
    unlikeness = np.empty(count, f32)
    while count:
        kept = 0
        for n in range(count):
            a, b = _root(parents, pairs[n, 0]), _root(parents, pairs[n, 1])
            pairs[kept, 0], pairs[kept, 1], unlikeness[kept] = a, b, _unlikeness(nodes, a, b)
            least[a] = least[b] = SIMILAR
            kept += (a != b) & (unlikeness[kept] < SIMILAR)
        count = kept
        for n in range(count):
            for node in (pairs[n, 0], pairs[n, 1]):
                least[node] = min(least[node], unlikeness[n])
        for n in range(count):
            if unlikeness[n] <= max(least[pairs[n, 0]], least[pairs[n, 1]]):
                a, b = _root(parents, pairs[n, 0]), _root(parents, pairs[n, 1])
                if a != b and _unlikeness(nodes, a, b) < SIMILAR:
                    _join(nodes, parents, min(a, b), max(a, b))
                else:
                    pairs[n, 0] = pairs[n, 1]  # each level uses up a pair, so the levels end
    for pixel in range(len(parents)):
        parents[pixel] = parents[parents[pixel]]
