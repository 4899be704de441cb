"""Reading on past a bad frame."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from ..errors import InputError
from ..media.clips import Clip, Shot
from .options import with_progress

log = logging.getLogger(__name__)


@contextmanager
def reading() -> Iterator[Callable[[Clip], Iterator[tuple[Shot, np.ndarray]]]]:
    """Gives `frames_of(clip)`. It reports a frame that cannot be read, and the block then exits with 1."""
    failed = False

    def frames_of(clip: Clip) -> Iterator[tuple[Shot, np.ndarray]]:
        nonlocal failed
        for shot in with_progress(clip.shots, clip.length):
            try:
                yield shot, shot.decode()
            except InputError as error:
                log.error("Error: %s", error)
                failed = True

    yield frames_of
    if failed:
        raise SystemExit(1)
