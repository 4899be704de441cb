"""Teaching views brought to one size and one light, whatever camera took them."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.images import filtering, grow
from ..core.view import View
from .light import DARK_LEVEL, NO_GAIN, estimate_gains, sample_pixels

SPRITE_SIZE = 64.0  # root of the object's area, in pixels
MARGIN = 8  # pixels that are always there round the object
MIN_GROUND, PURE_WHITE = 20, 248  # samples round the object, and a grey level
DOUBTFUL_CAST = 0.2  # a weaker cast in a close picture is as likely the table's colour as the lamp's


class Sprite(NamedTuple):
    bgr: np.ndarray  # the object and its surroundings
    mask: np.ndarray  # soft-edged
    centre: np.ndarray  # the mask's centroid
    from_picture: np.ndarray  # 3x3, from the view's pixels to its own coordinates (see points.py)


def make_sprite(view: View, gains: np.ndarray | None = None) -> Sprite:
    """Its light is corrected by `gains`, which are estimated unless given."""
    zoom = SPRITE_SIZE / np.count_nonzero(view.mask) ** 0.5
    x, y, width, height = cv2.boundingRect(view.mask)
    reach = max(width, height)
    left, top = max(x - reach, 0), max(y - reach, 0)
    bgr, mask = (
        cv2.resize(
            image[top : y + height + reach, left : x + width + reach], None, None, zoom, zoom, filtering(zoom)
        )
        for image in (view.bgr, view.mask)
    )
    bgr = cv2.copyMakeBorder(bgr, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_REPLICATE)
    mask = np.pad(mask, MARGIN)
    moments = cv2.moments(mask)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5

    from_picture = np.diag([zoom / SPRITE_SIZE, zoom / SPRITE_SIZE, 1])
    from_picture[:2, 2] = (MARGIN - centre - zoom * np.array([left, top])) / SPRITE_SIZE
    return Sprite(
        cv2.transform(bgr, np.diag(gains_of(view) if gains is None else gains)), mask, centre, from_picture
    )


def hides_its_light(view: View) -> bool:
    """Whether it is a render or a product shot: pure black or white says nothing of the lamp."""
    ground = _ground_of(view)
    return _is_black(ground) or bool(np.percentile(ground, 25) >= PURE_WHITE)


def _ground_of(view: View) -> np.ndarray:
    return sample_pixels(view.bgr)[:, sample_pixels(grow(view.mask, 2)[..., None])[0] == 0]


def _is_black(ground: np.ndarray) -> bool:
    return ground.shape[1] < MIN_GROUND or bool(np.percentile(ground, 95) <= DARK_LEVEL)


def gains_of(view: View) -> np.ndarray:
    if _is_black(_ground_of(view)):
        return NO_GAIN  # the object alone cannot tell its colour from the lamp's
    gains = estimate_gains(sample_pixels(view.bgr))
    cast = np.log(gains / gains[1])
    return gains[1] * np.exp(cast * (cast @ cast) / (cast @ cast + DOUBTFUL_CAST**2))


def object_pixels(sprite: Sprite) -> np.ndarray:
    return sprite.bgr[core_of(sprite)]


def core_of(sprite: Sprite) -> np.ndarray:
    """Where the pixels are surely the object's: clear of its outline, unless it is too thin for that."""
    core = grow(sprite.mask, -1)
    return core >= min(200, core.max()) if core.any() else sprite.mask > 0


def reflect_into(bgr: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """The picture with the rest of it mirrored into the hole, or smeared where a mirror does not reach."""
    _, nearest = cv2.distanceTransformWithLabels(
        hole.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    border = np.argwhere(~hole)[nearest[hole].astype(int) - 1]
    reflected = (2 * border - np.argwhere(hole)).clip(0, np.array(hole.shape) - 1)
    source = np.where(hole[tuple(reflected.T)][:, None], border, reflected)
    filled = bgr.copy()
    filled[hole] = bgr[tuple(source.T)]
    return filled


def surrounding_pixels(sprite: Sprite) -> np.ndarray:
    return sprite.bgr[grow(sprite.mask, 3) == 0]
