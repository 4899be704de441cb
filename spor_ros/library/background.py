"""Pictures of the robot's surroundings without the objects."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from ..core.images import as_bgr, shrunk_to
from ..errors import InputError, blaming
from ..media.pictures import pictures_in, read_picture
from . import history
from .files import locked, next_numbers, signature, write_all

FOLDER = "_background"  # no object's name gives this folder
MAX_PICTURES = 500
PIXELS = 640 * 480  # at most, as stored

log = logging.getLogger(__name__)


class Background:
    def __init__(self, library: Path) -> None:
        self.folder = library / FOLDER

    @property
    def pictures(self) -> list[Path]:
        return [*filter(Path.is_file, pictures_in(self.folder))] if self.folder.is_dir() else []

    def signature(self) -> frozenset:
        return signature(self.folder)

    def read(self) -> Iterator[np.ndarray]:
        for picture in self.pictures:
            try:
                yield as_bgr(read_picture(picture))
            except InputError as error:
                log.warning("Skipping a background picture: %s", error)

    def add(self, images: Iterable[np.ndarray]) -> list[Path]:
        """Store those that are new, and return their files."""
        new = dict.fromkeys(map(_encode, images))
        with blaming(self.folder), locked(self.folder.parent, create=True):
            self.folder.mkdir(exist_ok=True)
            pictures = self.pictures
            for picture in pictures:
                new.pop(picture.read_bytes(), None)
            if len(pictures) + len(new) > MAX_PICTURES:
                raise InputError(f"it would pass the limit of {MAX_PICTURES} pictures: delete some")
            numbers = next_numbers(self.folder.iterdir())
            if files := {self.folder / f"{number:03}.jpg": data for number, data in zip(numbers, new)}:
                record = history.Record(added=[file.name for file in files])
                with history.recording(self.folder, history.next_number(self.folder.parent), record):
                    write_all(files)
        return list(files)


def _encode(image: np.ndarray) -> bytes:
    bgr = shrunk_to(as_bgr(image), PIXELS)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
