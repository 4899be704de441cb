"""Finding a library's last change, and undoing it. No picture is ever deleted."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..config import same_name
from ..errors import InputError
from ..media.pictures import pictures_in
from . import history
from .background import Background
from .catalogue import Catalogue, goes_by
from .history import Record
from .taught_object import MARKS, SETTINGS, TaughtObject, stated_name
from .views import move_views

log = logging.getLogger(__name__)


class _Change(NamedTuple):
    number: int
    undo: Callable[[], Path | None]  # returns the folder of the object, if that is then in the library
    is_threshold: bool = False


def undo_last(catalogue: Catalogue, background: Background, name: str | None) -> TaughtObject | None:
    """Undo the last change, or the last one to `name`. Returns its object, if that can then be used."""
    changes = [*_removed_objects(catalogue, name)]
    for taught in catalogue.objects.values():
        if name is None or same_name(name, taught.name):
            changes += _changes_to(catalogue, taught)
    if name is None:
        changes += _recordings(background)
    if not changes:
        subject = catalogue.library if name is None else f"{name!r} in {catalogue.library}"
        raise InputError(f"nothing has been removed from {subject}, and no other change is left to undo")

    last = max(changes, key=lambda change: change.number)
    folder = last.undo()
    for other in changes:  # thresholds that were saved together
        if other is not last and other.number == last.number and other.is_threshold and last.is_threshold:
            other.undo()
    with suppress(InputError):  # it was damaged when it was removed
        return TaughtObject.read(folder) if folder else None
    return None


def _removed_objects(catalogue: Catalogue, name: str | None) -> Iterator[_Change]:
    library, records = catalogue.library, history.records_in(catalogue.library)
    for number, bin_ in history.removals_in(library).items():
        # A link was moved as it was, so it still points from the library's folder.
        stated = stated_name(library / bin_.readlink() if bin_.is_symlink() else bin_)
        place = records.get(number, Record()).folder
        if (stated or place) and (name is None or goes_by(name, stated, place)):
            yield _Change(number, partial(_bring_back_object, catalogue, bin_, stated or place, place))


def _changes_to(catalogue: Catalogue, taught: TaughtObject) -> Iterator[_Change]:
    """Without those that have left no trace, such as a lesson whose pictures were deleted by hand."""
    for number, bin_ in history.removals_in(taught.folder).items():
        if bin_.is_dir() and pictures_in(bin_):
            yield _Change(number, partial(_bring_back_view, taught, bin_))
    pictures = taught.pictures
    for number, record in history.records_in(taught.folder).items():
        added = [picture for picture in pictures if picture.name in record.added]
        earlier = {key: record.replaced[key] for key in SETTINGS if key in record.replaced}
        earlier = {key: value for key, value in earlier.items() if value != getattr(taught, key)}
        if marked := [each for each in taught.marks.pictures if f"{MARKS}/{each.name}" in record.added]:
            yield _Change(number, partial(_take_back_marks, taught, number, marked))
        elif added and added == pictures:
            yield _Change(number, partial(_take_back_object, catalogue, taught))
        elif added or earlier:
            undo = partial(_take_back, catalogue, taught, number, added, earlier, record.folder)
            yield _Change(number, undo, "min_score" in earlier)


def _recordings(background: Background) -> Iterator[_Change]:
    pictures = background.pictures
    for number, record in history.records_in(background.folder).items():
        if added := [picture for picture in pictures if picture.name in record.added]:
            yield _Change(number, partial(_take_back_recording, background, number, added))


def _bring_back_object(catalogue: Catalogue, bin_: Path, name: str, place: str) -> Path:
    if name in catalogue.objects:
        raise InputError(f"{name!r} has been taught again: rename that one first")
    folder = catalogue.move(bin_, name, place)
    history.forget(catalogue.library, int(bin_.name))
    log.info("Brought back %r.", name)
    return folder


def _bring_back_view(taught: TaughtObject, bin_: Path) -> Path:
    picture = pictures_in(bin_)[0]
    if any(each.stem == picture.stem for each in pictures_in(taught.folder)):
        raise InputError(f"{taught.name!r} has another view called {picture.stem}: rename that file first")
    move_views(taught, [picture], taught.folder)
    shutil.rmtree(bin_)
    log.info("Brought back view %s of %r.", picture.stem, taught.name)
    return taught.folder


def _take_back_object(catalogue: Catalogue, taught: TaughtObject) -> None:
    catalogue.note_copies()
    number = history.next_number(catalogue.library)
    bin_ = taught.folder.rename(history.bin_for(catalogue.library, number, undone=True))
    log.info("Undid the teaching of %r. Its pictures are kept in %s", taught.name, bin_)


def _take_back(
    catalogue: Catalogue, taught: TaughtObject, number: int, added: list[Path], earlier: dict, place: str
) -> Path:
    folder = taught.folder
    if "name" in earlier:
        if earlier["name"] in catalogue.objects:
            raise InputError(f"{earlier['name']!r} has been taught again: rename that one first")
        catalogue.note_copies()
    if added:
        move_views(taught, added, bin_ := history.bin_for(folder, number, undone=True))
        log.info("Undid the last lesson of %r. Its pictures are kept in %s", taught.name, bin_)
    for key, value in earlier.items():
        taught.edit(key, value)
        log.info("Set the %s of %r back to %s.", key, taught.name, "none" if value is None else repr(value))
    for later in history.records_in(folder):
        if later >= number:  # those after it had left no trace, and must not seem to have now
            history.forget(folder, later)
    return catalogue.move(folder, earlier["name"], place) if "name" in earlier else folder


def _take_back_marks(taught: TaughtObject, number: int, marked: list[Path]) -> Path:
    move_views(taught.marks, marked, bin_ := history.bin_for(taught.folder, number, undone=True))
    history.forget(taught.folder, number)
    log.info("Undid the last mark of what is not %r. Its picture is kept in %s", taught.name, bin_)
    return taught.folder


def _take_back_recording(background: Background, number: int, added: list[Path]) -> None:
    (bin_ := history.bin_for(background.folder, number, undone=True)).mkdir(exist_ok=True)
    for picture in added:
        picture.rename(bin_ / picture.name)
    history.forget(background.folder, number)
    log.info("Undid the last recording of the background. Its pictures are kept in %s", bin_)
