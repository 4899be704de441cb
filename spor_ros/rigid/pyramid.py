"""A picture's colours and edges at every half octave, computed once for all objects."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.jit import HALF, ONE, TWO, f32, inline, kernel
from .colour import bins_of, pack

SMALLEST_SIDE = 14  # level pixels; an object that fills the frame is still about one region wide
EDGE_FLOOR = f32(27**2)  # squared Sobel response at which an edge counts half
CHROMA_WEIGHT = f32(2**2)  # a change of hue is more often an outline than a change of lightness is


class Pyramid(NamedTuple):
    """All levels' pixels in a row, finest first, so that one index names a pixel of any level."""

    levels: np.ndarray  # (levels, 4): first index, width, height, and a pixel's side in level 0's pixels
    colours: np.ndarray  # packed opponent colours
    bins: np.ndarray  # their histogram bins
    edges: np.ndarray  # packed: read with `direction`, `alignment`, `strength` and `contrast`


def build_pyramid(opponent: np.ndarray) -> Pyramid:
    height, width = opponent.shape[:2]
    sizes = [(width, height), (round(width * 0.5**0.5), round(height * 0.5**0.5))]
    while min(sizes[-2]) >= 2 * SMALLEST_SIDE:
        sizes.append((sizes[-2][0] // 2, sizes[-2][1] // 2))
    starts = np.cumsum([0] + [w * h for w, h in sizes]).tolist()
    colours = np.empty(starts[-1], np.uint32)
    images = [colours[at : at + w * h].view(np.uint8).reshape(h, w, 4) for at, (w, h) in zip(starts, sizes)]

    colours[: starts[1]] = pack(opponent).ravel()
    cv2.resize(images[0], None, images[1], 0.5**0.5, 0.5**0.5)
    for finer, image, (w, h) in zip(images, images[2:], sizes[2:]):
        cv2.resize(finer[: 2 * h, : 2 * w], (w, h), image, interpolation=cv2.INTER_AREA)

    levels = np.array([(starts[i], *size, 2 ** (i / 2)) for i, size in enumerate(sizes)], f32)
    return Pyramid(levels, colours, bins_of(colours), find_edges(colours, levels))


@inline
def direction(edge: np.uint32) -> tuple[float, float]:
    """Cosine and sine of twice the gradient's angle, scaled by how clear the edge is (0 to 1)."""
    return f32(np.int32(edge & 255)) * f32(1 / 127) - ONE, f32(np.int32(edge >> 8 & 255)) * f32(1 / 127) - ONE


@inline
def alignment(edge: np.uint32, nx: float, ny: float) -> float:
    """1 for a clear edge with this normal, 0 for none, -1 for one at right angles to it."""
    cosine, sine = direction(edge)
    return cosine * (nx * nx - ny * ny) + sine * TWO * nx * ny


@inline
def strength(edge: np.uint32) -> float:
    """0 where flat, near 1 on any clear edge."""
    return f32(np.int32(edge >> 16 & 255)) * f32(1 / 255)


@inline
def contrast(edge: np.uint32) -> np.int32:
    """Half the Sobel response, up to 255."""
    return np.int32(edge >> 24)


@inline
def _sobel(
    above: np.ndarray, row: np.ndarray, below: np.ndarray, x: int, channel: int
) -> tuple[float, float]:
    """The gradient at `row[x + 1]`. Channels lie ten bits apart, so that each sum serves all three."""
    left, right = above[x] + 2 * row[x] + below[x], above[x + 2] + 2 * row[x + 2] + below[x + 2]
    top, bottom = above[x] + 2 * above[x + 1] + above[x + 2], below[x] + 2 * below[x + 1] + below[x + 2]
    return f32(np.int32(_lane(right, channel) - _lane(left, channel))), f32(
        np.int32(_lane(bottom, channel) - _lane(top, channel))
    )


@inline
def _lane(sums: int, channel: int) -> np.int32:
    return np.int32(np.int32(sums) >> 10 * channel & 1023)


@kernel
def find_edges(colours: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The colour structure tensor of each pixel, saturated so that faint and bold outlines count alike."""
    flat = np.uint32(127 | 127 << 8)
    spread, edges = np.empty(len(colours), np.int32), np.empty(len(colours), np.uint32)
    for i in range(len(colours)):
        spread[i] = colours[i] & 0xFF | (colours[i] & 0xFF00) << 2 | (colours[i] & 0xFF0000) << 4
    for level in range(len(levels)):
        start, width, height = int(levels[level, 0]), int(levels[level, 1]), int(levels[level, 2])
        above, row, below = spread[start:], spread[start + width :], spread[start + 2 * width :]
        inner = edges[start + width + 1 :]
        for x in range(width * (height - 2) - 2):
            lx, ly = _sobel(above, row, below, x, 0)
            rx, ry = _sobel(above, row, below, x, 1)
            bx, by = _sobel(above, row, below, x, 2)
            xx = lx * lx + CHROMA_WEIGHT * (rx * rx + bx * bx)
            xy = lx * ly + CHROMA_WEIGHT * (rx * ry + bx * by)
            yy = ly * ly + CHROMA_WEIGHT * (ry * ry + by * by)
            scale = f32(127) / (xx + yy + EDGE_FLOOR)
            inner[x] = (
                np.int32((xx - yy) * scale + f32(127.5))
                | np.int32(TWO * xy * scale + f32(127.5)) << 8
                | np.int32(TWO * (xx + yy) * scale) << 16
                | np.int32(min(np.sqrt(xx + yy) * HALF, f32(255))) << 24
            )
        for x in range(width):
            edges[start + x] = edges[start + (height - 1) * width + x] = flat
        for y in range(height):
            edges[start + y * width] = edges[start + y * width + width - 1] = flat
    return edges
