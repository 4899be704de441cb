"""Pulling an outline onto the edge at which a thing's colours, and its motion, end.

An outline is (points, 2) and clockwise as displayed. A profile is (points, SAMPLES, 3): the colours along
each point's outward normal, a pixel apart, with the point itself at MIDDLE.
"""

import cv2
import numpy as np

from ..core.jit import HALF, ONE, ZERO, f32, inline, kernel
from ..core.linear import solve
from ..core.polygons import normals_of

REACH, BEYOND = 5, 4  # pixels to either side that are searched, and that are read further on
MIDDLE = REACH + BEYOND
SAMPLES = 2 * MIDDLE + 1
BINS = 16**3

HALF_EDGE = 12.0  # a step in colour that counts half as an edge
HALF_MISMATCH = 15.0  # the same for a pixel's change of colour between frames
# An edge is worth 1 to an offset, and each pixel inside it that has the thing's colour, or motion, these.
COLOUR_WORTH, MOTION_WORTH = 0.08, 0.24
SHRINK = 0.008  # the cost of such a pixel, so that what only clings to the thing falls away
OFFSET_COST, BEND_COST = 0.027, 0.14  # for each pixel, and for a squared step from one point to the next
CREST, FAINT = 2, f32(0.5)  # pixels to either side that an edge spans, and the weight of staying put
OWN_WAY = 0.8  # share of the move that no affine map explains, which a point makes all the same
TENSION, SMOOTHING = 0.3, 0.3  # the pulls towards its neighbours' middle, and towards their curvature
HULL_PULL = 0.08  # of a dent's depth: without edges to hold it, a dent would grow into the thing


def profile_of(colours: np.ndarray, outline: np.ndarray, normals: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """`pose` is the 2x3 map from the outline's pixels to those of the picture."""
    return cv2.remap(
        colours, _places(outline, normals, pose), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )  # type: ignore[call-overload]


@kernel
def _places(outline: np.ndarray, normals: np.ndarray, pose: np.ndarray) -> np.ndarray:
    places = np.empty((len(outline), SAMPLES, 2), f32)
    for n in range(len(outline)):
        for sample in range(SAMPLES):
            x = outline[n, 0] + (sample - MIDDLE) * normals[n, 0]
            y = outline[n, 1] + (sample - MIDDLE) * normals[n, 1]
            for axis in range(2):  # OpenCV counts from pixel centres
                places[n, sample, axis] = pose[axis, 0] * x + pose[axis, 1] * y + pose[axis, 2] - HALF
    return places


@inline
def _bin(colours: np.ndarray, row: int, column: int) -> int:
    return (
        (colours[row, column, 0] >> 4) << 8
        | (colours[row, column, 1] >> 4) << 4
        | colours[row, column, 2] >> 4
    )


@kernel
def histogram(colours: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Each bin's share of the masked pixels."""
    counts, total = np.zeros(BINS, f32), 0
    for row in range(mask.shape[0]):
        for column in range(mask.shape[1]):
            if mask[row, column]:
                counts[_bin(colours, row, column)] += ONE
                total += 1
    return counts / f32(max(total, 1))


@kernel
def edges_of(profile: np.ndarray) -> np.ndarray:
    """(points, 2 * REACH + 1): how clear an edge lies at each offset, from 0 to 1."""
    edges = np.empty((len(profile), 2 * REACH + 1), f32)
    for n in range(len(profile)):
        for offset in range(2 * REACH + 1):
            squares = ZERO
            for channel in range(3):
                at = BEYOND + offset
                squares += (f32(profile[n, at + 1, channel]) - f32(profile[n, at - 1, channel])) ** 2
            edges[n, offset] = np.sqrt(squares) / (np.sqrt(squares) + f32(HALF_EDGE))
    return edges


@kernel
def colour_votes(profile: np.ndarray, own: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """For each offset, from -1 for a colour that only the ground's histogram has to 1 for the thing's."""
    votes = np.empty((len(profile), 2 * REACH + 1), f32)
    for n in range(len(profile)):
        for offset in range(2 * REACH + 1):
            colour = _bin(profile, n, BEYOND + offset)
            votes[n, offset] = (own[colour] - ground[colour]) / (own[colour] + ground[colour] + f32(1e-4))
    return votes


@kernel
def motion_votes(profile: np.ndarray, if_own: np.ndarray, if_ground: np.ndarray) -> np.ndarray:
    """The same by motion, from the colours to expect had a pixel moved with the thing, or with the ground."""
    votes = np.empty((len(profile), 2 * REACH + 1), f32)
    for n in range(len(profile)):
        for offset in range(2 * REACH + 1):
            own_miss = ground_miss = ZERO
            for channel in range(3):
                colour = f32(profile[n, BEYOND + offset, channel])
                own_miss += abs(colour - f32(if_own[n, BEYOND + offset, channel]))
                ground_miss += abs(colour - f32(if_ground[n, BEYOND + offset, channel]))
            votes[n, offset] = (ground_miss - own_miss) / (ground_miss + own_miss + f32(HALF_MISMATCH))
    return votes


def best_shifts(edges: np.ndarray, by_colour: np.ndarray, by_motion: np.ndarray | float) -> np.ndarray:
    """The pixels by which each point should move outwards."""
    votes = f32(COLOUR_WORTH) * by_colour + f32(MOTION_WORTH) * by_motion - f32(SHRINK)
    merits = (
        edges + votes.cumsum(axis=1) - votes / 2 - OFFSET_COST * abs(np.arange(-REACH, REACH + 1, dtype=f32))
    )
    return best_loop(merits.astype(f32), BEND_COST) - REACH


@kernel
def best_loop(merits: np.ndarray, bend_cost: float) -> np.ndarray:
    """A column for each row of a loop: those with the most merit, less the cost of the steps between them."""
    count, width = merits.shape
    lap = count + count // 2  # going round further stands in for closing the loop
    totals, origins = np.zeros((lap + 1, width), f32), np.zeros((lap, width), np.int64)
    for n in range(lap):
        for column in range(width):
            best = f32(-1e9)
            for origin in range(width):
                total = totals[n, origin] - f32(bend_cost) * f32((column - origin) ** 2)
                if total > best:
                    best, origins[n, column] = total, origin
            totals[n + 1, column] = best + merits[n % count, column]
    columns, column = np.empty(count, np.int64), totals[lap].argmax()
    for n in range(lap - 1, count // 4 - 1, -1):
        columns[n % count] = column
        column = origins[n, column]
    return columns


@kernel
def on_crests(outline: np.ndarray, normals: np.ndarray, shifts: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The outline after its shifts, with each point in the very middle of its edge."""
    exact, result = np.empty(len(outline), f32), np.empty(outline.shape, f32)
    for n in range(len(outline)):
        total, moment = f32(1e-3), ZERO
        for shift in range(max(shifts[n] - CREST, -REACH), min(shifts[n] + CREST, REACH) + 1):
            weight = (edges[n, REACH + shift] / (ONE - edges[n, REACH + shift])) ** 2
            total, moment = total + weight, moment + weight * f32(shift - shifts[n])
        exact[n] = shifts[n] + moment / (total + FAINT)
    for n in range(len(outline)):
        shift = (exact[n - 2] + 2 * exact[n - 1] + exact[n]) / 4
        for axis in range(2):
            result[n - 1, axis] = outline[n - 1, axis] + shift * normals[n - 1, axis]
    return untangled(result)


def moved(outline: np.ndarray, normals: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """The outline after its shifts: fully as far as they are affine, and smoothed."""
    return untangled(_smoothed(_shifted(outline, normals, shifts)))


def eased(outline: np.ndarray) -> np.ndarray:
    """The outline with its dents a little shallower."""
    return _towards_hull(outline, normals_of(outline), cv2.convexHull(outline)[:, 0].copy())


@kernel
def _shifted(outline: np.ndarray, normals: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Each shift is a demand on an affine map, which also carries the points along the outline."""
    count, result = len(outline), np.empty(outline.shape, f32)
    size = f32(count / 2)  # pixels, roughly: it gives turning and stretching the weight of shifting
    xs, ys = (outline[:, 0] - outline[:, 0].mean()) / size, (outline[:, 1] - outline[:, 1].mean()) / size
    system = np.eye(6, 7)
    for n in range(count):
        nx, ny, x, y = normals[n, 0], normals[n, 1], f32(xs[n]), f32(ys[n])
        terms = nx, nx * x, nx * y, ny, ny * x, ny * y, f32(shifts[n])
        for i in range(6):
            for j in range(7):
                system[i, j] += terms[i] * terms[j]
    solve(system)
    for n in range(count):
        x = system[0, 6] + system[1, 6] * xs[n] + system[2, 6] * ys[n]
        y = system[3, 6] + system[4, 6] * xs[n] + system[5, 6] * ys[n]
        rest = OWN_WAY * (shifts[n] - x * normals[n, 0] - y * normals[n, 1])
        result[n, 0], result[n, 1] = (
            outline[n, 0] + x + rest * normals[n, 0],
            outline[n, 1] + y + rest * normals[n, 1],
        )
    return result


@kernel
def _smoothed(outline: np.ndarray) -> np.ndarray:
    pulls, result = np.empty(outline.shape, f32), np.empty(outline.shape, f32)
    for axis in range(2):
        for n in range(len(outline)):
            pulls[n - 1, axis] = HALF * (outline[n - 2, axis] + outline[n, axis]) - outline[n - 1, axis]
        for n in range(len(outline)):
            kink = pulls[n - 1, axis] - HALF * (pulls[n - 2, axis] + pulls[n, axis])
            result[n - 1, axis] = outline[n - 1, axis] + TENSION * pulls[n - 1, axis] + SMOOTHING * kink
    return result


@inline
def _leftward(polygon: np.ndarray, side: int, x: float, y: float) -> float:
    """How far x, y lies to the left of the side that ends at this corner, times that side's length."""
    start_x, start_y = polygon[side - 1, 0], polygon[side - 1, 1]
    return (polygon[side, 0] - start_x) * (y - start_y) - (polygon[side, 1] - start_y) * (x - start_x)


@inline
def _straddles(polygon: np.ndarray, side: int, other: int) -> bool:
    start = _leftward(polygon, side, polygon[other - 1, 0], polygon[other - 1, 1])
    return start * _leftward(polygon, side, polygon[other, 0], polygon[other, 1]) < 0


@kernel
def untangled(outline: np.ndarray) -> np.ndarray:
    """Without the smaller loop wherever it crosses itself."""
    count, kept = len(outline), np.ones(len(outline), np.bool_)
    for first in range(count):
        for second in range(first + 2, count):
            if _straddles(outline, first, second) and _straddles(outline, second, first):
                if 2 * (second - first) <= count:
                    kept[first:second] = False
                else:
                    kept[:first], kept[second:] = False, False
    return outline[kept] if kept.sum() >= 3 else outline


@kernel
def _towards_hull(outline: np.ndarray, normals: np.ndarray, hull: np.ndarray) -> np.ndarray:
    result = np.empty(outline.shape, f32)
    for n in range(len(outline)):
        depth = f32(1e9)
        for side in range(len(hull)):
            length = np.sqrt(
                (hull[side, 0] - hull[side - 1, 0]) ** 2 + (hull[side, 1] - hull[side - 1, 1]) ** 2
            )
            depth = min(
                depth, abs(_leftward(hull, side, outline[n, 0], outline[n, 1])) / (length + f32(1e-6))
            )
        for axis in range(2):
            result[n, axis] = outline[n, axis] + min(HULL_PULL * depth, 1) * normals[n, axis]
    return result
