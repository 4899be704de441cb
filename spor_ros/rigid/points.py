"""Oriented points on a pyramid, through which every stage reads the picture.

Points are one (8, count) float32 array with the rows named below. A stage lays points, probes around
them for pixel indices, fetches those pixels, and then does its arithmetic. Apart, those loops use
vector instructions; merged into one they would not.

A pose is a 2x3 affine map into level 0, from a view's own coordinates: its centroid is the origin,
and its area is 1. Pixel (0, 0) spans 0 to 1.
"""

import numpy as np

from ..core.jit import HALF, ONE, ZERO, f32, inline, kernel
from .pyramid import Pyramid

# Place and unit normal in the level's pixels, then the level's own row of `Pyramid.levels`.
X, Y, NX, NY, START, WIDTH, HEIGHT, ZOOM = range(8)
LANES, HALF_LANES = np.uint64(0x00FF_00FF_00FF), np.uint64(0x0080_0080_0080)


def along_normal(*depths: float) -> np.ndarray:
    """Offsets for `probe`. An outline's normals point into the object."""
    return np.array([(depth, 0) for depth in depths], f32)


HERE = along_normal(0)


def level_0(pyramid: Pyramid, layer: np.ndarray) -> np.ndarray:
    """The finest level of one of the pyramid's flat layers, as a picture."""
    width, height = pyramid.levels[0, 1:3].astype(int)
    return layer[: width * height].reshape(height, width)


@inline
def signed_area(poses: np.ndarray, n: int) -> float:
    """The area of view `n` as posed, negative when it is mirrored."""
    return poses[n, 0, 0] * poses[n, 1, 1] - poses[n, 0, 1] * poses[n, 1, 0]


@kernel
def lay(
    levels: np.ndarray, shapes: np.ndarray, count: int, views: np.ndarray, poses: np.ndarray, size: float
) -> np.ndarray:
    """The first `count` points of each posed view, on the level where its area is nearest `size` squared.

    `shapes` is (views, 4, points): x, y and normal.
    """
    points = np.empty((8, len(views) * count), f32)
    for n in range(len(views)):
        view, first, area = np.uint64(views[n]), np.uint64(n * count), signed_area(poses, n)
        level = 0
        while level < len(levels) - 1 and abs(area) > (size * levels[level, 3]) ** 2 * 2**0.5:
            level += 1
        shrink, flip = ONE / levels[level, 3], ONE if area > 0 else -ONE
        a, b, tx = poses[n, 0, 0] * shrink, poses[n, 0, 1] * shrink, poses[n, 0, 2] * shrink
        c, d, ty = poses[n, 1, 0] * shrink, poses[n, 1, 1] * shrink, poses[n, 1, 2] * shrink
        for k in range(np.uint64(count)):
            x, y, nx, ny = shapes[view, 0, k], shapes[view, 1, k], shapes[view, 2, k], shapes[view, 3, k]
            nx, ny = d * nx - c * ny, a * ny - b * nx  # normals go by the inverse transpose
            scale = flip / np.sqrt(nx * nx + ny * ny + f32(1e-12))
            points[X, first + k], points[Y, first + k] = a * x + b * y + tx, c * x + d * y + ty
            points[NX, first + k], points[NY, first + k] = nx * scale, ny * scale
        for row in range(4):
            points[START + row, first : first + np.uint64(count)] = levels[level, row]
    return points


@kernel
def probe(points: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Pixel indices (offsets, points) at each offset along and across the normals, held within the level."""
    pixels = np.empty((len(offsets), points.shape[1]), np.uint32)
    for s in range(len(offsets)):
        along, across = offsets[s, 0], offsets[s, 1]
        for i in range(points.shape[1]):
            nx, ny, width = points[NX, i], points[NY, i], points[WIDTH, i]
            x = min(max(points[X, i] + along * nx - across * ny, ZERO), width - HALF)
            y = min(max(points[Y, i] + along * ny + across * nx, ZERO), points[HEIGHT, i] - HALF)
            pixels[s, i] = np.int32(points[START, i] + np.floor(y) * width + np.floor(x))
    return pixels


@kernel
def fetch(values: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """`values[indices]` for a 2D array of indices, without the checks."""
    fetched = np.empty(indices.shape, values.dtype)
    for s in range(indices.shape[0]):
        for i in range(indices.shape[1]):
            fetched[s, i] = values[indices[s, i]]
    return fetched


@kernel
def fetch_likelihood(bins: np.ndarray, likelihood: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """How likely the colour of each of these pixels is to be the object's."""
    likely = np.empty(pixels.shape, f32)
    for s in range(pixels.shape[0]):
        for i in range(pixels.shape[1]):
            likely[s, i] = likelihood[bins[pixels[s, i]]]
    return likely


@inline
def _blend(colour: np.uint64, other: np.uint64, share: np.uint64) -> np.uint64:
    """`share` of 256 is the other's. Channels lie 16 bits apart, so that each product serves all three."""
    return (colour * (np.uint64(256) - share) + other * share + HALF_LANES) >> np.uint64(8) & LANES


@inline
def _spread(colour: np.uint32) -> np.uint64:
    return (np.uint64(colour) | np.uint64(colour) << np.uint64(24)) & LANES


@kernel
def resample(pyramid: Pyramid, maps: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """(maps, side, side) packed colours, each from the level that suits its map, and those maps' zooms."""
    crops, steps = np.empty((len(maps), side, side), np.uint32), np.empty(len(maps), f32)
    for n in range(len(maps)):
        steps[n] = np.sqrt(abs(signed_area(maps, n)))
        level = min(int(2 * np.log2(max(steps[n], ONE)) + HALF), len(pyramid.levels) - 1)
        start, width, height, zoom = pyramid.levels[level]
        colours, stride, to_level = pyramid.colours[int(start) :], np.uint64(width), maps[n] / zoom
        (a, b, left), (c, d, top) = to_level[0], to_level[1]
        for row in range(side):
            x0, y0 = left + b * (row + HALF) + a * HALF - HALF, top + d * (row + HALF) + c * HALF - HALF
            for column in range(side):
                # In 256ths of a pixel, and short of the last row and column, which have no neighbour.
                x = np.uint64(np.int64(min(max((x0 + a * column) * 256, 0), (width - 1) * 256 - 1)))
                y = np.uint64(np.int64(min(max((y0 + c * column) * 256, 0), (height - 1) * 256 - 1)))
                above, right = (y >> np.uint64(8)) * stride + (x >> np.uint64(8)), x & np.uint64(255)
                below, one = above + stride, np.uint64(1)
                upper = _blend(_spread(colours[above]), _spread(colours[above + one]), right)
                lower = _blend(_spread(colours[below]), _spread(colours[below + one]), right)
                blend = _blend(upper, lower, y & np.uint64(255))
                crops[n, row, column] = blend | blend >> np.uint64(24)
    return crops, steps
