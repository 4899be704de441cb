"""A cable's shadow, highlight and stripes are ribbons too. They are known by running along a better one."""

import numpy as np

from ..core.jit import HALF, f32, kernel
from .curves import tangent
from .ribbon import Ribbon

PROBES = 9  # points of a ribbon that are looked at
MOSTLY = 0.5  # of those
PARALLEL = f32(0.9)  # cosine
OVERLAP = f32(0.7)  # axes nearer than this share of the distance at which ribbons touch are of one object
SHADOW_GAP = f32(1.0)  # how far a shadow may lie from its cable, in the cable's widths
PEER = f32(0.5)  # a neighbour with this share of the other's contrast is an object too, as in a bundle
WIDER = f32(2.5)  # unless it is this many times as wide, as the ground between two cables is
X, Y, ALONG_X, ALONG_Y, WIDTH, CONTRAST = range(6)  # the rows of the known ribbons' points


def without_flanks(ribbons: list[Ribbon]) -> list[Ribbon]:
    """The ribbons that stand by themselves, the most prominent first. They are given the best first."""
    known = np.empty((CONTRAST + 1, sum(len(ribbon.axis) for ribbon in ribbons)), np.float32)
    kept, count = [], 0
    for ribbon in ribbons:
        if _add_and_compare(known, count, ribbon.axis, ribbon.width, ribbon.contrast) < MOSTLY:
            kept.append(ribbon)
            count += len(ribbon.axis)
    return sorted(kept, key=lambda each: -each.prominence)


@kernel
def _is_flank(known: np.ndarray, count: int, point: int) -> bool:
    """Whether this point runs along any of the first `count`."""
    x, y, along_x, along_y, width, contrast = known[:, point]
    hits = 0
    for m in range(count):
        touching = HALF * (width + known[WIDTH, m])
        peer = (contrast > PEER * known[CONTRAST, m]) & (width < WIDER * known[WIDTH, m])
        shadow = touching + SHADOW_GAP * known[WIDTH, m]
        reach = OVERLAP * touching if peer else shadow
        near = (x - known[X, m]) ** 2 + (y - known[Y, m]) ** 2 < reach * reach
        hits += near & (abs(along_x * known[ALONG_X, m] + along_y * known[ALONG_Y, m]) > PARALLEL)
    return hits > 0


@kernel
def _add_and_compare(known: np.ndarray, count: int, axis: np.ndarray, width: float, contrast: float) -> float:
    """Write a ribbon after the first `count` known points, and give the share of it that flanks those."""
    for n in range(count, count + len(axis)):
        known[X, n], known[Y, n] = axis[n - count, 0], axis[n - count, 1]
        known[ALONG_X, n], known[ALONG_Y, n] = tangent(axis, n - count)
        known[WIDTH, n], known[CONTRAST, n] = width, contrast
    flanking = 0
    for probe in range(PROBES):
        flanking += _is_flank(known, count, count + (2 * probe + 1) * len(axis) // (2 * PROBES))
    return flanking / PROBES
