"""How a candidate looks pixel by pixel, once each part of it has been shifted to where it fits its view.

The shifts stand in for a change of viewpoint, which no affine pose follows.
"""

from typing import NamedTuple

import numpy as np

from ...core.jit import HALF, ONE, ZERO, f32, inline, kernel, u32
from ..closeups import CROP, PIXELS, SIDE, SLACK, Closeups, Surface
from ..colour import bins_of, unpack
from ..pyramid import direction

PART = 8  # pixels along each side of a part
PARTS = SIDE // PART  # along each side of a close-up
SHIFTS = np.array(
    [(x, y) for y in range(-2, 3) for x in range(-2, 3) if abs(x) + abs(y) <= 2 or abs(x * y) == 4]
)
SHIFT_COST = f32(0.025)  # for each squared pixel, as a share of what the part could earn
INNER_EDGE_WORTH, SLOPE_WORTH = f32(0.5), f32(0.7)  # beside 1 for the outline
INNER_MASS = f32(0.2)  # what an inner pixel usually earns
VISIBLE = f32(0.6)  # of the candidate's usual colour likelihood: such a pixel is no occluder's
GROUND_BAND = f32(-4.5), f32(-1.2)  # depths of the pixels that show what is round the object
LEVELS = 16  # of each channel, in the histograms of a candidate and its ground
LEVEL_STEPS = f32(20), f32(8), f32(8)


class CloseLook(NamedTuple):
    """Arrays of (candidates, pixels), in the order of the taught close-up's pixels."""

    colours: np.ndarray
    edges: np.ndarray
    slope_x: np.ndarray
    slope_y: np.ndarray
    visible: np.ndarray  # 1 where it has the taught colours, and 0 where an occluder or the ground shows
    belongs: np.ndarray  # 1 for a colour that only this candidate has, and 0 for one that only its ground has
    # The rest:
    mean: np.ndarray  # (candidates, 3): the colour of the inner pixels
    taught_mean: np.ndarray
    common: float  # the mean colour likelihood of the whole frame
    typical: float  # and of the object itself
    views: np.ndarray
    taught: Closeups  # with a row for each view


@inline
def is_ground(depth: float) -> float:
    return f32((depth > GROUND_BAND[0]) & (depth < GROUND_BAND[1]))


@kernel
def _wanted(taught: Closeups, view: int) -> tuple[np.ndarray, np.ndarray]:
    """What an edge's direction and a slope earn at each pixel, as (4, pixels), and each part's mass."""
    wanted, masses = np.empty((4, PIXELS), f32), np.zeros(PARTS * PARTS, f32)
    inner, outline, edges = taught.inner[view], taught.outline[view], taught.edges[view]
    slope_x, slope_y = taught.slope_x[view], taught.slope_y[view]
    mass, scale = np.empty(PIXELS, f32), ONE / inner.max()
    for i in range(PIXELS):
        weight, (cosine, sine) = inner[i] * scale, direction(edges[i])
        wanted[0, i] = outline[0, i] + INNER_EDGE_WORTH * weight * cosine
        wanted[1, i] = outline[1, i] + INNER_EDGE_WORTH * weight * sine
        mass[i] = np.sqrt(outline[0, i] ** 2 + outline[1, i] ** 2) + INNER_MASS * weight
    for i in range(PIXELS):
        weight = SLOPE_WORTH * inner[i] * scale
        wanted[2, i], wanted[3, i] = weight * slope_x[i], weight * slope_y[i]
    for y in range(SIDE):
        for column in range(PARTS):
            for x in range(PART):
                masses[u32(y // PART * PARTS + column)] += mass[u32(y * SIDE + column * PART + x)]
    return wanted, masses


@kernel
def _best_corners(surface: Surface, n: int, wanted: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """For each part, the pixel of crop `n` at which the close-up should start for that part to fit best."""
    edges, slope_x, slope_y = surface.edges[n], surface.slope_x[n], surface.slope_y[n]
    cosines, sines = np.empty(CROP**2, f32), np.empty(CROP**2, f32)
    for i in range(CROP**2):
        cosines[i], sines[i] = direction(edges[i])
    best, corners = np.full(len(masses), f32(-1e9)), np.zeros(len(masses), np.int64)
    columns = np.empty(SIDE, f32)
    for shift in range(len(SHIFTS)):
        right, down = SHIFTS[shift, 0], SHIFTS[shift, 1]
        corner, cost = (SLACK + down) * CROP + SLACK + right, SHIFT_COST * f32(right * right + down * down)
        for row in range(PARTS):
            for x in range(SIDE):
                total = ZERO
                for y in range(PART):
                    ours = np.uint64((row * PART + y) * SIDE + x)
                    theirs = np.uint64(corner + (row * PART + y) * CROP + x)
                    total += wanted[0, ours] * cosines[theirs] + wanted[1, ours] * sines[theirs]
                    total += wanted[2, ours] * slope_x[theirs] + wanted[3, ours] * slope_y[theirs]
                columns[x] = total
            for column in range(PARTS):
                part = u32(row * PARTS + column)
                total = -cost * masses[part]
                for x in range(PART):
                    total += columns[u32(column * PART + x)]
                if total > best[part]:
                    best[part], corners[part] = total, corner
    return corners


@inline
def _copy_parts(crop: np.ndarray, corners: np.ndarray, closeup: np.ndarray) -> None:
    for y in range(SIDE):
        for column in range(PARTS):
            theirs = np.uint64(corners[u32(y // PART * PARTS + column)] + y * CROP + column * PART)
            ours = np.uint64(y * SIDE + column * PART)
            for x in range(np.uint64(PART)):
                closeup[ours + x] = crop[theirs + x]


@kernel
def _mean_colour(colours: np.ndarray, weights: np.ndarray, mean: np.ndarray) -> None:
    lightness = red = blue = ZERO
    for i in range(PIXELS):
        colour = unpack(colours[i])
        lightness += weights[i] * colour[0]
        red, blue = red + weights[i] * colour[1], blue + weights[i] * colour[2]
    mean[0], mean[1], mean[2] = lightness, red, blue


@kernel
def _visible(colours: np.ndarray, likelihood: np.ndarray, inner: np.ndarray, visible: np.ndarray) -> None:
    bins, total, squares = bins_of(colours), f32(1e-6), ZERO
    for i in range(PIXELS):
        visible[i] = likelihood[bins[i]]
    for i in range(PIXELS):
        total, squares = total + inner[i] * visible[i], squares + inner[i] * visible[i] * visible[i]
    scale = ONE / (VISIBLE * squares / total + f32(0.02))
    for i in range(PIXELS):
        visible[i] = min(visible[i] * scale, ONE)


@inline
def _level(value: float, mean: float, step: float) -> np.int32:
    return np.int32(min(max((value - mean) / step + f32(LEVELS / 2) + HALF, ZERO), f32(LEVELS - 1)))


@kernel
def _belongs(
    colours: np.ndarray, mean: np.ndarray, inner: np.ndarray, depth: np.ndarray, belongs: np.ndarray
) -> None:
    """By the colours that are there, not the taught ones, so that it holds in any light."""
    bins, counts, ground = np.empty(PIXELS, np.uint32), np.zeros((LEVELS**3, 2), f32), ONE
    for i in range(PIXELS):
        lightness, red, blue = unpack(colours[i])
        bins[i] = (
            _level(lightness, mean[0], LEVEL_STEPS[0]) * LEVELS**2
            + _level(red, mean[1], LEVEL_STEPS[1]) * LEVELS
            + _level(blue, mean[2], LEVEL_STEPS[2])
        )
        ground += is_ground(depth[i])
    for i in range(PIXELS):
        counts[bins[i], 0] += inner[i] * ground
        counts[bins[i], 1] += is_ground(depth[i])
    for i in range(PIXELS):
        belongs[i] = counts[bins[i], 0] / (counts[bins[i], 0] + counts[bins[i], 1] + f32(1e-4))


@kernel
def look_closely(surface: Surface, likelihood: np.ndarray, taught: Closeups, views: np.ndarray) -> tuple:
    """A CloseLook's arrays, from a crop of each candidate."""
    shape = len(views), PIXELS
    colours, edges = np.empty(shape, np.uint32), np.empty(shape, np.uint32)
    slope_x, slope_y = np.empty(shape, f32), np.empty(shape, f32)
    visible, belongs = np.empty(shape, f32), np.empty(shape, f32)
    mean, taught_mean = np.empty((len(views), 3), f32), np.empty((len(views), 3), f32)
    for n in range(len(views)):
        wanted, masses = _wanted(taught, views[n])
        corners, inner = _best_corners(surface, n, wanted, masses), taught.inner[views[n]]
        _copy_parts(surface.colours[n], corners, colours[n])
        _copy_parts(surface.edges[n], corners, edges[n])
        _copy_parts(surface.slope_x[n], corners, slope_x[n])
        _copy_parts(surface.slope_y[n], corners, slope_y[n])
        _mean_colour(colours[n], inner, mean[n])
        _mean_colour(taught.colours[views[n]], inner, taught_mean[n])
        _visible(colours[n], likelihood, inner, visible[n])
        _belongs(colours[n], mean[n], inner, taught.depth[views[n]], belongs[n])
    return colours, edges, slope_x, slope_y, visible, belongs, mean, taught_mean
