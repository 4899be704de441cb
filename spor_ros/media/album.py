"""A folder of annotated pictures and videos."""

from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError, blaming
from .clips import Clip, Shot
from .pictures import encode_png


class Album:
    """Each source gets a file of its own, and none of the sources is ever overwritten."""

    def __init__(self, folder: Path, clips: list[Clip]) -> None:
        self._rates = {source: clip.rate for clip in clips for source in clip.sources}
        with blaming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        if any(map(folder.samefile, {source.parent for source in self._rates if source.is_file()})):
            raise InputError(f"--draw {folder} holds the sources themselves: choose another folder")
        clash = len({source.stem for source in self._rates}) < len(self._rates)
        self._files = {
            source: folder / f"{f'{number:05}-' * clash}{source.stem or 'bag'}.{'mp4' if rate else 'png'}"
            for number, (source, rate) in enumerate(self._rates.items())
        }
        self._video: cv2.VideoWriter | None = None
        self._size = 0, 0

    def add(self, shot: Shot, drawing: np.ndarray) -> None:
        file, rate = self._files[shot.source], self._rates[shot.source]
        with blaming(file):
            if not rate:
                file.write_bytes(encode_png(drawing))
                return
            if not self._video:
                self._size = drawing.shape[1], drawing.shape[0]
                self._video = cv2.VideoWriter(
                    str(file.absolute()), cv2.VideoWriter.fourcc(*"mp4v"), rate, self._size
                )
            if not self._video.isOpened():
                raise InputError("the video cannot be written")
            self._video.write(cv2.resize(drawing, self._size))

    def end_clip(self) -> None:
        if self._video:
            self._video.release()
            self._video = None
