"""What counts as a picture."""

import cv2
import numpy as np

from ..errors import InputError

MAX_PIXELS = 64_000_000  # twice 8K, and a phone's full resolution
MAX_SIDE = 16_384
BLACK = 12  # grey levels that keep a logarithm from amplifying the noise in shadows
TELLING_CONTRAST = 40  # grey levels; with less, compression leaves a colour picture no colour either


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise InputError(f"the picture is empty ({width}x{height})")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        limit = f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE} pixels a side"
        raise InputError(f"{width}x{height} is past the limit of {limit}")


def as_bgr(image: np.ndarray) -> np.ndarray:
    """A grey, BGR or BGRA array of bytes as BGR."""
    if not isinstance(image, np.ndarray):
        raise InputError(f"a picture must be a NumPy array, not {type(image).__name__}")
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in [(), (1,), (3,), (4,)]:
        raise InputError(
            f"a picture must be grey, BGR or BGRA uint8, not {image.dtype} of shape {image.shape}"
        )
    check_size(image.shape[1], image.shape[0])
    if image.shape[2:] == (3,):
        return image
    return cv2.cvtColor(image, cv2.COLOR_BGRA2BGR if image.shape[2:] == (4,) else cv2.COLOR_GRAY2BGR)


def widen_lone_pixel(image: np.ndarray) -> np.ndarray:
    """Humble's OpenCV 4.5.4 gets the stride of a 1x1 picture wrong, and then refuses it."""
    return image.repeat(2, axis=1) if image.shape[:2] == (1, 1) else image


def resized(bgr: np.ndarray, zoom: float, least_side: int = 1) -> np.ndarray:
    """In a time that depends only on the result's size."""
    width, height = (max(round(side * zoom), least_side) for side in bgr.shape[1::-1])
    if zoom < 0.5:  # averaging all pixels of a large frame would take longer than the whole search
        bgr = cv2.resize(bgr, (2 * width, 2 * height))
    return cv2.resize(widen_lone_pixel(bgr), (width, height))


def shrunk_to(bgr: np.ndarray, pixels: float, least_side: int = 1) -> np.ndarray:
    """A copy with about so many pixels, unless the picture has fewer."""
    return resized(bgr, min((pixels / (bgr.shape[0] * bgr.shape[1])) ** 0.5, 1), least_side)


def without_colour(bgr: np.ndarray) -> np.ndarray:
    return as_bgr(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY))


def as_seen(bgr: np.ndarray, grey: bool) -> np.ndarray:
    """By a camera that is `grey`, or is not."""
    return without_colour(bgr) if grey else bgr


def is_grey(bgr: np.ndarray) -> bool:
    """Whether this comes from a camera without colour. A dark or dazzled picture is no sign of that."""
    for pixels in bgr[::16, ::16], bgr:  # a glance settles it for nearly every colour picture
        blue, green, red = cv2.split(pixels)
        if cv2.norm(blue, green, cv2.NORM_INF) or cv2.norm(red, green, cv2.NORM_INF):
            return False
    return int(green.max()) - int(green.min()) >= TELLING_CONTRAST


def filtering(zoom: float) -> int:
    """The interpolation that resizes by `zoom` without aliasing or blocks."""
    return cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR


def zoomed(image: np.ndarray, zoom: float) -> np.ndarray:
    """At least one pixel a side."""
    size = [max(round(zoom * side), 1) for side in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=filtering(zoom))


def grow(mask: np.ndarray, pixels: int) -> np.ndarray:
    """The mask with its outline moved outwards, or inwards for a negative count."""
    square = np.ones((2 * abs(pixels) + 1,) * 2, np.uint8)
    return cv2.dilate(mask, square) if pixels > 0 else cv2.erode(mask, square)
