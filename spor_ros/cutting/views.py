"""From a picture, with a mask or without, to a view of the object alone."""

from collections.abc import Callable

import cv2
import numpy as np

from ..core.images import as_bgr
from ..core.view import View
from ..errors import InputError
from .cutout import cut_out

MIN_SIDE, MIN_AREA = 12, 60  # pixels; a smaller object has no shape to learn
MAX_SLENDERNESS = 15  # its length over the root of its area; a pen has 4
SPECK = 0.01  # of the area of a mask's largest part
MAX_SIDE = 640  # a larger object is stored at this size, which is ten times what is used

Cutter = Callable[[np.ndarray], np.ndarray]  # from a BGR picture to a mask


def make_view(image: np.ndarray, mask: np.ndarray | None = None, cut: Cutter | None = None) -> View:
    """The picture and its mask, at the size that is stored."""
    bgr = as_bgr(image)
    if mask is None and _is_transparent(image):  # whatever lies under transparency was never seen
        bgr = cv2.bitwise_and(bgr, bgr, mask=image[..., 3])
    mask = mask_of(image, mask, cut)

    x, y, width, height = cv2.boundingRect(mask)
    if max(width, height) < MIN_SIDE or np.count_nonzero(mask) < MIN_AREA:
        raise InputError(f"the object is too small to learn ({width}x{height} pixels): show it closer")
    if max(width, height) > MAX_SLENDERNESS * np.count_nonzero(mask) ** 0.5:
        raise InputError(f"the mask is too thin or scattered to learn, for its {width}x{height} pixels")
    reach = max(width, height, 200)
    window = np.s_[max(y - reach, 0) : y + height + reach, max(x - reach, 0) : x + width + reach]
    if max(bgr.shape) > 2 * MAX_SIDE:
        bgr, mask = bgr[window], mask[window]
    if (zoom := MAX_SIDE / reach) < 1:
        bgr, mask = (cv2.resize(each, None, None, zoom, zoom, cv2.INTER_AREA) for each in (bgr, mask))
    return View(np.ascontiguousarray(bgr), _as_mask(mask, bgr.shape[:2]))


def mask_of(image: np.ndarray, mask: np.ndarray | None, cut: Cutter | None) -> np.ndarray:
    """The object is given by `mask`, else by transparency, else by `cut`, else it fills the picture."""
    if mask is None and _is_transparent(image):
        mask = image[..., 3]
    return (cut or cut_out)(as_bgr(image)) if mask is None else _as_mask(mask, image.shape[:2])


def _is_transparent(image: np.ndarray) -> bool:
    return image.shape[2:] == (4,) and image[..., 3].min() < 128


def _as_mask(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    mask = np.asarray(mask)
    if mask.shape[:2] != shape or mask.ndim > 3:
        raise InputError(f"the mask has shape {mask.shape[:2]}, but its picture has {shape}")
    if mask.ndim == 3:  # drawn in colour, perhaps on a transparent layer
        mask = mask[..., :3].max(axis=2) * (mask[..., 3] > 0 if mask.shape[2] == 4 else True)
    solid = mask > mask.max() / 2
    if not solid.any():
        raise InputError("the mask is empty: the object must be white in it")
    if solid[[0, -1]].all() and solid[:, [0, -1]].all() and solid.mean() < 0.99:
        raise InputError(
            "the mask is white all round its border: the object must be white, and the rest black"
        )
    _, parts, stats, _ = cv2.connectedComponentsWithStats(solid.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    return np.append(False, areas >= SPECK * areas.max()).astype(np.uint8)[parts] * np.uint8(255)
