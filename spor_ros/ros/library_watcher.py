"""Keeps a running detector's library current, without holding up a frame."""

import logging
import threading
from collections.abc import Callable

from ..detector import REFRESH_PERIOD
from ..errors import InputError
from ..library.loaded import LoadedLibrary
from .logs import Problems

log = logging.getLogger(__name__)


class LibraryWatcher:
    def __init__(self, library: LoadedLibrary, problems: Problems, on_change: Callable[[], None]) -> None:
        self._library, self._problems, self._on_change = library, problems, on_change
        self._version: int | None = None
        self._stopping = threading.Event()
        self.look()

    def look(self) -> None:
        try:
            self._library.refresh()
        except InputError as error:
            self._problems.report("library", f"Cannot read the library: {error}.")
        if self._version != self._library.version:
            self._version = self._library.version
            self._on_change()
            log.info(
                "Objects in %s: %s", self._library.folder, ", ".join(self._library.objects) or "none yet"
            )

    def start(self) -> None:
        self._stopping.clear()
        self._thread = threading.Thread(target=self._watch)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _watch(self) -> None:
        self.look()
        while not self._stopping.wait(REFRESH_PERIOD):
            self.look()
