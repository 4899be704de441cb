"""The work on a frame that all objects share."""

from typing import NamedTuple

import cv2
import numpy as np

from .colour import FRAME_BLUR, histogram
from .light import estimate_gains, sample_pixels, to_opponent
from .pyramid import Pyramid, build_pyramid
from .regions import Edgels, find_edgels

DEFAULT_MIN_SIZE = 32
SMALLEST_OBJECT = 16  # its longer side, in pixels of level 0
SMALLEST_SIDE = 4  # of level 0; a sliver of a frame is stretched to this


class Frame(NamedTuple):
    pyramid: Pyramid
    edgels: Edgels
    colours: np.ndarray  # histogram


def shrink(bgr: np.ndarray, min_size: float) -> np.ndarray:
    """The picture at the least resolution that shows objects of `min_size` pixels in a 640x480 frame."""
    height, width = bgr.shape[:2]
    zoom = min(1, SMALLEST_OBJECT / min_size * (640 * 480 / (width * height)) ** 0.5)
    width, height = max(round(width * zoom), SMALLEST_SIDE), max(round(height * zoom), SMALLEST_SIDE)
    if zoom < 0.5:  # averaging all pixels of a large frame would take longer than the whole search
        bgr = cv2.resize(bgr, (2 * width, 2 * height))
    return cv2.resize(bgr, (width, height))


def prepare(bgr: np.ndarray, gains: np.ndarray | None = None) -> Frame:
    """Correct a shrunk picture's light, unless `gains` are known, and find its edges and colours."""
    if gains is None:
        gains = estimate_gains(sample_pixels(bgr))
    pyramid = build_pyramid(to_opponent(bgr, gains))
    return Frame(pyramid, find_edgels(pyramid), histogram(pyramid.bins[: bgr.size // 3 : 3], FRAME_BLUR))


def is_grey(bgr: np.ndarray) -> bool:
    """Whether this comes from a camera without colour. A blank picture is no sign of that."""
    sample = sample_pixels(bgr)
    if (sample != sample[0]).any():
        return False
    return bool((bgr == bgr[..., :1]).all() and bgr.min() < bgr.max())
