"""A library's models in memory, kept in step with its folder."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError, blaming
from ..recognisers import DEFAULT, RIGID, part_of, recogniser_for
from ..rigid.warm_up import warm_up
from .files import signature
from .library import Library
from .model_cache import load_model
from .taught_object import TaughtObject

log = logging.getLogger(__name__)


@dataclass
class _Entry:
    signature: tuple
    taught: TaughtObject | None = None
    recogniser: str = DEFAULT
    models: dict[bool, Any] = field(default_factory=dict)  # by whether the camera is grey


class LoadedLibrary:
    """One thread may refresh while another detects: what they share is replaced, never changed."""

    def __init__(self, library: Library, method: str = DEFAULT) -> None:
        self.method = recogniser_for(RIGID, method)
        self.folder = library.folder
        self.objects: dict[str, TaughtObject] = {}
        self.problems: dict[Path, str] = {}  #: why some objects' folders could not be loaded
        self.version = 0  #: rises with each change
        self._library = library
        self._entries: dict[Path, _Entry] = {}
        self._by_name: dict[str, _Entry] = {}
        self._grey_in_use = False

    def models(self, grey: bool = False, recogniser: str = DEFAULT) -> dict[str, Any]:
        """Of the objects that `recogniser` finds. The first call for a grey camera may have to fit them."""
        self._grey_in_use |= grey
        entries = {name: entry for name, entry in self._by_name.items() if entry.recogniser == recogniser}
        for entry in entries.values():
            if grey not in entry.models and entry.taught:
                try:
                    entry.models[grey] = load_model(entry.taught, recogniser, grey, self._library.background)
                except (InputError, OSError):  # changed since the last refresh; the next one sees to it
                    entry.models[grey] = entry.models[False]
        return {name: entry.models[grey] for name, entry in entries.items()}

    def refresh(self) -> None:
        """Load what has changed. An object that cannot be loaded is logged once, and the others go on."""
        background = self._library.background.signature()
        signatures = {folder: (signature(folder), background) for folder in self._library.object_folders()}
        if signatures == {folder: entry.signature for folder, entry in self._entries.items()}:
            return
        problems = {folder: text for folder, text in self.problems.items() if folder in signatures}
        entries: dict[Path, _Entry] = {}
        by_name: dict[str, _Entry] = {}
        for folder, latest in signatures.items():
            entry = self._entries.get(folder)
            if entry is None or entry.signature != latest:
                problems.pop(folder, None)
                try:
                    entry = self._load(folder, latest)
                except InputError as error:
                    entry, problems[folder] = _Entry(latest), str(error)
                    log.warning("Skipping an object: %s", error)
            entries[folder] = entry
            if entry.taught and by_name.setdefault(entry.taught.name, entry) is not entry:
                log.warning("Skipping %s: another folder is also named %r", folder, entry.taught.name)
        self._entries, self._by_name, self.problems = entries, by_name, problems
        self.objects = {name: entry.taught for name, entry in by_name.items() if entry.taught}
        self.version += 1

    def _load(self, folder: Path, latest: tuple) -> _Entry:
        taught, background = TaughtObject.read(folder), self._library.background
        recogniser = recogniser_for(taught.kind, self.method)
        with blaming(repr(taught.name)):
            models = {
                grey: load_model(taught, recogniser, grey, background) for grey in {False, self._grey_in_use}
            }
        if recogniser == DEFAULT:
            warm_up(models[False])
        else:
            part_of(recogniser, "recogniser").warm_up()
        return _Entry(latest, taught, recogniser, models)
