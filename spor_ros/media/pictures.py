"""Picture files, and their masks as a library names them."""

import io
import math
import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError

from ..core.images import check_size
from ..core.view import TrueSize, View
from ..cutting.views import make_view
from ..errors import InputError, blaming
from .bit_depth import BitDepth

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
ALL_SUFFIXES = SUFFIXES | {".jfif", ".jpe", ".pbm", ".pnm"}  # outside a library, whose format is fixed
FORMATS = "JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP"
MASK_SUFFIX = ".mask.png"
SIZE_KEY = "spor size"  # of the text in a mask's PNG file that holds a TrueSize


def pictures_in(folder: Path, suffixes: set[str] = SUFFIXES) -> list[Path]:
    """Without masks and hidden files, and with 9.png before 10.png."""
    files = [
        file for file in folder.iterdir() if file.suffix.lower() in suffixes and not file.name.startswith(".")
    ]
    return sorted((file for file in files if not _is_mask(file)), key=counting_order)


def mask_beside(picture: Path) -> Path:
    """Where its mask is, or would be."""
    spellings = [picture.with_suffix(suffix) for suffix in (MASK_SUFFIX, ".mask.PNG", ".MASK.PNG")]
    return next(filter(Path.exists, spellings), spellings[0])


def read_picture(file: Path) -> np.ndarray:
    """Upright, as grey, BGR or BGRA bytes."""
    with blaming(file), file.open("rb") as stream:
        return BitDepth().to_bytes(decode_picture(stream, upright=True))


def read_view(file: Path) -> View:
    """One of a library's views."""
    image, mask = read_picture(file), read_picture(beside) if (beside := mask_beside(file)).exists() else None
    with blaming(file):
        return make_view(image, mask)._replace(size=read_size(file))


def read_size(picture: Path) -> TrueSize | None:
    """The true size that is stored with one of a library's views, if there is a sound one."""
    with (
        suppress(OSError, KeyError, TypeError, ValueError),
        Image.open(mask_beside(picture), formats=FORMATS) as mask,
    ):
        size = TrueSize(*map(float, mask.info[SIZE_KEY].split()))
        if 0 <= (size.height or 0) < size.length < math.inf:
            return size
    return None


def decode_picture(stream: BinaryIO, upright: bool = False) -> np.ndarray:
    """Grey, BGR or BGRA, of 8 or 16 bits.

    Unlike OpenCV, Pillow tells the size before it decodes, and refuses a cut-off file.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of great size, which is checked here, and of odd metadata
            picture: Image.Image = Image.open(stream, formats=FORMATS)
            check_size(*picture.size)
            deep = _has_deep_colour(picture)
            pixels = _to_array(ImageOps.exif_transpose(picture) if upright else picture)
            return _with_deep_colour(pixels, stream, upright) if deep else pixels
    except UnidentifiedImageError as error:
        raise InputError(f"not a picture ({', '.join(FORMATS)})") from error
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(str(error)) from error


def encode_png(image: np.ndarray) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


def encode_mask(view: View) -> bytes:
    """As PNG. The view's size goes into it, and so wherever the view is moved or copied."""
    if not view.size:
        return encode_png(view.mask)
    text, file = PngImagePlugin.PngInfo(), io.BytesIO()
    text.add_text(SIZE_KEY, " ".join(f"{metres:.4g}" for metres in view.size if metres is not None))
    Image.fromarray(view.mask).save(file, "PNG", pnginfo=text)
    return file.getvalue()


def _to_array(picture: Image.Image) -> np.ndarray:
    if picture.mode.startswith("I"):
        return np.asarray(picture).astype(np.uint16)
    if picture.mode in ("RGBA", "LA", "PA") or "transparency" in picture.info:
        return cv2.cvtColor(np.asarray(picture.convert("RGBA")), cv2.COLOR_RGBA2BGRA)
    if picture.mode == "L":
        return np.asarray(picture)
    picture = picture if picture.mode == "RGB" else picture.convert("RGB")
    padded = np.frombuffer(picture.tobytes("raw", "RGBX"), np.uint8)  # Pillow's own layout, so a plain copy
    return cv2.cvtColor(padded.reshape(picture.height, picture.width, 4), cv2.COLOR_RGBA2BGR)


def _has_deep_colour(picture: Any) -> bool:
    """Only the arguments of Pillow's decoder show it, and only until the picture is loaded."""
    return picture.mode.startswith("RGB") and any(
        re.search(";16|65535", str(tile[3])) for tile in picture.tile
    )


def _with_deep_colour(pixels: np.ndarray, stream: BinaryIO, upright: bool) -> np.ndarray:
    """Pillow keeps only the high byte of 16-bit colour, which is next to nothing of a 10-bit camera's."""
    stream.seek(0)
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | (0 if upright else cv2.IMREAD_IGNORE_ORIENTATION)
    bgr = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), flags)
    if bgr is None or bgr.dtype != np.uint16:
        return pixels
    return np.dstack([bgr, pixels[..., 3:].astype(np.uint16) << 8])


def _is_mask(file: Path) -> bool:
    return file.name.lower().endswith(MASK_SUFFIX)


def counting_order(file: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(30), file.name), file.name
