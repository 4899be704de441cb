"""A frame, and all that is known of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..config import DEFAULT_MIN_SIZE, NORMAL
from .camera import Depth, Pinhole
from .images import is_grey, shrunk_to

SMALLEST_OBJECT = 16  # its longer side, in pixels of the small picture
SMALLEST_SIDE = 4  # of the small picture; a sliver of a frame is stretched to this

Work = TypeVar("Work")


@dataclass(frozen=True, eq=False)
class Observation:
    bgr: np.ndarray
    seconds: float = 0.0
    camera: Pinhole | None = None
    depth: Depth | None = None
    min_size: float = DEFAULT_MIN_SIZE  #: the longer side of the smallest object to find, at 640x480
    up: np.ndarray | None = None  #: the unit vector against gravity, in the camera's optical frame
    effort: str = NORMAL  #: how hard to search it
    searches: dict[str, Any] = field(default_factory=dict)  #: what each object's search left for `explain`
    _done: dict[Callable, Any] = field(default_factory=dict, init=False)

    @property
    def size(self) -> tuple[int, int]:
        return self.bgr.shape[1], self.bgr.shape[0]

    @cached_property
    def small(self) -> np.ndarray:
        """The picture at the least resolution that still shows an object of `min_size`."""
        return shrunk_to(self.bgr, 640 * 480 * (SMALLEST_OBJECT / self.min_size) ** 2, SMALLEST_SIDE)

    @cached_property
    def grey(self) -> bool:
        return is_grey(self.small)

    def once(self, work: Callable[["Observation"], Work]) -> Work:
        """The result of work that several stages share, done for the first that asks."""
        if work not in self._done:
            self._done[work] = work(self)
        return self._done[work]
