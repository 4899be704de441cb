"""A library's models in memory, kept in step with its folder."""

import logging
import os
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError, blaming
from ..recognition.model import Model
from ..recognition.warm_up import warm_up
from .library import Library
from .model_cache import load_model
from .taught_object import TaughtObject

log = logging.getLogger(__name__)


@dataclass
class _Entry:
    signature: frozenset
    taught: TaughtObject | None = None
    models: dict[bool, Model] = field(default_factory=dict)  # by whether the camera is grey


class LoadedLibrary:
    """One thread may refresh while another detects: what they share is replaced, never changed."""

    def __init__(self, library: Library) -> None:
        self.folder = library.folder
        self.objects: dict[str, TaughtObject] = {}
        self.problems: dict[Path, str] = {}  #: why some objects' folders could not be loaded
        self.version = 0  #: rises with each change
        self._library = library
        self._entries: dict[Path, _Entry] = {}
        self._by_name: dict[str, _Entry] = {}
        self._grey_in_use = False

    def models(self, grey: bool = False) -> dict[str, Model]:
        """The first call for a grey camera may have to fit them."""
        self._grey_in_use |= grey
        entries = self._by_name
        for entry in entries.values():
            if grey not in entry.models and entry.taught:
                try:
                    entry.models[grey] = load_model(entry.taught, grey)
                except (InputError, OSError):  # changed since the last refresh; the next one sees to it
                    entry.models[grey] = entry.models[False]
        return {name: entry.models[grey] for name, entry in entries.items()}

    def refresh(self) -> None:
        """Load what has changed. An object that cannot be loaded is logged once, and the others go on."""
        signatures = {folder: _signature(folder) for folder in self._library.object_folders()}
        if signatures == {folder: entry.signature for folder, entry in self._entries.items()}:
            return
        problems = {folder: text for folder, text in self.problems.items() if folder in signatures}
        entries: dict[Path, _Entry] = {}
        by_name: dict[str, _Entry] = {}
        for folder, signature in signatures.items():
            entry = self._entries.get(folder)
            if entry is None or entry.signature != signature:
                problems.pop(folder, None)
                try:
                    entry = self._load(folder, signature)
                except InputError as error:
                    entry, problems[folder] = _Entry(signature), str(error)
                    log.warning("Skipping an object: %s", error)
            entries[folder] = entry
            if entry.taught and by_name.setdefault(entry.taught.name, entry) is not entry:
                log.warning("Skipping %s: another folder is also named %r", folder, entry.taught.name)
        self._entries, self._by_name, self.problems = entries, by_name, problems
        self.objects = {name: entry.taught for name, entry in by_name.items() if entry.taught}
        self.version += 1

    def _load(self, folder: Path, signature: frozenset) -> _Entry:
        taught = TaughtObject.read(folder)
        with blaming(repr(taught.name)):
            models = {grey: load_model(taught, grey) for grey in {False, self._grey_in_use}}
        warm_up(models[False])
        return _Entry(signature, taught, models)


def _signature(folder: Path) -> frozenset:
    """Changes when any of the object's files does."""
    try:
        with os.scandir(folder) as files:
            stats = {file.name: file.stat() for file in files if not file.name.startswith(".")}
    except OSError:
        return frozenset()
    return frozenset((name, stat.st_mtime_ns, stat.st_size) for name, stat in stats.items())
