"""A held outline may go round bare ground, as where a handle has turned out of sight.

A view that was learnt so would know the object as a blob beside the table, and take any such blob for it.
"""

import cv2
import numpy as np

from ..core.images import grow
from ..core.view import View
from .colour import FRAME_BLUR, bins_of, histogram, pack
from .light import to_opponent

GROUND_ODDS = 20  # how much more common a colour of the ground is round the thing than on the taught object
LEAST_DEPTH = 3  # pixels; a thinner strip is only the outline's fringe
MOST_TRIMMED = 0.35  # of the mask; more is a side in other colours, or other light


def without_ground(view: View, own_colours: np.ndarray, gains: np.ndarray) -> View:
    """Less the parts of its mask into which the surroundings' colours run on."""
    bins = bins_of(pack(to_opponent(view.bgr, gains)).ravel()).reshape(view.mask.shape)
    outside = view.mask == 0
    is_ground = histogram(bins[outside], FRAME_BLUR)[bins] > GROUND_ODDS * own_colours[bins]
    parts = cv2.connectedComponents((is_ground | outside).view(np.uint8), connectivity=4)[1]
    reached = (parts == parts[0, 0]) & ~outside
    deep = (reached & (grow(view.mask, -LEAST_DEPTH) > 0)).view(np.uint8)
    ground = reached & (grow(deep, LEAST_DEPTH + 1) > 0)
    if np.count_nonzero(ground) > MOST_TRIMMED * np.count_nonzero(view.mask):
        return view
    return view._replace(mask=view.mask * ~ground)
