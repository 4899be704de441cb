"""Picture files and their masks."""

import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ..core.images import check_size
from ..core.view import View
from ..cutting.views import Cutter, make_view
from ..errors import InputError, blaming

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
FORMATS = "JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP"
MASK_SUFFIX = ".mask.png"


def pictures_in(folder: Path) -> list[Path]:
    """Without masks and hidden files, and with 9.png before 10.png."""
    files = [
        file for file in folder.iterdir() if file.suffix.lower() in SUFFIXES and not file.name.startswith(".")
    ]
    return sorted((file for file in files if not _is_mask(file)), key=_counting_order)


def find_pictures(sources: Iterable[Path]) -> list[Path]:
    """The files named and the pictures in the folders named, less the masks that belong to them."""
    pictures = []
    for source in sources:
        with blaming(source):
            source.stat()
            found = pictures_in(source) if source.is_dir() else [source]
            if not found:
                raise InputError(f"the folder has no pictures ({' '.join(sorted(SUFFIXES))})")
        pictures += found
    masks = set(map(mask_beside, pictures))
    return [picture for picture in pictures if picture not in masks]


def mask_beside(picture: Path) -> Path:
    """Where its mask is, or would be."""
    spellings = [picture.with_suffix(suffix) for suffix in (MASK_SUFFIX, ".mask.PNG", ".MASK.PNG")]
    return next(filter(Path.exists, spellings), spellings[0])


def read_picture(file: Path) -> np.ndarray:
    """Upright, as grey, BGR or BGRA bytes."""
    with blaming(file), file.open("rb") as stream:
        pixels = decode_picture(stream, upright=True)
    # Masks of 16 bits often hold only 0 and 1.
    return pixels if pixels.dtype == np.uint8 else (pixels >> 8 * (pixels.max() > 255)).astype(np.uint8)


def read_mask(picture: Path) -> np.ndarray | None:
    return read_picture(file) if (file := mask_beside(picture)).exists() else None


def read_view(file: Path, cut: Cutter | None = None) -> View:
    image, mask = read_picture(file), read_mask(file)
    with blaming(file):
        return make_view(image, mask, cut)


def decode_picture(stream: BinaryIO, upright: bool = False) -> np.ndarray:
    """Grey (8 or 16 bits), BGR or BGRA.

    Unlike OpenCV, Pillow tells the size before it decodes, and refuses a cut-off file.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of great size, which is checked here, and of odd metadata
            picture: Image.Image = Image.open(stream, formats=FORMATS)
            check_size(*picture.size)
            picture = ImageOps.exif_transpose(picture) if upright else picture
            return _to_array(picture)
    except UnidentifiedImageError as error:
        raise InputError(f"not a picture ({', '.join(FORMATS)})") from error
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(str(error)) from error


def encode_png(image: np.ndarray) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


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


def _is_mask(file: Path) -> bool:
    return file.name.lower().endswith(MASK_SUFFIX)


def _counting_order(file: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(30), file.name), file.name
