"""Keeps a running detector's library current, without holding up a frame or a service."""

import logging
import threading
import time
from collections.abc import Callable

from ..detector import REFRESH_PERIOD
from ..errors import InputError
from ..library.loaded import LoadedLibrary

RETRY_PERIOD = 2.0  # seconds between attempts after a failure, which may have cost a whole fit
SLOW = 1.0  # seconds after which loading is worth a mention

log = logging.getLogger(__name__)


class LibraryWatcher:
    """Loads the library once it is started, and again after each change while it is `watching`."""

    def __init__(self, library: LoadedLibrary, warm_up: Callable[[], None]) -> None:
        self.watching = False
        self.loaded = False  #: whether the first attempt is over
        self._library, self._warm_up = library, warm_up
        library.fit_on_demand = False  # a fit on a frame's thread would stop all output
        self._failure: str | None = None
        self._busy_since: float | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        """Returns at once. A fit cannot be interrupted, and may be left to end with the process."""
        self._stopping.set()

    @property
    def failure(self) -> str | None:
        """Why changes to the library do not arrive, and what to do."""
        if self._thread.ident is not None and not self._thread.is_alive():
            return "The library is no longer watched, so changes to it are not seen. Restart the detector."
        return self._failure

    @property
    def progress(self) -> str | None:
        """What it is busy with, if that takes long."""
        since, name = self._busy_since, self._library.fitting
        if since is None or (self.loaded and time.monotonic() - since < SLOW):
            return None
        task = f"Fitting {name!r}" if name else "Loading the library"
        outlook = (
            "detection goes on with the models that it has" if self.loaded else "detection starts afterwards"
        )
        return f"{task}, after {time.monotonic() - since:.0f} s of work. Wait for it: {outlook}."

    def _watch(self) -> None:
        self._look()
        self.loaded = True
        while not self._stopping.wait(RETRY_PERIOD if self._failure else REFRESH_PERIOD):
            if self.watching:
                self._look()

    def _look(self) -> None:
        library, version = self._library, self._library.version
        self._busy_since = time.monotonic()
        try:
            library.refresh()
            if not (self.loaded or library.objects):
                self._warm_up()  # or the first object to be taught would cost frames
        except Exception as error:  # nothing in a library may end its reloading
            self._fail(error)
        else:
            self._failure = None
            if library.version != version or not self.loaded:
                log.info("Objects in %s: %s", library.folder, ", ".join(library.objects) or "none yet")
        finally:
            self._busy_since = None

    def _fail(self, error: Exception) -> None:
        expected = isinstance(error, InputError)
        failure = (
            f"Cannot read the library: {error if expected else repr(error)}. "
            f"Mend or undo the last change in {self._library.folder}; it is then loaded by itself."
        )
        if failure != self._failure:
            log.error("%s", failure, exc_info=None if expected else error)
        self._failure = failure
