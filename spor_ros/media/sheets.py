"""Several captioned pictures as one."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.images import zoomed
from ..errors import InputError, blaming
from .drawing import write
from .outputs import save_png

GAP, CAPTION = 4, 20  # pixels
PLAIN, ALARM = (235, 235, 235), (90, 170, 255)


class Tile(NamedTuple):
    bgr: np.ndarray
    caption: str
    alarming: bool = False


def window_round(box: Sequence[float], margin: float = 0.25) -> tuple[slice, slice]:
    """A square round x, y, width and height, as far as the picture goes."""
    x, y, width, height = box
    reach = (0.5 + margin) * max(width, height)
    rows, columns = (
        slice(max(round(mid - reach), 0), round(mid + reach)) for mid in (y + height / 2, x + width / 2)
    )
    return rows, columns


def make_sheet(tiles: Sequence[Tile], size: tuple[int, int], columns: int) -> np.ndarray:
    """Each tile is fitted into `size`, under its caption."""
    (width, height), columns = size, min(columns, len(tiles))
    cell_width, cell_height = width + GAP, height + CAPTION + GAP
    sheet = np.full((-(-len(tiles) // columns) * cell_height, columns * cell_width, 3), 40, np.uint8)
    for number, (bgr, caption, alarming) in enumerate(tiles):
        row, column = divmod(number, columns)
        cell = sheet[row * cell_height :, column * cell_width :][: height + CAPTION, :width]
        fitted = zoomed(bgr, min(width / bgr.shape[1], height / bgr.shape[0]))
        cell[CAPTION:][: fitted.shape[0], : fitted.shape[1]] = fitted
        write(cell, caption, (0, CAPTION - 1), ALARM if alarming else PLAIN)
    return sheet


def save_sheet(file: Path, sheet: np.ndarray) -> Path:
    """As PNG. It replaces an earlier picture of ours, and nothing else."""
    with blaming(file):
        if file.suffix.lower() != ".png":
            raise InputError("a sheet's name must end in .png")
        file.parent.mkdir(parents=True, exist_ok=True)
    save_png(file, sheet)
    return file
