"""From a picture, with a box or a click or neither, to the mask of one curvilinear region."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..cutting.cutout import corners_of, point_in
from ..errors import InputError
from .regions import FAINT, MAX_PIXELS, Region, find_regions

CLICK_REACH = 0.015  # of the picture's longer side, beyond a region's border
MIN_INSIDE = 0.2  # of a region's axis, for the box to mean it
UNPROMPTED = 0.3  # the least prominence of a region that nobody points at
WIDE = 30  # pixels at the working size, from which a ribbon may be missed
CLOSE_UP = 3  # so those are sought again, this many times smaller


def cut_out(
    bgr: np.ndarray, box: Sequence[float] | None = None, point: Sequence[float] | None = None
) -> np.ndarray:
    """255 on the region in a loose x, y, width, height box, or at x, y, or else on the most prominent one."""
    size = np.array(bgr.shape[1::-1])
    regions = find_regions(bgr, FAINT) + _wide_regions(bgr)
    if box is not None:
        low, high = corners_of(box, size)
        merits, where = [_merit_in(region, low, high) for region in regions], "in the box"
    elif point is not None:
        click = point_in(point, size)
        merits = [_merit_at(region, click, CLICK_REACH * size.max()) for region in regions]
        where = f"at {click[0]:g},{click[1]:g}"
    else:
        merits = [max(region.ribbon.prominence - UNPROMPTED, 0) for region in regions]
        where = "in the picture"
    if not any(merits):
        raise InputError(
            f"nothing long and thin stands out {where}: try a plainer background, or give a mask"
        )
    outline = np.floor(regions[np.argmax(merits)].outline).astype(np.int32)
    return cv2.fillPoly(np.zeros(bgr.shape[:2], np.uint8), [outline], (255,))


def _wide_regions(bgr: np.ndarray) -> list[Region]:
    regions = find_regions(bgr, FAINT, min(bgr.shape[0] * bgr.shape[1], MAX_PIXELS) / CLOSE_UP**2)
    return [region for region in regions if region.ribbon.width * CLOSE_UP > WIDE]


def _merit_in(region: Region, low: np.ndarray, high: np.ndarray) -> float:
    """Other cables may pass through a box, so the one that was meant is the one that fills it."""
    axis = region.axis
    inside = axis[((axis >= low) & (axis <= high)).all(axis=1)]
    if len(inside) < MIN_INSIDE * len(axis):
        return 0
    filled = (np.ptp(inside, axis=0) + region.width) / (high - low)
    return region.ribbon.prominence**0.5 * (len(inside) / len(axis)) ** 2 * filled.clip(max=1).prod()


def _merit_at(region: Region, click: np.ndarray, reach: float) -> float:
    miss = max(np.linalg.norm(region.axis - click, axis=1).min() - region.width / 2, 0)
    return region.ribbon.prominence**0.5 * max(1 - miss / reach, 0) ** 4
