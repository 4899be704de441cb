"""Adding views to an object's folder, and moving them out and back."""

import itertools
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from ..core.images import is_grey
from ..core.recogniser import Sizes
from ..core.view import View
from ..cutting.views import make_view
from ..errors import InputError
from ..media.pictures import encode_mask, encode_png, mask_beside, pictures_in, read_size, read_view
from ..recognisers import RIGID, recogniser_for
from ..space.locating import span_of
from . import history
from .background import Background
from .files import next_numbers, write_all, write_atomically
from .likeness import find_strangers
from .model_cache import ModelCache
from .taught_object import WIDTH_RANGE, TaughtObject

MAX_VIEWS = 200

Encoded = dict[tuple[bytes, bytes], View]  # by the PNG files of the picture and the mask


def encode(views: Iterable[View]) -> Encoded:
    first = itertools.islice(views, MAX_VIEWS + 1)
    encoded = {(encode_png(view.bgr), encode_mask(view)): view for view in first}
    if not encoded:
        raise InputError("there is no picture to teach from")
    for view in encoded.values():
        make_view(view.bgr, view.mask)  # refuses now what could not be read later
    return encoded


def check_count(name: str, count: int) -> None:
    if count > MAX_VIEWS:
        raise InputError(f"{name!r} would have more than the limit of {MAX_VIEWS} views")


def check_likeness(name: str, new: Sequence[View], known: Sequence[View]) -> None:
    if strangers := find_strangers(new, known):
        which = "the view" if len(new) == 1 else f"{len(strangers)} of the {len(new)} views"
        raise InputError(
            f"the colours of {which} are unlike every other view of {name!r}, so nothing was taught. "
            "Check the box or the point. If it is the object, use --force"
        )


def measured_width(view: View) -> float | None:
    """Metres from left to right, if depth has told."""
    return float(f"{view.size.length / _span(view.mask):.4g}") if view.size else None


def sizes_of(taught: TaughtObject) -> Sizes | None:
    """As depth measured them. A `width` is the user's last word: the others are scaled to agree with it."""
    if taught.kind != RIGID:  # a cable's length depends on how it lies
        return None
    pictures = taught.pictures
    stored = {n: size for n, picture in enumerate(pictures) if (size := read_size(picture))}
    lengths, scale = {n: size.length for n, size in stored.items()}, 1.0
    if taught.width:
        typed = taught.width * _span(read_view(pictures[0]).mask)
        scale = typed / lengths.setdefault(0, typed)
    if not lengths:
        return None
    height = min((size.height for size in stored.values() if size.height is not None), default=0)
    return Sizes(
        {n: scale * length for n, length in lengths.items()},
        scale * height,
        bool(taught.width) and 0 not in stored,
    )


def extend(
    taught: TaughtObject, views: Encoded, background: Background, width: float | None, force: bool
) -> None:
    """`width` was measured in the first of the views, and is stored if the object has none.

    The model is saved before the pictures, so that a running detector never has to fit it.
    """
    old_contents, pictures = taught.contents(), taught.pictures
    new = {content: view for content, view in views.items() if content not in old_contents}
    width = None if taught.width else width
    if not (new or width):
        return
    check_count(taught.name, len(pictures) + len(new))
    known = [*map(read_view, pictures)]
    if not force:
        check_likeness(taught.name, [*new.values()], known)

    all_views = [*known, *new.values()]
    for grey in {False, any(is_grey(view.bgr) for view in new.values())}:
        cache = ModelCache(taught.folder, [*old_contents, *new], recogniser_for(taught.kind), grey)
        cache.load(lambda: all_views, background)

    store(taught, taught, new, {"width": None} if width else {})
    if width:
        taught.edit("width", _width_in(all_views[0], width, next(iter(views.values()))))


def store(taught: TaughtObject, owner: TaughtObject, new: Encoded, replaced: dict | None = None) -> None:
    """As one change to `taught`. The `owner` of the views is that object, or its marks."""
    files: dict[Path, bytes] = {}
    for number, (picture, mask) in zip(_free_numbers(owner), new):
        file = owner.folder / f"{number:03}.png"
        files |= {mask_beside(file): mask, file: picture}  # alone, a mask is ignored
    record = history.Record([file.relative_to(taught.folder).as_posix() for file in files], replaced or {})
    with history.recording(taught.folder, history.next_number(taught.folder.parent), record):
        write_all(files)


def move_views(taught: TaughtObject, pictures: Sequence[Path], folder: Path) -> None:
    """Out of the object's folder, or back. `width` is converted if another picture becomes the first."""
    first, measured = taught.pictures[:1], _first_view(taught)
    folder.mkdir(exist_ok=True)
    for picture in pictures:
        _move(picture, folder)
    if taught.width and measured and taught.pictures[:1] != first and (view := _first_view(taught)):
        taught.edit("width", _width_in(view, taught.width, measured))


def _free_numbers(taught: TaughtObject) -> Iterable[int]:
    """A removed view keeps its number, and a stray 002.jpg must not get the mask of a new 002.png."""
    removed = [each for bin_ in history.removals_in(taught.folder).values() for each in bin_.glob("*")]
    taken = {file.stem for file in pictures_in(taught.folder)}
    return (number for number in next_numbers([*taught.pictures, *removed]) if f"{number:03}" not in taken)


def _move(picture: Path, folder: Path) -> None:
    """Wherever this is cut off, the picture has its mask beside it."""
    mask = mask_beside(picture)
    if mask.exists():
        write_atomically(folder / mask.name, mask.read_bytes())
    picture.rename(folder / picture.name)
    mask.unlink(missing_ok=True)


def _first_view(taught: TaughtObject) -> View | None:
    with suppress(InputError, IndexError):  # a damaged view is a good reason to remove it
        return read_view(taught.pictures[0])
    return None


def _width_in(view: View, width: float, measured: View) -> float:
    """Metres from left to right in `view`, of an object that is `width` in the `measured` one."""
    length = width * _span(measured.mask)
    if view.size and measured.size:
        length *= view.size.length / measured.size.length
    return float(f"{np.clip(length / _span(view.mask), *WIDTH_RANGE):.5g}")


def _span(mask: np.ndarray) -> float:
    """Its longest measure, in its widths."""
    return span_of(cv2.findNonZero(mask).reshape(-1, 2), 1)
