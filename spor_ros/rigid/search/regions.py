"""Interest regions: oriented points on edges that have an object's colour on one side."""

from typing import NamedTuple

import numpy as np

from ...core.jit import HALF, ONE, f32, kernel
from ..points import NX, NY, START, X, Y, fetch, probe
from ..pyramid import Pyramid, contrast, direction
from .ranking import strongest

CELL = 3  # each cell of this many pixels a side gives one edgel at most
MIN_CONTRAST = 10  # just above a camera's noise
HALF_CONTRAST = f32(15)  # an edgel of this contrast weighs half
ONE_SIDE = np.array([(1.5, 0), (3.5, 0), (2.5, 2.5), (2.5, -2.5)], f32)
BOTH_SIDES = np.vstack([ONE_SIDE, -ONE_SIDE])
LEVEL_SHARE = 0.8  # of the next finer level's regions; by area alone, large objects would get too few
MIN_RANK = 0.02


class Edgels(NamedTuple):
    """Edge points with the colours on both their sides, shared by all objects."""

    points: np.ndarray
    weights: np.ndarray
    sides: np.ndarray  # (8, edgels) colour bins: four ahead along the normal, four behind
    starts: np.ndarray  # each level's first edgel, then their total


@kernel
def _cell_peaks(edges: np.ndarray, start: int, width: int, height: int, peaks: np.ndarray) -> int:
    """Write the column and row of each cell's strongest edge on one level to `peaks`, and count them."""
    columns = np.empty(width, np.int32)
    count = 0
    for top in range(0, height - CELL + 1, CELL):
        columns[:] = 0
        for dy in range(CELL):
            row = edges[start + (top + dy) * width :]
            for x in range(width):  # the place rides in the low bits, so that one max finds both
                columns[x] = max(columns[x], np.int32(contrast(row[x]) << 20 | dy << 16 | x))
        for cell in range(width // CELL):
            best = 0
            for dx in range(CELL):
                best = max(best, columns[np.uint32(cell * CELL + dx)])
            peaks[count, 0], peaks[count, 1] = best & 0xFFFF, top + (best >> 16 & 15)
            count += best >> 20 >= MIN_CONTRAST
    return count


@kernel
def find_edgels(pyramid: Pyramid) -> Edgels:
    levels, edges = pyramid.levels, pyramid.edges
    peaks = np.empty((len(edges) // CELL**2 + 1, 2), np.int32)
    starts = np.zeros(len(levels) + 1, np.int64)
    for level in range(len(levels)):
        start, width, height = int(levels[level, 0]), int(levels[level, 1]), int(levels[level, 2])
        starts[level + 1] = starts[level] + _cell_peaks(edges, start, width, height, peaks[starts[level] :])

    points, found = np.empty((8, starts[-1]), f32), np.empty(starts[-1], np.uint32)
    for level in range(len(levels)):
        start, width = int(levels[level, 0]), int(levels[level, 1])
        for i in range(np.uint64(starts[level]), np.uint64(starts[level + 1])):
            points[X, i], points[Y, i] = f32(peaks[i, 0]) + HALF, f32(peaks[i, 1]) + HALF
            found[i] = edges[np.uint32(start + peaks[i, 1] * width + peaks[i, 0])]
        for row in range(4):
            points[START + row, starts[level] : starts[level + 1]] = levels[level, row]

    weights = np.empty(len(found), f32)
    for i in range(len(found)):
        cosine, sine = direction(found[i])
        nx, ny = cosine + np.sqrt(cosine * cosine + sine * sine), sine + f32(1e-3)  # half the angle
        scale = ONE / np.sqrt(nx * nx + ny * ny)
        points[NX, i], points[NY, i] = nx * scale, ny * scale
        weights[i] = f32(contrast(found[i])) / (f32(contrast(found[i])) + HALF_CONTRAST)
    return Edgels(points, weights, fetch(pyramid.bins, probe(points, BOTH_SIDES)), starts)


@kernel
def select_regions(edgels: Edgels, likelihood: np.ndarray, budget: int) -> np.ndarray:
    """The edgels most like this object's outline, as points whose normals face its colour."""
    points, weights, sides, starts = edgels
    ranks, inward = np.empty(len(weights), f32), np.empty(len(weights), f32)
    for i in range(len(weights)):
        ahead = behind = f32(0)
        for k in range(len(ONE_SIDE)):
            ahead += likelihood[sides[k, i]]
            behind += likelihood[sides[k + len(ONE_SIDE), i]]
        ranks[i] = weights[i] * max(ahead, behind) / f32(len(ONE_SIDE))
        inward[i] = ahead - behind

    chosen, count = np.empty(budget, np.int64), 0
    for level in range(len(starts) - 2, -1, -1):  # coarsest first: what it leaves passes to finer levels
        share = LEVEL_SHARE**level * (1 - LEVEL_SHARE) / (1 - LEVEL_SHARE ** (level + 1))
        for i in strongest(ranks[starts[level] : starts[level + 1]], int((budget - count) * share), MIN_RANK):
            chosen[count] = starts[level] + i
            count += 1

    regions = np.empty((8, count), f32)
    for n in range(count):
        for row in range(8):
            regions[row, n] = points[row, chosen[n]]
        if inward[chosen[n]] < 0:
            regions[NX, n], regions[NY, n] = -regions[NX, n], -regions[NY, n]
    return regions
