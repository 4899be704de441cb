"""A cable's shadow, highlight and stripes are ribbons too. They are known by running along a better one."""

import numpy as np

from ..recognition.jit import kernel
from .ribbon import Ribbon

MOSTLY = 0.5  # of a ribbon's points
SHADOW_GAP = 1.0  # how far a shadow may lie from its cable, in the cable's widths
PEER = 0.5  # a neighbour with this share of the other's prominence is an object too, as in a bundle


def without_flanks(ribbons: list[Ribbon]) -> list[Ribbon]:
    """The ribbons that stand by themselves, the most prominent first."""
    kept: list[Ribbon] = []
    known = np.empty((sum(len(ribbon.axis) for ribbon in ribbons), 4), np.float32)
    count = 0
    for ribbon in sorted(ribbons, key=lambda each: -each.prominence):
        if _share_along(ribbon.axis, ribbon.width, ribbon.prominence, known[:count]) < MOSTLY:
            kept.append(ribbon)
            rows = known[count : count + len(ribbon.axis)]
            rows[:, :2], rows[:, 2:] = ribbon.axis, (ribbon.width, ribbon.prominence)
            count += len(rows)
    return kept


@kernel
def _share_along(axis: np.ndarray, width: float, prominence: float, known: np.ndarray) -> float:
    """The share of an axis that is on, or in the shadow of, (points, 4) of x, y, width and prominence."""
    limits = np.empty(len(known), np.float32)
    for m in range(len(known)):
        touching = (width + known[m, 2]) / 2
        peer = prominence > PEER * known[m, 3]
        limits[m] = (0.7 * touching if peer else touching + SHADOW_GAP * known[m, 2]) ** 2
    along = 0
    for n in range(len(axis)):
        near = False
        for m in range(len(known)):
            x, y = axis[n, 0] - known[m, 0], axis[n, 1] - known[m, 1]
            near |= x * x + y * y < limits[m]
        along += near
    return along / len(axis)
