"""Adding views to an object's folder."""

import itertools
from collections.abc import Iterable
from pathlib import Path

from ..core.images import is_grey
from ..core.view import View
from ..errors import InputError
from ..media.pictures import encode_png, mask_beside, read_view
from ..recognisers import recogniser_for
from .background import Background
from .files import next_numbers, write_all
from .model_cache import ModelCache
from .removals import removed_pictures
from .taught_object import TaughtObject

MAX_VIEWS = 200

Encoded = dict[tuple[bytes, bytes], View]  # by the PNG files of the picture and the mask


def encode(views: Iterable[View]) -> Encoded:
    first = itertools.islice(views, MAX_VIEWS + 1)
    if encoded := {(encode_png(view.bgr), encode_png(view.mask)): view for view in first}:
        return encoded
    raise InputError("there is no picture to teach from")


def check_count(name: str, count: int) -> None:
    if count > MAX_VIEWS:
        raise InputError(f"{name!r} would have more than the limit of {MAX_VIEWS} views")


def extend(taught: TaughtObject, views: Encoded, background: Background) -> None:
    """The model is saved before the pictures, so that a running detector never has to fit it."""
    old_contents, pictures = taught.contents(), taught.pictures
    new = {content: view for content, view in views.items() if content not in old_contents}
    if not new:
        return
    check_count(taught.name, len(pictures) + len(new))

    all_views = [*map(read_view, pictures), *new.values()]
    for grey in {False, any(is_grey(view.bgr) for view in new.values())}:
        cache = ModelCache(taught.folder, [*old_contents, *new], recogniser_for(taught.kind), grey)
        cache.load(lambda: all_views, background)

    files: dict[Path, bytes] = {}
    for number, (picture, mask) in zip(next_numbers([*pictures, *removed_pictures(taught)]), new):
        file = taught.folder / f"{number:03}.png"
        files |= {mask_beside(file): mask, file: picture}  # alone, a mask is ignored
    write_all(files)
