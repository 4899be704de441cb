"""From a picture, with a mask or a box or neither, to a view of the object alone."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from ..errors import InputError
from .images import as_bgr
from .sprites import View, filtering

MIN_SIDE, MIN_AREA = 12, 60  # pixels; a smaller object has no shape to learn
MAX_SLENDERNESS = 15  # its length over the root of its area; a pen has 4
SPECK = 0.01  # of the area of a mask's largest part
MAX_SIDE = 640  # a larger object is stored at this size, which is ten times what is used
CUT_SIDE = 140  # the box's longer side while it is cut
CONTEXT = 0.3  # of the box, on each side, from which the background's colours are learnt
CORE = 0.33  # half axes of the ellipse that starts as the object, in sides of the box
MIN_SHARE = 0.02  # of the box; less is a speck, not what the user meant
ROUNDS = 3

Cutter = Callable[[np.ndarray], np.ndarray]  # from a BGR picture to a mask


def make_view(image: np.ndarray, mask: np.ndarray | None = None, cut: Cutter | None = None) -> View:
    """The object is given by `mask`, else by transparency, else by `cut`, else it fills the picture."""
    bgr = as_bgr(image)
    if mask is None and image.shape[2:] == (4,) and image[..., 3].min() < 128:
        mask = image[..., 3]
        bgr = cv2.bitwise_and(bgr, bgr, mask=mask)  # whatever lies under transparency was never seen
    mask = (cut or cut_out)(bgr) if mask is None else _as_mask(mask, bgr.shape[:2])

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


def cut_out(
    bgr: np.ndarray, box: Sequence[float] | None = None, point: Sequence[float] | None = None
) -> np.ndarray:
    """The mask of the object in the middle of a loose box, by GrabCut."""
    size = np.array(bgr.shape[1::-1])
    low, high = corners_of(box, size)
    margin = np.round(CONTEXT * (high - low)).astype(int)
    (left, top), (right, bottom) = np.maximum(low - margin, 0), np.minimum(high + margin, size)
    zoom = CUT_SIDE / (high - low).max()
    small_size = [max(round(side * zoom), 8) for side in (right - left, bottom - top)]
    small = cv2.resize(bgr[top:bottom, left:right], small_size, interpolation=filtering(zoom))

    # Where the box reaches the picture's border, a strip of it stands for the background.
    low = np.maximum((low - (left, top)) * zoom, 2).astype(int)
    high = np.minimum((high - (left, top)) * zoom, np.subtract(small_size, 2)).astype(int)
    labels = np.full(small.shape[:2], cv2.GC_BGD, np.uint8)
    labels[low[1] : high[1], low[0] : high[0]] = cv2.GC_PR_BGD
    centre, axes = ((low + high) // 2).tolist(), np.maximum(CORE * (high - low), 2).astype(int).tolist()
    cv2.ellipse(labels, centre, axes, 0, 0, 360, (cv2.GC_PR_FGD,), cv2.FILLED)
    cv2.setRNGSeed(0)
    cv2.grabCut(
        small, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), ROUNDS, cv2.GC_INIT_WITH_MASK
    )

    count, parts, stats, _ = cv2.connectedComponentsWithStats(labels & 1)
    areas = stats[1:, cv2.CC_STAT_AREA]
    if count == 1 or areas.max() < MIN_SHARE * np.prod(high - low):
        raise InputError("no object stands out from its background: give a box closely round it, or a mask")
    largest = cv2.resize(
        (parts == 1 + areas.argmax()) * np.uint8(255), (int(right - left), int(bottom - top))
    )
    mask = np.zeros(bgr.shape[:2], np.uint8)
    mask[top:bottom, left:right] = (largest > 127) * np.uint8(255)
    return mask


def corners_of(box: Sequence[float] | None, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    numbers = np.array((0, 0, *size) if box is None else box, float)
    if numbers.shape != (4,) or not np.isfinite(numbers).all() or numbers[2:].min() <= 0:
        raise InputError(f"a box is x, y, width and height, with a size above 0, not {numbers.tolist()}")
    low, high = np.clip([numbers[:2], numbers[:2] + numbers[2:]], 0, size).round().astype(int)
    if (high - low).min() < 4:
        where = ",".join(f"{number:g}" for number in numbers)
        raise InputError(f"the box {where} covers next to nothing of the {size[0]}x{size[1]} picture")
    return low, high
