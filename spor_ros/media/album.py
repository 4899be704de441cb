"""A folder of annotated pictures and videos."""

import os
from pathlib import Path

import numpy as np

from ..errors import InputError, blaming
from .outputs import PNG, check_replaceable, save_png
from .shots import Clip, Shot
from .videos import MP4, VideoWriter


class Album:
    """Each source gets a file of its own, which may replace an earlier drawing and nothing else."""

    def __init__(self, folder: Path, clips: list[Clip]) -> None:
        self._rates = {source: clip.rate for clip in clips for source in clip.sources}
        with blaming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        clash = len({source.stem for source in self._rates}) < len(self._rates)
        self._files = {
            source: folder / f"{f'{number:05}-' * clash}{source.stem or 'bag'}.{'mp4' if rate else 'png'}"
            for number, (source, rate) in enumerate(self._rates.items())
        }
        self._video: VideoWriter | None = None

        inputs = set(map(os.path.realpath, self._rates))
        for source, file in self._files.items():
            if os.path.realpath(file) in inputs or (source.is_file() and folder.samefile(source.parent)):
                raise InputError(f"--draw {folder} holds the sources themselves: choose another folder")
            check_replaceable(file, MP4 if self._rates[source] else PNG)

    def add(self, shot: Shot, drawing: np.ndarray) -> None:
        file, rate = self._files[shot.source], self._rates[shot.source]
        if rate:
            self._video = self._video or VideoWriter(file, rate, (drawing.shape[1], drawing.shape[0]))
            self._video.write(drawing)
        else:
            save_png(file, drawing)

    def end_clip(self) -> None:
        video, self._video = self._video, None
        if video:
            video.close()
