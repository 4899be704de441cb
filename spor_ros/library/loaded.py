"""A library's models in memory, kept in step with its folder."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

from ..config import AUTO, VERIFIERS
from ..core.recogniser import Fitted
from ..errors import InputError, blaming
from ..recognisers import DEFAULT, METHODS, check_choice, recogniser_for
from ..space import sizing
from ..verifier.loading import network_if_usable
from ..verifier.store import MODEL
from .files import signature
from .library import Library
from .model_cache import load_model
from .taught_object import MARKS, TaughtObject
from .tidying import tidy_user_cache
from .views import sizes_of

log = logging.getLogger(__name__)


@dataclass
class _Entry:
    signature: tuple
    taught: TaughtObject | None = None
    fitted: dict[bool, Fitted] = field(default_factory=dict)  # by whether the camera is grey
    fault: InputError | None = None


class LoadedLibrary:
    """One thread may refresh while another detects: what they share is replaced, never changed."""

    def __init__(self, library: Library, method: str = DEFAULT, verifier: str = AUTO) -> None:
        self.method = check_choice("method", method, METHODS)
        wanted = check_choice("verifier", verifier, VERIFIERS) == AUTO
        self._network = network_if_usable() if wanted else None
        self.verifier = MODEL if self._network else None  #: the name of the one in use
        self.folder = library.folder
        self.objects: dict[str, TaughtObject] = {}
        self.problems: dict[Path, str] = {}  #: why some objects' folders could not be loaded
        self.version = 0  #: rises with each change
        self.fitting: str | None = None  #: the object whose model is being loaded or fitted now
        self.fit_on_demand = True  #: if not, a grey camera gets the colour models until the next `refresh`
        self._library = library
        self._entries: dict[Path, _Entry] = {}
        self._by_name: dict[str, _Entry] = {}
        self._grey_in_use = False
        tidy_user_cache()

    def fitted(self, grey: bool = False) -> dict[str, Fitted]:
        """Each object's model. The first call for a grey camera may have to fit them."""
        self._grey_in_use |= grey
        if grey and self.fit_on_demand:
            self._add_grey_models()
        return {name: entry.fitted.get(grey, entry.fitted[False]) for name, entry in self._by_name.items()}

    def refresh(self) -> None:
        """Load what has changed. An object that cannot be loaded is logged once, and the others go on."""
        background = self._library.background.signature()
        signatures = {
            folder: (signature(folder), signature(folder / MARKS), background)
            for folder in self._library.object_folders()
        }
        if signatures != {folder: entry.signature for folder, entry in self._entries.items()}:
            self._reload(signatures)
        if self._grey_in_use:
            self._add_grey_models()

    def _reload(self, signatures: dict[Path, tuple]) -> None:
        catalogue = self._library.catalogue()
        in_use = {taught.folder: taught for taught in catalogue.objects.values()}
        faults, entries = catalogue.faults, {}
        for folder, latest in signatures.items():
            entry, taught = self._entries.get(folder), in_use.get(folder)
            if entry is None or (entry.signature, entry.taught) != (latest, taught):
                entry = _Entry(latest, taught, fault=faults.get(folder))
                if taught:
                    self._fit(entry, taught)
                if entry.fault:
                    log.warning("Skipping an object: %s", entry.fault)
            entries[folder] = entry
        by_name = {entry.taught.name: entry for entry in entries.values() if entry.taught and entry.fitted}
        self._entries, self._by_name = entries, by_name
        self.problems = {
            folder: str(entry.fault)
            for folder, entry in entries.items()
            if entry.fault and folder not in catalogue.copies
        }
        self.objects = {name: catalogue.objects[name] for name in by_name}
        self.version += 1

    def _fit(self, entry: _Entry, taught: TaughtObject) -> None:
        try:
            with blaming(repr(taught.name)):
                for warning in taught.stray_warnings():
                    log.warning("%s", warning)
            entry.fitted = {grey: self._load(taught, grey) for grey in {False, self._grey_in_use}}
        except InputError as fault:
            entry.fault = fault

    def _add_grey_models(self) -> None:
        for entry in self._by_name.values():
            if entry.taught and True not in entry.fitted:
                try:
                    entry.fitted[True] = self._load(entry.taught, grey=True)
                except InputError:  # changed since the last refresh; the next one sees to it
                    entry.fitted[True] = entry.fitted[False]

    def _load(self, taught: TaughtObject, grey: bool) -> Fitted:
        recogniser, self.fitting = recogniser_for(taught.kind, self.method), taught.name
        try:
            with blaming(repr(taught.name)):
                fitted = load_model(taught, recogniser, grey, self._library.background, self._network)
                if sizes := sizes_of(taught):
                    fitted = fitted._replace(model=recogniser.with_sizes(fitted.model, sizes), sizes=sizes)
                    sizing.warm_up()
            recogniser.warm_up(fitted.model)
            return fitted
        finally:
            self.fitting = None
