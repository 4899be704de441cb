"""Labelled pictures, whatever format they came in."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError

Box = tuple[float, float, float, float]  # x, y, width, height


class Label(NamedTuple):
    name: str
    box: Box
    crowd: bool = False  #: a region in which detections of this name count neither way


class Picture(NamedTuple):
    file: Path
    labels: list[Label]
    size: tuple[float, float] | None = None  #: the width and height that the labels were made for, if stated
    fractions: bool = False  #: whether boxes are in fractions of the width and height

    def labels_in(self, width: int, height: int) -> list[Label]:
        """In the pixels of the picture, once its size is known."""
        if self.size and self.size != (width, height):
            cause = "its EXIF rotation was ignored" if self.size == (height, width) else "it has been resized"
            labelled = "{:g}x{:g}".format(*self.size)
            raise InputError(
                f"{self.file}: it is {width}x{height} but was labelled at {labelled}, so {cause}"
            )
        across, down = (width, height) if self.fractions else (1, 1)
        return [
            Label(name, (x * across, y * down, w * across, h * down), crowd)
            for name, (x, y, w, h), crowd in self.labels
        ]


class LabelledPictures(NamedTuple):
    names: list[str]  #: every class that the labellers looked for, even if they saw none
    pictures: list[Picture]


def to_number(value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{value!r:.40} is not a number")
    return number
