"""A frame of any source, and a run of them."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.camera import Depth, Pinhole
from ..errors import InputError
from ..space.transforms import TransformTree
from .pictures import read_picture

log = logging.getLogger(__name__)

Geometry = tuple[Pinhole | None, Depth | None]


class Stamp(NamedTuple):
    """Times are in nanoseconds."""

    taken: int
    recorded: int
    frame_id: str = ""


class Shot(NamedTuple):
    source: Path
    number: int | None  # from 0, within a video or a bag
    seconds: float
    decode: Callable[[], np.ndarray]  # apart from the iteration, which one bad frame must not end
    original: Stamp | None = None
    #: The camera and aligned depth for the decoded picture, as far as they are there and sound.
    geometry: Callable[[np.ndarray], Geometry] = lambda _: (None, None)
    mask: Path | None = None  # a picture's own
    transforms: TransformTree | None = None  # a bag's TF, as far as it has been read

    @property
    def stamp(self) -> Stamp:
        return self.original or Stamp(round(self.seconds * 1e9), round(self.seconds * 1e9))

    def decode_or_report(self) -> np.ndarray | None:
        """For runs that go on past a bad frame."""
        try:
            return self.decode()
        except InputError as error:
            log.error("Error: %s", error)
            return None

    def read_mask(self) -> np.ndarray | None:
        return read_picture(self.mask) if self.mask else None

    def __str__(self) -> str:
        return f"{self.source}" if self.number is None else f"{self.source}, frame {self.number}"


class Damage:
    """What has cost a recording frames. Each fault is logged as it is met."""

    def __init__(self) -> None:
        self.found = False

    def report(self, fault: str) -> None:
        log.error("Error: %s", fault)
        self.found = True


class Clip(NamedTuple):
    sources: list[Path]
    length: int  # 0 if unknown
    rate: float | None  # None for pictures
    shots: Iterable[Shot]
    damage: Damage
    live: bool = False
