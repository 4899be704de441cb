"""Finding the masks of a user's pictures, under the names that labelling tools give them."""

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from ..errors import InputError, blaming
from .pictures import ALL_SUFFIXES, mask_beside, read_picture

MASK_WORD = "masks?|seg|segmentations?|matte|alpha|labels?|gt"
PICTURE_WORD = "image|img|rgb|colou?r|frame|photo"
MASK_FOLDER = "masks?|segmentations?|annotations|labels"
MAX_LABELS = 16  # levels in a mask that numbers several things
EXTREME, MOSTLY = 0.1, 0.8  # of the brightest level, from either end; and a soft mask's share of such pixels


def find_masks(pictures: Iterable[Path]) -> dict[Path, Path]:
    """For those that have one: X.mask.png, X_mask.png, mask-X.jpg, masks/X.png and the like."""
    masks_for = cache(_masks_by_key)
    found = {}
    for picture in pictures:
        with blaming(picture):
            if (ours := mask_beside(picture)).exists():
                found[picture] = ours
                continue
            named = masks_for(picture.parent)
        stem = picture.stem.lower()
        for key in picture.name.lower(), stem, _without(PICTURE_WORD, stem):
            if (mask := named.get(key)) and mask != picture and _could_be_a_mask(mask):
                found[picture] = mask
                break
    return found


def _masks_by_key(folder: Path) -> dict[str, Path]:
    """The files whose names make them masks for pictures in `folder`, by what is left of those names."""
    here = Path(os.path.abspath(folder))
    masks = {}
    for place in *_mask_folders(here.parent), *_mask_folders(folder), folder:  # the nearest wins
        if place != here or place == folder:
            for file in _files_in(place):
                key = _without(MASK_WORD, file.stem.lower())
                if file.suffix.lower() in ALL_SUFFIXES and (place != folder or key != file.stem.lower()):
                    masks[key] = file
    return masks


def _mask_folders(parent: Path) -> list[Path]:
    return [each for each in _files_in(parent) if re.fullmatch(MASK_FOLDER, each.name.lower())]


def _files_in(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() and os.access(folder, os.R_OK) else []


def _without(word: str, stem: str) -> str:
    return re.sub(f"^({word})[-_. ]?|[-_. ]?({word})$", "", stem, count=1)


def _could_be_a_mask(file: Path) -> bool:
    """face_mask.jpg may be a photograph, even beside face.jpg."""
    try:
        pixels = read_picture(file)
    except InputError:
        return True  # the cause is named if it is ever needed
    counts = np.bincount(pixels.ravel(), minlength=256)
    levels = np.flatnonzero(counts)
    middle = counts[round(EXTREME * levels[-1]) + 1 : round((1 - EXTREME) * levels[-1])]
    return len(levels) <= MAX_LABELS or middle.sum() <= (1 - MOSTLY) * pixels.size
