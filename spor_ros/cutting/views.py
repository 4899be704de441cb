"""From a picture, with a mask or without, to a view of the object alone."""

from collections.abc import Callable

import cv2
import numpy as np

from ..core.aim import Aim
from ..core.camera import Depth, Pinhole, check_geometry
from ..core.images import as_bgr
from ..core.observation import Observation
from ..core.view import View
from ..errors import InputError
from .cutout import cut_out

MIN_SIDE, MIN_AREA = 12, 60  # pixels; a smaller object has no shape to learn
MAX_SLENDERNESS = 15  # its length over the root of its area; a pen has 4
SPECK = 0.01  # of the area of a mask's largest part
MAX_SIDE = 640  # a larger object is stored at this size, which is ten times what is used
RIPPLE, FLAT = (
    0.04,
    0.8,
)  # of a mask's white; and the share of its pixels that lie within that of either level
OPAQUE = 128  # alpha
WHOLE_PART = 0.7  # of an opaque part, from which a cut means all of it
DARK = 100  # mean level of an object that stands out better on white than on black

Cutter = Callable[[np.ndarray], np.ndarray]  # from a BGR picture to a mask


def make_view(
    image: np.ndarray,
    mask: np.ndarray | None = None,
    cut: Cutter | None = None,
    aimed: bool = False,
    camera: Pinhole | None = None,
    depth: Depth | None = None,
) -> View:
    """The picture and its mask, at the size that is stored. The first four arguments are `mask_of`'s."""
    bgr = as_bgr(image)
    if mask is None and is_transparent(image):  # whatever lies under transparency was never seen
        bgr = cv2.bitwise_and(bgr, bgr, mask=image[..., 3])
    mask = mask_of(image, mask, cut, aimed)

    x, y, width, height = cv2.boundingRect(mask)
    if max(width, height) < MIN_SIDE or np.count_nonzero(mask) < MIN_AREA:
        raise InputError(f"the object is too small to learn ({width}x{height} pixels): show it closer")
    if max(width, height) > MAX_SLENDERNESS * np.count_nonzero(mask) ** 0.5:
        raise InputError(f"the mask is too thin or scattered to learn, for its {width}x{height} pixels")
    check_geometry(camera, depth, mask.shape)
    size = None
    if camera and depth:
        from ..space.sizing import measure  # listing a library must not wait for the kernels

        size = measure(mask, camera, depth)
    reach = max(width, height, 200)
    window = np.s_[max(y - reach, 0) : y + height + reach, max(x - reach, 0) : x + width + reach]
    if max(bgr.shape) > 2 * MAX_SIDE:
        bgr, mask = bgr[window], mask[window]
    if (zoom := MAX_SIDE / reach) < 1:
        bgr, mask = (cv2.resize(each, None, None, zoom, zoom, cv2.INTER_AREA) for each in (bgr, mask))
    return View(np.ascontiguousarray(bgr), _as_mask(mask, bgr.shape[:2]), size)


def mask_of(
    image: np.ndarray, mask: np.ndarray | None, cut: Cutter | None, aimed: bool = False
) -> np.ndarray:
    """The object is given by `mask`, else by transparency, else by `cut`, else it fills the picture.

    A `cut` that is `aimed` by the user's box or point comes before transparency.
    """
    cut = cut or _cut_from_middle
    if mask is None and is_transparent(image):
        mask = _cut_from_opaque(image, cut) if aimed else image[..., 3]
    if mask is not None:
        return _as_mask(mask, image.shape[:2])
    if _is_plainly_a_mask(bgr := as_bgr(image)):
        raise InputError("it is a mask, not a picture: name it X.mask.png, beside its picture X.jpg or X.png")
    return cut(bgr)


def _cut_from_middle(bgr: np.ndarray) -> np.ndarray:
    return cut_out(Observation(bgr), Aim()).mask


def _is_plainly_a_mask(bgr: np.ndarray) -> bool:
    """Whether it is one flat grey or white on black, but for soft edges and the ripples of JPEG."""
    levels = bgr.max(axis=2)
    top = int(levels.max())
    solid, ripple = levels > top / 2, RIPPLE * top
    if solid.all() or not solid.any() or (levels - bgr.min(axis=2)).max() > ripple:
        return False
    return min(np.mean(levels[solid] >= top - ripple), np.mean(levels[~solid] <= ripple)) >= FLAT


def _cut_from_opaque(bgra: np.ndarray, cut: Cutter) -> np.ndarray:
    """Transparency may be a screenshot's margin, or the exact outline of what `cut` finds roughly."""
    bgr, opaque = as_bgr(bgra), (bgra[..., 3] >= OPAQUE) * np.uint8(255)
    backdrop = np.uint8(0 if np.mean(cv2.mean(bgr, opaque)[:3]) > DARK else 255)
    found = cut(np.where(opaque[..., None], bgr, backdrop)) & opaque
    if not found.any():
        raise InputError("the picture is transparent at that box or point")
    parts = cv2.connectedComponents(opaque)[1]
    touched = np.isin(parts, np.unique(parts[found > 0]))
    return touched if np.count_nonzero(found) >= WHOLE_PART * np.count_nonzero(touched) else found


def is_transparent(image: np.ndarray) -> bool:
    return image.shape[2:] == (4,) and image[..., 3].min() < OPAQUE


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
