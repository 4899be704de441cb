"""A folder of taught objects, and every change to it. Each change is made under one lock."""

import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..config import check_score, library_folder, same_name
from ..core.aim import Aim, Points
from ..core.camera import Depth, Pinhole
from ..core.images import as_bgr
from ..core.observation import Observation
from ..core.view import View
from ..cutting.views import make_view
from ..errors import InputError, blaming
from ..recognisers import KINDS, RIGID, check_choice
from . import history, views
from .background import Background
from .catalogue import Catalogue, object_folders
from .cutter import cutter
from .files import locked, write_atomically
from .history import Record
from .taught_object import DESCRIPTION, TaughtObject, check_name, check_width
from .undoing import undo_last

if TYPE_CHECKING:
    from .marks import Mark

log = logging.getLogger(__name__)

MAX_OBJECTS = 500


class Library:
    """The taught objects in `folder`, which defaults to the config directory's and need not exist yet."""

    def __init__(self, folder: str | os.PathLike | None = None) -> None:
        self.folder = library_folder(folder)
        self.background = Background(self.folder)

    def catalogue(self) -> Catalogue:
        return Catalogue(self.folder)

    def object_folders(self) -> list[Path]:
        return object_folders(self.folder)

    def objects(self, on_fault: Callable[[InputError], None] = lambda _: None) -> list[TaughtObject]:
        """Those that can be used: one folder's fault is no reason to stop."""
        catalogue = self.catalogue()
        for fault in catalogue.faults.values():
            on_fault(fault)
        return [taught for _, taught in sorted(catalogue.objects.items())]

    def names(self) -> list[str]:
        return sorted(self.catalogue().objects)

    def get(self, name: str) -> TaughtObject | None:
        return self.catalogue().get(name)

    def require(self, name: str) -> TaughtObject:
        return self.catalogue().require(name)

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
        point: Points | None = None,
        outside: Points | None = None,
        kind: str | None = None,
        force: bool = False,
        camera: Pinhole | None = None,
        depth: Depth | None = None,
    ) -> TaughtObject:
        """Add a view of an object, which is new or already taught.

        The object is where `mask` is set, or else where a BGRA `image` is opaque. With neither, it is cut
        out of `box` (x, y, width, height), or from round `point` (x, y), or out of the whole image.
        Several points add to it, and those `outside` take from it. A doubtful cut is logged as a warning.
        Aligned `depth` makes the cut surer, and with the `camera` it gives the object's true size.

        A view that is unlike all the object's others is refused, unless you `force` it.
        """
        check_name(name)
        kind = self.kind_of(name, kind)
        aim = Aim(box, point, outside)
        cut = cutter(kind, aim, camera, depth, lambda doubt: log.warning("For %r, %s.", name, doubt))
        view = make_view(image, mask, cut, aim.given, camera, depth)
        return self.add_views(name, [view], kind=kind, force=force)

    def add_views(
        self,
        name: str,
        new: Iterable[View],
        width: float | None = None,
        kind: str | None = None,
        force: bool = False,
    ) -> TaughtObject:
        """Add those of the views that the object lacks. `width` is in metres, in the first of them."""
        check_name(name)
        encoded = views.encode(new)
        if width is None:
            width = views.measured_width(next(iter(encoded.values())))
        check_width(width)
        with self._changing(create=True) as catalogue:
            kind = _kind_of(taught := catalogue.get(name), kind)
            if not taught:
                draft = TaughtObject(check_name(name), self.folder / ".draft", width, kind=kind)
                return self._create(catalogue, draft, encoded, force)
            views.extend(taught, encoded, self.background, width, force)
            return TaughtObject.read(taught.folder)

    def mark(
        self,
        name: str,
        image: np.ndarray,
        box: Sequence[float] | None = None,
        *,
        point: Points | None = None,
        force: bool = False,
    ) -> "Mark":
        """Say that the thing in `box`, or at `point`, is not the object, so that it no longer passes for it.

        A thing that looks just like one of the object's views is refused, unless you `force` it.
        """
        from .marks import add_mark  # listing a library must not wait for the kernels

        seen = Observation(as_bgr(image))
        with self._changing() as catalogue:
            mark = add_mark(catalogue.require(name), seen, Aim(box, point), self.background, force)
        for warning in mark.warnings:
            log.warning("Warning: %s", warning)
        return mark

    def set_min_score(self, name: str, score: float) -> None:
        self.set_min_scores({name: score})

    def set_min_scores(self, scores: Mapping[str, float]) -> None:
        """Save several thresholds as one change."""
        with self._changing() as catalogue:
            number = history.next_number(self.folder)
            for taught, score in [(catalogue.require(name), check_score(scores[name])) for name in scores]:
                with history.recording(
                    taught.folder, number, Record(replaced={"min_score": taught.min_score})
                ):
                    taught.edit("min_score", score)

    def rename(self, name: str, new_name: str) -> TaughtObject:
        new_name = check_name(new_name)
        with self._changing() as catalogue:
            taught = catalogue.require(name)
            for other in catalogue.objects:
                if other == new_name or (other != taught.name and same_name(other, new_name)):
                    raise InputError(f"{other!r} is already taught")
            catalogue.note_copies()
            record = Record(replaced={"name": taught.name}, folder=taught.folder.name)
            with history.recording(taught.folder, history.next_number(self.folder), record):
                taught.edit("name", new_name)
            return TaughtObject.read(catalogue.move(taught.folder, new_name))

    def remove(self, name: str, view: int | str | None = None) -> None:
        """Put aside an object, even a damaged one, or only its `view`: a picture's name or number."""
        with self._changing() as catalogue:
            number = history.next_number(self.folder)
            if view is not None:
                return _remove_view(catalogue.require(name), view, number)
            damaged = None if catalogue.get(name) else catalogue.damaged_folder(name)
            folder = damaged or catalogue.require(name).folder
            catalogue.note_copies()
            with history.recording(self.folder, number, Record(folder=folder.name)):
                folder.rename(history.bin_for(self.folder, number))

    def restore(self, name: str | None = None) -> TaughtObject | None:
        """Undo the last change, or the last one to `name`, and log what that was.

        Returns the object as it is then, or None if the change leaves none to use.
        """
        with self._changing() as catalogue:
            return undo_last(catalogue, self.background, name)

    @contextmanager
    def _changing(self, create: bool = False) -> Iterator[Catalogue]:
        with blaming(self.folder, only_files=True), locked(self.folder, create):
            yield self.catalogue()

    def _create(
        self, catalogue: Catalogue, draft: TaughtObject, new: views.Encoded, force: bool
    ) -> TaughtObject:
        """The object is built out of sight, and appears whole."""
        if damaged := catalogue.damaged_folder(draft.name):
            raise InputError(f"{catalogue.damaged[damaged]}. Mend it, or use `spor remove`")
        if len(self.object_folders()) >= MAX_OBJECTS:
            raise InputError(f"{self.folder} has reached the limit of {MAX_OBJECTS} objects")
        shutil.rmtree(draft.folder, ignore_errors=True)  # left by a teacher that was killed
        draft.folder.mkdir()
        try:
            write_atomically(draft.folder / DESCRIPTION, draft.description())
            views.extend(draft, new, self.background, draft.width, force)
            return replace(draft, folder=catalogue.move(draft.folder, draft.name))
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)


def _remove_view(taught: TaughtObject, view: int | str, number: int) -> None:
    picture = taught.picture(view)
    if len(taught.pictures) == 1:
        raise InputError(f"{picture.name} is the only view of {taught.name!r}: remove the object instead")
    views.move_views(taught, [picture], history.bin_for(taught.folder, number))


def _kind_of(taught: TaughtObject | None, wanted: str | None) -> str:
    if taught and wanted not in (None, taught.kind):
        raise InputError(f"{taught.name!r} is taught as {taught.kind}, so it cannot have {wanted} views")
    return check_choice("kind", taught.kind if taught else wanted or RIGID, KINDS)
