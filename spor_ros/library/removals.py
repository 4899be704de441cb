"""What was removed, kept so that it can come back.

Each removal is a folder in `.removed`, numbered in order. An object's is in the library's folder, and
is the object's whole folder. A view's is in its object's, so that it follows a new name.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from ..errors import InputError
from ..media.pictures import mask_beside, pictures_in, read_view
from ..space.locating import span_of
from .files import next_numbers, write_atomically
from .taught_object import TaughtObject

REMOVED = ".removed"


def next_number(library: Path) -> int:
    patterns = f"{REMOVED}/*", f"*/{REMOVED}/*"
    return next(next_numbers(each for pattern in patterns for each in library.glob(pattern)))


def removed_pictures(taught: TaughtObject) -> list[Path]:
    return [picture for bin_ in _bins(taught.folder) for picture in pictures_in(bin_)]


def remove_object(taught: TaughtObject, number: int) -> None:
    (taught.folder.parent / REMOVED).mkdir(exist_ok=True)
    taught.folder.rename(taught.folder.parent / REMOVED / str(number))


def remove_view(taught: TaughtObject, picture: Path, number: int) -> None:
    if len(taught.pictures) == 1:
        raise InputError(f"{picture.name} is the only view of {taught.name!r}: remove the object instead")
    (bin_ := taught.folder / REMOVED / str(number)).mkdir(parents=True)
    with _keeping_size(taught):
        _move(picture, bin_)


def restore_view(taught: TaughtObject, bin_: Path) -> None:
    picture = pictures_in(bin_)[0]
    if any(each.stem == picture.stem for each in taught.pictures):
        raise InputError(f"{taught.name!r} has another view called {picture.stem}: rename that file first")
    with _keeping_size(taught):
        _move(picture, taught.folder)
    shutil.rmtree(bin_)


def latest(library: Path, objects: Iterable[TaughtObject], name: str | None) -> tuple[TaughtObject, Path]:
    """The last removal's object and folder."""
    whole = [(TaughtObject.read(bin_), bin_) for bin_ in _bins(library)]
    views = [(taught, picture.parent) for taught in objects for picture in removed_pictures(taught)]
    if fitting := [(taught, bin_) for taught, bin_ in whole + views if name in (None, taught.name)]:
        return max(fitting, key=lambda removal: int(removal[1].name))
    raise InputError(f"nothing{'' if name is None else f' of {name!r}'} has been removed from {library}")


def _bins(folder: Path) -> list[Path]:
    return [each for each in folder.glob(f"{REMOVED}/*") if each.name.isdecimal()]


def _move(picture: Path, folder: Path) -> None:
    """Wherever this is cut off, the picture has its mask beside it."""
    mask = mask_beside(picture)
    if mask.exists():
        write_atomically(folder / mask.name, mask.read_bytes())
    picture.rename(folder / picture.name)
    if mask not in map(mask_beside, pictures_in(picture.parent)):  # 1.png and 1.jpg share one
        mask.unlink(missing_ok=True)


@contextmanager
def _keeping_size(taught: TaughtObject) -> Iterator[None]:
    """`width` is measured in the first picture, so it changes when another becomes the first."""
    first, before = taught.pictures[:1], _span_per_width(taught)
    yield
    if taught.width and before and taught.pictures[:1] != first and (after := _span_per_width(taught)):
        taught.edit("width", float(f"{min(max(taught.width * before / after, 0.001), 10):.5g}"))


def _span_per_width(taught: TaughtObject) -> float | None:
    try:
        return taught.width and span_of(cv2.findNonZero(read_view(taught.pictures[0]).mask).reshape(-1, 2), 1)
    except (InputError, IndexError):  # a damaged view is a good reason to remove it
        return None
