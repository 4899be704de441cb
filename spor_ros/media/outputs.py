"""Writing the files that a user asks for: whole or not at all, and never over a file that is not ours."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, PngImagePlugin, UnidentifiedImageError

from ..errors import InputError, blaming

PNG_MARK = "Software", "spor_ros"  # tells our pictures from the user's


class Output(NamedTuple):
    """A kind of file that we write, and how to know one again."""

    description: str
    bears_our_mark: Callable[[Path], bool]


def check_replaceable(file: Path, kind: Output) -> None:
    with blaming(file):
        if os.path.lexists(file) and not (file.is_file() and kind.bears_our_mark(file)):
            raise InputError(f"it is not {kind.description}, so it is not overwritten: choose another name")


@contextmanager
def draft_of(file: Path, kind: Output) -> Iterator[Path]:
    """A new path to write to. It takes the place of `file` if the block ends without an error."""
    check_replaceable(file, kind)
    target = file.resolve()  # a link to an earlier output stays a link
    draft = target.with_name(f".draft-{secrets.token_hex(8)}{file.suffix}")
    try:
        yield draft
        check_replaceable(file, kind)  # a video may have taken hours
        with blaming(file):
            draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


def save_png(file: Path, bgr: np.ndarray) -> None:
    text = PngImagePlugin.PngInfo()
    text.add_text(*PNG_MARK)
    with draft_of(file, PNG) as draft, blaming(file):
        Image.fromarray(bgr[..., ::-1]).save(draft, "PNG", pnginfo=text, compress_level=1)


def _is_our_png(file: Path) -> bool:
    try:
        with Image.open(file, formats=["PNG"]) as picture:
            return PNG_MARK in picture.info.items()
    except (UnidentifiedImageError, Image.DecompressionBombError):
        return False


PNG = Output("an earlier sheet or drawing", _is_our_png)
