"""Pose: least-squares affine fits that pull a view's outline onto the frame's edges."""

import numpy as np

from ...core.jit import ONE, ZERO, f32, inline, kernel
from ...core.linear import solve
from ..points import NX, NY, ZOOM, X, Y, along_normal, fetch, fetch_likelihood, lay, probe, signed_area
from ..pyramid import Pyramid, alignment, contrast
from ..templates import OUTLINE_POINTS, TEMPLATE_SIZE

# Coarse to fine: the root of the object's area in level pixels, and how many outline points are used.
ROUGH = np.array([(18, OUTLINE_POINTS // 2)])
FINE = np.array([(26, OUTLINE_POINTS // 2), (int(TEMPLATE_SIZE), OUTLINE_POINTS)])
REACH = 3  # pixels searched on each side of the outline
SEARCH_LINE = along_normal(*range(-REACH - 1, REACH + 2))
DISTANCE_COST = f32(0.06)  # for each pixel between an edge and the outline
# What an edge counts for touching the object's colour, and for just being there. Bounding it counts 1.
OWN_EDGE, ANY_EDGE = f32(0.3), f32(0.06)
HALF_CLARITY = f32(0.2)  # a point whose edge is this clear weighs half
OUTLIER_SHIFT = f32(0.13)  # in object sizes; a point that moves this far weighs half
# Resistance to shifts, scale, turn, stretch and shear. The last two must be earned.
DAMPING = np.array([0.15, 0.15, 0.15, 0.15, 0.35, 0.35], f32)


@kernel
def _find_outline(
    pyramid: Pyramid, likelihood: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far along each normal the object's colour begins at an edge, and how clear that is."""
    pixels = probe(points, SEARCH_LINE)
    likely, edges = fetch_likelihood(pyramid.bins, likelihood, pixels), fetch(pyramid.edges, pixels[1:-1])
    shifts, clarity = np.zeros(points.shape[1], f32), np.zeros(points.shape[1], f32)
    for s in range(len(edges)):
        shift = f32(s - REACH)
        nearness = ONE - DISTANCE_COST * abs(shift)
        for i in range(points.shape[1]):
            edge = max(alignment(edges[s, i], points[NX, i], points[NY, i]), ZERO) ** 2
            edge *= ONE + f32(contrast(edges[s, i])) * f32(1 / 255)  # the peak of a blurred edge
            inside, outside = likely[s + 2, i], likely[s, i]
            value = nearness * edge * (ANY_EDGE + OWN_EDGE * inside + max(inside - outside, ZERO))
            shifts[i] += f32(value > clarity[i]) * (shift - shifts[i])
            clarity[i] = max(value, clarity[i])
    return shifts, clarity


@inline
def _demand(rows: np.ndarray, k: int, x: float, y: float, nx: float, ny: float, shift: float) -> None:
    """Make equation `k` ask the point (x, y) to move by `shift` along (nx, ny)."""
    rows[0, k], rows[1, k], rows[6, k] = nx, ny, shift
    rows[2, k], rows[3, k] = nx * x + ny * y, ny * x - nx * y
    rows[4, k], rows[5, k] = nx * x - ny * y, ny * x + nx * y


@inline
def _least_squares(rows: np.ndarray, system: np.ndarray) -> None:
    """Leave the affine change that best meets the demands in the last column of the (6, 7) `system`."""
    for row in range(6):
        for column in range(7):
            total = DAMPING[row] if row == column else ZERO
            for k in range(OUTLINE_POINTS):
                total += rows[row, k] * rows[column, k]
            system[row, column] = total
    solve(system)


@inline
def _change(poses: np.ndarray, n: int, system: np.ndarray, size: float) -> None:
    """Apply a solved change to pose `n`, about its centre. Shifts are in units of `size`."""
    scale, turn, stretch, shear = ONE + system[2, 6], system[3, 6], system[4, 6], system[5, 6]
    for k in range(2):
        x, y = poses[n, 0, k], poses[n, 1, k]
        poses[n, 0, k] = (scale + stretch) * x + (shear - turn) * y
        poses[n, 1, k] = (shear + turn) * x + (scale - stretch) * y
        poses[n, k, 2] += system[k, 6] * size


@kernel
def _move(poses: np.ndarray, points: np.ndarray, shifts: np.ndarray, clarity: np.ndarray, count: int) -> None:
    """Change each pose so that its `count` points move by their `shifts`, as nearly as an affine map can."""
    rows, system = np.zeros((7, OUTLINE_POINTS), f32), np.empty((6, 7), f32)
    for n in range(len(poses)):
        size, zoom = np.sqrt(abs(signed_area(poses, n))), points[ZOOM, n * count]
        centre_x, centre_y = poses[n, 0, 2], poses[n, 1, 2]
        for k in range(count):
            i = np.uint64(n * count + k)
            x, y = (points[X, i] * zoom - centre_x) / size, (points[Y, i] * zoom - centre_y) / size
            shift = shifts[i] * zoom / size
            weight = clarity[i] / (clarity[i] + HALF_CLARITY) / (ONE + (shift / OUTLIER_SHIFT) ** 2)
            root = np.sqrt(weight * f32(OUTLINE_POINTS / count))
            _demand(rows, k, x, y, points[NX, i] * root, points[NY, i] * root, shift * root)
        _least_squares(rows, system)
        _change(poses, n, system, size)


@kernel
def refine(
    pyramid: Pyramid,
    likelihood: np.ndarray,
    outlines: np.ndarray,
    views: np.ndarray,
    poses: np.ndarray,
    passes: np.ndarray,
) -> np.ndarray:
    """The poses, each fitted to the outline nearest to it."""
    poses = poses.copy()
    for size, count in passes:
        points = lay(pyramid.levels, outlines, count, views, poses, float(size))
        shifts, clarity = _find_outline(pyramid, likelihood, points)
        _move(poses, points, shifts, clarity, count)
    return poses
