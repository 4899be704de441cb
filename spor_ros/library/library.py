"""A folder of taught objects, and teaching into it."""

import itertools
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..config import library_folder
from ..errors import InputError, blaming
from ..media.pictures import encode_png, mask_beside, read_view
from ..recognition.cutout import make_view
from ..recognition.images import is_grey
from ..recognition.sprites import View
from ..recognition.teaching import fit_model
from .files import locked, write_atomically
from .model_cache import save_model
from .taught_object import DESCRIPTION, TaughtObject, check_name, slug

MAX_VIEWS = 200


class Library:
    """The taught objects in `folder`, which defaults to the config directory's and need not exist yet."""

    def __init__(self, folder: str | os.PathLike | None = None) -> None:
        self.folder = library_folder(folder)

    def object_folders(self) -> list[Path]:
        if not self.folder.exists():
            return []
        with blaming(self.folder):
            folders = sorted(self.folder.iterdir())
        return [
            each for each in folders if not each.name.startswith(".") and os.path.exists(each / DESCRIPTION)
        ]

    def get(self, name: str) -> TaughtObject | None:
        for folder in self.object_folders():
            with suppress(InputError):  # another object's fault is no reason to stop
                if (taught := TaughtObject.read(folder)).name == name:
                    return taught
        return None

    def teach(
        self, name: str, image: np.ndarray, mask: np.ndarray | None = None, box: Sequence[float] | None = None
    ) -> TaughtObject:
        """Add a view of an object, which is new or already taught.

        The object is where `mask` is set, or else where a BGRA `image` is opaque. With neither, it is cut
        out of `box` (x, y, width, height), or out of the whole image.
        """
        return self.add_views(name, [make_view(image, mask, box)])

    def add_views(self, name: str, views: Iterable[View], width: float | None = None) -> TaughtObject:
        """Add those of the views that the object lacks. A new object records `width`, in metres."""
        name = check_name(name)
        encoded = {
            (encode_png(view.bgr), encode_png(view.mask)): view
            for view in itertools.islice(views, MAX_VIEWS + 1)
        }
        if not encoded:
            raise InputError("there is no picture to teach from")
        with blaming(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            with locked(self.folder):
                if taught := self.get(name):
                    _extend(taught, encoded)
                    return taught
                return self._create(name, encoded, width)

    def _create(self, name: str, views: dict[tuple[bytes, bytes], View], width: float | None) -> TaughtObject:
        """The object is built out of sight, and appears whole."""
        folder = self.folder / slug(name)
        if (folder / DESCRIPTION).exists():
            TaughtObject.read(folder)  # if this is the same object with a damaged file, say so
        numbered = (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
        folder = next(each for each in itertools.chain([folder], numbered) if not os.path.lexists(each))

        draft = TaughtObject(name, self.folder / ".draft", width)
        shutil.rmtree(draft.folder, ignore_errors=True)  # left by a teacher that was killed
        draft.folder.mkdir()
        try:
            _extend(draft, views)
            write_atomically(draft.folder / DESCRIPTION, draft.description())
            draft.folder.rename(folder)
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)
        return replace(draft, folder=folder)


def _extend(taught: TaughtObject, views: dict[tuple[bytes, bytes], View]) -> None:
    """The model is saved before the pictures, so that a running detector never has to fit it."""
    old_contents, pictures = taught.contents(), taught.pictures
    new = {content: view for content, view in views.items() if content not in old_contents}
    if not new:
        return
    if len(pictures) + len(new) > MAX_VIEWS:
        raise InputError(f"{taught.name!r} would have more than the limit of {MAX_VIEWS} views")

    all_views = [*map(read_view, pictures), *new.values()]
    for grey in {False, any(is_grey(view.bgr) for view in new.values())}:
        save_model(fit_model(all_views, grey), taught.folder, [*old_contents, *new], grey)

    first = 1 + max((int(picture.stem) for picture in pictures if picture.stem.isdecimal()), default=0)
    for number, (picture, mask) in enumerate(new, first):
        file = taught.folder / f"{number:03}.png"
        write_atomically(mask_beside(file), mask)  # alone, a mask is ignored
        write_atomically(file, picture)
