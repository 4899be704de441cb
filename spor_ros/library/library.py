"""A folder of taught objects, and every change to it. Each change is made under one lock."""

import itertools
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..config import canonical, check_score, library_folder
from ..core.view import View
from ..cutting.views import make_view
from ..errors import InputError, blaming
from ..recognisers import RIGID, cutter, recogniser_for
from . import removals, views
from .background import Background
from .files import locked, write_atomically
from .taught_object import DESCRIPTION, TaughtObject, check_name, slug

MAX_OBJECTS = 500


class Library:
    """The taught objects in `folder`, which defaults to the config directory's and need not exist yet."""

    def __init__(self, folder: str | os.PathLike | None = None) -> None:
        self.folder = library_folder(folder)
        self.background = Background(self.folder)

    def object_folders(self) -> list[Path]:
        if not self.folder.exists():
            return []
        with blaming(self.folder):
            folders = sorted(self.folder.iterdir())
        return [
            each for each in folders if not each.name.startswith(".") and os.path.exists(each / DESCRIPTION)
        ]

    def objects(self, on_fault: Callable[[InputError], None] = lambda _: None) -> Iterator[TaughtObject]:
        """Those that can be read: one object's fault is no reason to stop."""
        for folder in self.object_folders():
            try:
                yield TaughtObject.read(folder)
            except InputError as fault:
                on_fault(fault)

    def names(self) -> list[str]:
        return sorted({taught.name for taught in self.objects()})

    def get(self, name: str) -> TaughtObject | None:
        return next((taught for taught in self.objects() if taught.name == canonical(name)), None)

    def require(self, name: str) -> TaughtObject:
        if taught := self.get(name):
            return taught
        faults: list[InputError] = []
        others = ", ".join(sorted(each.name for each in self.objects(faults.append))) or "none"
        unread = "".join(f"; and cannot read {fault}" for fault in faults)
        raise InputError(f"{name!r} is not taught in {self.folder}: it has {others}{unread}")

    def kind_of(self, name: str, wanted: str | None = None) -> str:
        """The kind that views of `name` are taught as: its own, or for a new object `wanted` or rigid."""
        return _kind_of(self.get(name), wanted)

    def teach(
        self,
        name: str,
        image: np.ndarray,
        mask: np.ndarray | None = None,
        box: Sequence[float] | None = None,
        *,
        point: Sequence[float] | None = None,
        kind: str | None = None,
    ) -> TaughtObject:
        """Add a view of an object, which is new or already taught.

        The object is where `mask` is set, or else where a BGRA `image` is opaque. With neither, it is cut
        out of `box` (x, y, width, height), or from round `point` (x, y), or out of the whole image.
        """
        kind = self.kind_of(check_name(name), kind)
        return self.add_views(
            name,
            [make_view(image, mask, cutter(kind, box, point), aimed=box is not None or point is not None)],
            kind=kind,
        )

    def add_views(
        self, name: str, new: Iterable[View], width: float | None = None, kind: str | None = None
    ) -> TaughtObject:
        """Add those of the views that the object lacks. A new object records `width`, in metres."""
        name, encoded = check_name(name), views.encode(new)
        with self._changing(create=True):
            kind = _kind_of(taught := self.get(name), kind)
            if not taught:
                return self._create(TaughtObject(name, self.folder / ".draft", width, kind=kind), encoded)
            views.extend(taught, encoded, self.background)
            return taught

    def set_min_score(self, name: str, score: float) -> None:
        with self._changing():
            self.require(name).edit("min_score", check_score(score))

    def rename(self, name: str, new_name: str) -> TaughtObject:
        new_name = check_name(new_name)
        with self._changing():
            taught = self.require(name)
            if self.get(new_name):
                raise InputError(f"{new_name!r} is already taught")
            taught.edit("name", new_name)
            return TaughtObject.read(taught.folder.rename(self._free_folder(new_name)))

    def remove(self, name: str, view: int | str | None = None) -> None:
        """Put aside an object, or only its `view`, which is a picture's name or number."""
        with self._changing():
            taught, number = self.require(name), removals.next_number(self.folder)
            if view is None:
                removals.remove_object(taught, number)
            else:
                removals.remove_view(taught, taught.picture(view), number)

    def restore(self, name: str | None = None) -> TaughtObject:
        """Undo the last removal, or the last one of `name` or its views."""
        with self._changing():
            taught, bin_ = removals.latest(self.folder, self.objects(), name and canonical(name))
            if taught.folder != bin_:
                removals.restore_view(taught, bin_)
                return TaughtObject.read(taught.folder)
            if self.get(taught.name):
                raise InputError(f"{taught.name!r} has been taught again: rename that one first")
            return TaughtObject.read(bin_.rename(self._free_folder(taught.name)))

    @contextmanager
    def _changing(self, create: bool = False) -> Iterator[None]:
        with blaming(self.folder, only_files=True), locked(self.folder, create):
            yield

    def _free_folder(self, name: str) -> Path:
        folder = self.folder / slug(name)
        numbered = (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
        return next(each for each in itertools.chain([folder], numbered) if not os.path.lexists(each))

    def _create(self, draft: TaughtObject, new: views.Encoded) -> TaughtObject:
        """The object is built out of sight, and appears whole."""
        if ((namesake := self.folder / slug(draft.name)) / DESCRIPTION).exists():
            TaughtObject.read(namesake)  # if this is the same object with a damaged file, say so
        if len(self.object_folders()) >= MAX_OBJECTS:
            raise InputError(f"{self.folder} has reached the limit of {MAX_OBJECTS} objects")
        shutil.rmtree(draft.folder, ignore_errors=True)  # left by a teacher that was killed
        draft.folder.mkdir()
        try:
            views.extend(draft, new, self.background)
            write_atomically(draft.folder / DESCRIPTION, draft.description())
            return replace(draft, folder=draft.folder.rename(self._free_folder(draft.name)))
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)


def _kind_of(taught: TaughtObject | None, wanted: str | None) -> str:
    if taught and wanted not in (None, taught.kind):
        raise InputError(f"{taught.name!r} is taught as {taught.kind}, so it cannot have {wanted} views")
    recogniser_for(kind := taught.kind if taught else wanted or RIGID)  # refuses an unknown kind
    return kind
