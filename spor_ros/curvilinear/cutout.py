"""From a picture, with a box or a click or neither, to the mask of one curvilinear region."""

import cv2
import numpy as np

from ..core.aim import Aim, Cut, corners_of, points_in
from ..core.observation import Observation
from ..errors import InputError
from .regions import FAINT, MAX_PIXELS, Region, find_regions

CLICK_REACH = 0.015  # of the picture's longer side, beyond a region's border
MIN_INSIDE = 0.2  # of a region's axis, for the box to mean it
UNPROMPTED = 0.3  # the least prominence of a region that nobody points at
WIDE = 30  # pixels at the working size, from which a ribbon may be missed
CLOSE_UP = 3  # so those are sought again, this many times smaller


def cut_out(seen: Observation, aim: Aim) -> Cut:
    """The region in the box, or one at each point, or else the most prominent; none at a point outside."""
    size = np.array(seen.size)
    reach, outside = CLICK_REACH * size.max(), points_in(aim.outside, size)
    regions = find_regions(seen.bgr, FAINT) + _wide_regions(seen.bgr)
    regions = [region for region in regions if all(_miss(region, point) > 0 for point in outside)]
    if aim.box is not None:
        low, high = corners_of(aim.box, size)
        places = {"in the box": [_merit_in(region, low, high) for region in regions]}
    else:
        places = {
            f"at {click[0]:g},{click[1]:g}": [_merit_at(region, click, reach) for region in regions]
            for click in points_in(aim.point, size)
        } or {"in the picture": [max(region.ribbon.prominence - UNPROMPTED, 0) for region in regions]}
    mask = np.zeros(seen.bgr.shape[:2], np.uint8)
    for where, merits in places.items():
        if not any(merits):
            raise InputError(
                f"nothing long and thin stands out {where}: try a plainer background, or give a mask"
            )
        cv2.fillPoly(mask, [np.floor(regions[np.argmax(merits)].outline).astype(np.int32)], (255,))
    return Cut(mask)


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
    return region.ribbon.prominence**0.5 * max(1 - _miss(region, click) / reach, 0) ** 4


def _miss(region: Region, point: np.ndarray) -> float:
    """Pixels from the region's border, or 0 on it."""
    return max(np.linalg.norm(region.axis - point, axis=1).min() - region.width / 2, 0)
