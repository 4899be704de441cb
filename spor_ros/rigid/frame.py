"""The work on a frame that all objects share."""

from functools import cached_property

import cv2
import numpy as np

from ..core.images import is_grey, resized
from .colour import FRAME_BLUR, histogram
from .light import estimate_gains, sample_pixels, to_opponent
from .pyramid import build_pyramid
from .search.regions import Edgels, find_edgels

SMALLEST_OBJECT = 16  # its longer side, in pixels of level 0
CUT = 20  # mean change of colour, on the coarsest level, that motion hardly makes
SMALLEST_SIDE = 4  # of level 0; a sliver of a frame is stretched to this


class Frame:
    """A picture at the least resolution that shows objects of `min_size` pixels in a 640x480 frame.

    Its light is corrected by `gains`, which are estimated unless given.
    """

    def __init__(self, bgr: np.ndarray, min_size: float, gains: np.ndarray | None = None) -> None:
        small = _shrink(bgr, min_size)
        self.size = bgr.shape[1], bgr.shape[0]
        self.scale = np.divide(self.size, small.shape[1::-1])  # from level 0 to the picture, in x and y
        self.grey = is_grey(small)
        gains = estimate_gains(sample_pixels(small)) if gains is None else gains
        self.pyramid = build_pyramid(to_opponent(small, gains))
        self.colours = histogram(self.pyramid.bins[: small.shape[0] * small.shape[1] : 3], FRAME_BLUR)

    def resembles(self, other: "Frame") -> bool:
        """Whether this could be the same camera's next frame, rather than a cut to another scene."""
        if (self.size, *self.scale, self.grey) != (other.size, *other.scale, other.grey):
            return False
        ours, theirs = (
            each.pyramid.colours[int(self.pyramid.levels[-1, 0]) :].view(np.uint8) for each in (self, other)
        )
        return cv2.norm(ours, theirs, cv2.NORM_L1) < CUT * len(ours) / 4

    @cached_property
    def edgels(self) -> Edgels:
        """Only a search needs them; following a known pose does not."""
        return find_edgels(self.pyramid)


def _shrink(bgr: np.ndarray, min_size: float) -> np.ndarray:
    height, width = bgr.shape[:2]
    zoom = min(1, SMALLEST_OBJECT / min_size * (640 * 480 / (width * height)) ** 0.5)
    return resized(bgr, zoom, SMALLEST_SIDE)
