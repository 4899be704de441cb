"""Which of a library's folders holds which object, and which are damaged or only copies."""

import itertools
import json
import os
from contextlib import suppress
from pathlib import Path

from ..config import same_name, spellings_of
from ..errors import InputError, blaming
from .files import write_atomically
from .taught_object import DESCRIPTION, TaughtObject, slug, stated_name

#: Lists the copies of objects that were removed or renamed, so that no copy takes its original's place.
COPIES = ".copies.json"


def object_folders(library: Path) -> list[Path]:
    """Links whose targets are missing are among them, so that they get named."""
    if not library.exists():
        return []
    with blaming(library):
        visible = sorted(each for each in library.iterdir() if not each.name.startswith("."))
    return [each for each in visible if os.path.lexists(each / DESCRIPTION) or not os.path.exists(each)]


class Catalogue:
    """The library as it is at this moment."""

    def __init__(self, library: Path) -> None:
        self.library = library
        self.objects: dict[str, TaughtObject] = {}
        self.damaged: dict[Path, InputError] = {}
        self.copies: dict[Path, str] = {}  #: the name that each bears

        readable = []
        for folder in object_folders(library):
            try:
                readable.append(TaughtObject.read(folder))
            except InputError as fault:
                self.damaged[folder] = fault
        self._noted_copies = _read_copies(library)
        for taught in sorted(readable, key=_originals_first):
            if self._is_copy(taught):
                self.copies[taught.folder] = taught.name
            else:
                self.objects[taught.name] = taught

    @property
    def faults(self) -> dict[Path, InputError]:
        """Why each folder that is not in use is not."""
        advice = "To use it, give it another `name`, or move it to"
        return self.damaged | {
            folder: InputError(f"{folder} is a copy of {name!r}. {advice} {self.library / slug(name)}")
            for folder, name in self.copies.items()
        }

    def faults_about(self, name: str) -> list[InputError]:
        """Of the copies of one object."""
        return [fault for folder, fault in self.faults.items() if self.copies.get(folder) == name]

    def get(self, name: str) -> TaughtObject | None:
        spellings = sorted(spellings_of(name, self.objects))
        if len(spellings) > 1:
            raise InputError(
                f"{name!r} may mean {' or '.join(map(repr, spellings))}: spell it as one of them"
            )
        return self.objects[spellings[0]] if spellings else None

    def require(self, name: str) -> TaughtObject:
        if taught := self.get(name):
            return taught
        others = ", ".join(sorted(self.objects)) or "none"
        unread = "".join(f"; and cannot read {fault}" for fault in self.damaged.values())
        raise InputError(f"{name!r} is not taught in {self.library}: it has {others}{unread}")

    def damaged_folder(self, name: str) -> Path | None:
        """The folder of the object with this name, if that cannot be read."""
        return next((each for each in self.damaged if goes_by(name, stated_name(each), each.name)), None)

    def move(self, folder: Path, name: str, wanted: str = "") -> Path:
        """Give an object's folder the `wanted` name if that is free, or else one after the object's."""
        numbered = (f"{slug(name)}-{number}" for number in itertools.count(2))
        places = (
            self.library / each for each in itertools.chain([wanted or slug(name), slug(name)], numbered)
        )
        return folder.rename(next(each for each in places if each == folder or self._is_free(each, name)))

    def note_copies(self) -> None:
        """Call this before an object leaves or changes its name."""
        copies = {folder.name: name for folder, name in self.copies.items()}
        if copies != self._noted_copies:
            write_atomically(self.library / COPIES, json.dumps(copies).encode())

    def _is_free(self, folder: Path, name: str) -> bool:
        would_pass_for_copy = folder.name != slug(name) and self._noted_copies.get(folder.name) == name
        return not (os.path.lexists(folder) or would_pass_for_copy)

    def _is_copy(self, taught: TaughtObject) -> bool:
        own_folder = self.library / slug(taught.name)
        return taught.folder != own_folder and (
            taught.name in self.objects
            or (own_folder in self.damaged and stated_name(own_folder) in (None, taught.name))
            or self._noted_copies.get(taught.folder.name) == taught.name
        )


def goes_by(name: str, stated: str | None, folder_name: str) -> bool:
    """Whether a user means this object by `name`. If it is too damaged to state one, its folder counts."""
    return same_name(name, stated) if stated else folder_name in (name, slug(name))


def _originals_first(taught: TaughtObject) -> tuple[bool, int]:
    """A copy's name is usually longer, as in `backup-mug` and `mug (copy)`."""
    return taught.folder.name != slug(taught.name), len(taught.folder.name)


def _read_copies(library: Path) -> dict[str, str]:
    with suppress(OSError, TypeError, ValueError):
        return dict(json.loads((library / COPIES).read_bytes()))
    return {}
