"""Segments of one colour, by a bounded irregular pyramid.

A node of any level is named by one of its pixels. `parents` leads from a pixel to its highest node so far,
and that node's row of `nodes` holds its mean colour and its area.
"""

import numpy as np

from ..core.jit import ZERO, f32, inline, kernel, u32
from .colour import colour_at, squared_distance, to_cone

SIMILAR = f32(26.0**2)  # squared grey levels; any more, and a black cable melts into a dark desk
ALIKE = SIMILAR / f32(2)  # for the lower levels, whose colours are noisier and whose errors last
VIVID = f32(40.0**2)  # squared chroma that doubles that; hue is an angle, so vivid colours spread wider
AREA = 3  # the column of `nodes` after the colour


def segment(bgr: np.ndarray) -> np.ndarray:
    """A number for each pixel, which is the same within a segment."""
    height, width = bgr.shape[:2]
    nodes = _base_level(bgr.reshape(-1, 3))
    parents = np.arange(height * width, dtype=u32)
    _build_regular_levels(nodes, parents, height, width)
    _adopt_orphans(nodes, parents, height, width)
    _build_irregular_levels(nodes, parents, _neighbours(parents, height, width))
    return parents.view(np.int32).reshape(height, width)


@kernel
def _base_level(pixels: np.ndarray) -> np.ndarray:
    nodes = np.empty((len(pixels), AREA + 1), f32)
    for n in range(len(pixels)):
        nodes[n, 0], nodes[n, 1], nodes[n, 2] = to_cone(colour_at(pixels, n))
        nodes[n, AREA] = 1
    return nodes


@inline
def _unlikeness(nodes: np.ndarray, first: int, second: int) -> float:
    ours, theirs = colour_at(nodes, first), colour_at(nodes, second)
    shared_chroma = max(ours[1] * theirs[1] + ours[2] * theirs[2], ZERO)
    return squared_distance(ours, theirs) * VIVID / (VIVID + shared_chroma)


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
                if whole and max(diagonal, _unlikeness(nodes, a, b), _unlikeness(nodes, a, c)) < ALIKE:
                    for child in (b, c, d):
                        _join(nodes, parents, a, child)
        side *= 2
    _flatten(parents)


@inline
def _flatten(parents: np.ndarray) -> None:
    for pixel in range(len(parents)):  # a parent comes before its children
        parents[pixel] = parents[parents[pixel]]


@kernel
def _adopt_orphans(nodes: np.ndarray, parents: np.ndarray, height: int, width: int) -> None:
    """Each pixel that is left over joins the most similar of the nodes that touch it from above or the left.

    A corner is touch enough, since the pixels of a thin slanting line share no more.
    """
    for y in range(1, height):
        for pixel in range(u32(y * width + 1), u32((y + 1) * width - 1)):
            if parents[pixel] == pixel and nodes[pixel, AREA] == 1:
                best, least = parents[pixel], SIMILAR
                for back in (1, width - 1, width, width + 1):
                    other = parents[u32(pixel - back)]
                    unlikeness = _unlikeness(nodes, pixel, other)
                    best, least = other if unlikeness < least else best, min(unlikeness, least)
                if least < ALIKE:
                    _join(nodes, parents, best, pixel)


@kernel
def _neighbours(parents: np.ndarray, height: int, width: int) -> np.ndarray:
    """(pairs, 2) nodes that touch. A pair is not repeated along a straight border."""
    pairs, count = np.empty((2 * len(parents) + 1, 2), u32), u32(0)
    for y in range(height):
        left = corner = parents[y * width]
        for x in range(width):
            node, above = parents[u32(y * width + x)], parents[u32(max(y - 1, 0) * width + x)]
            pairs[count, 0], pairs[count, 1] = node, left
            count += u32((node != left) & ((node != above) | (left != corner) | (y == 0)))
            pairs[count, 0], pairs[count, 1] = node, above
            count += u32((node != above) & ((node != left) | (above != corner)))
            left, corner = node, above
    return pairs[:count]


@kernel
def _build_irregular_levels(nodes: np.ndarray, parents: np.ndarray, pairs: np.ndarray) -> None:
    """Neighbours merge by union-find, on two last levels: first the alike, then the similar."""
    count = len(pairs)
    for limit in (ALIKE, SIMILAR):
        kept = 0
        for n in range(count):
            a, b = _root(parents, pairs[n, 0]), _root(parents, pairs[n, 1])
            unlikeness = _unlikeness(nodes, a, b)
            if (a != b) & (unlikeness < limit):
                _join(nodes, parents, min(a, b), max(a, b))
            pairs[kept, 0], pairs[kept, 1] = a, b
            kept += (a != b) & (unlikeness >= limit) & (unlikeness < 2 * SIMILAR)
        count = kept
    _flatten(parents)
