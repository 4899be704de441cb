"""Pictures, videos, rosbags and webcams, as runs of frames that are read one at a time."""

import itertools
import logging
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..core.images import check_size
from ..errors import InputError, blaming
from .bags import CameraBag, Stamp, is_bag
from .image_messages import decode_colour
from .pictures import find_pictures, read_picture

USUAL_RATE = 30.0  # frames a second, where a source does not say
VIDEO_SUFFIXES = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".webm"}
SETTLING_FRAMES = 20  # while a webcam finds its exposure

log = logging.getLogger(__name__)


class Shot(NamedTuple):
    source: Path
    number: int | None  # from 0, within a video or a bag
    seconds: float
    decode: Callable[[], np.ndarray]  # apart from the iteration, which one bad frame must not end
    original: Stamp | None = None

    @property
    def stamp(self) -> Stamp:
        return self.original or Stamp(round(self.seconds * 1e9), round(self.seconds * 1e9))

    def __str__(self) -> str:
        return f"{self.source}" if self.number is None else f"{self.source}, frame {self.number}"


class Clip(NamedTuple):
    sources: list[Path]
    length: int  # 0 if unknown
    rate: float | None  # None for pictures
    shots: Iterable[Shot]
    live: bool = False


def open_clips(sources: Iterable[Path], topic: str | None = None) -> list[Clip]:
    """A clip for each recording, and one for each run of pictures. Unusable sources are refused now."""
    clips = []
    for kind, group in itertools.groupby(sources, _kind_of):
        if kind == "bag":
            clips += [_open_bag(path, topic) for path in group]
        elif kind != "pictures":
            clips += map(_open_video if kind == "video" else _open_webcam, group)
        else:
            files = find_pictures(group)
            shots = [
                Shot(file, None, n / USUAL_RATE, partial(read_picture, file)) for n, file in enumerate(files)
            ]
            clips.append(Clip(files, len(files), None, shots))
    return clips


def shots_from(clip: Clip, first: int) -> Iterator[Shot]:
    """From the frame with that number on."""
    shots = itertools.islice(clip.shots, first, None)
    if (shot := next(shots, None)) is None:
        raise InputError(f"{clip.sources[0]}: there is no frame {first}")
    return itertools.chain([shot], shots)


def _kind_of(path: Path) -> str:
    if str(path).startswith(("/dev/video", "/dev/v4l/")):
        return "webcam"
    if path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir():
        return "video"
    with blaming(path):
        return "bag" if is_bag(path) else "pictures"


def _open_video(path: Path) -> Clip:
    def capture() -> cv2.VideoCapture:
        return cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)  # a relative name could pass for a URL

    with blaming(path):
        path.stat()
        if not (probe := capture()).isOpened():
            raise InputError("not a video that can be read")
        check_size(int(probe.get(cv2.CAP_PROP_FRAME_WIDTH)), int(probe.get(cv2.CAP_PROP_FRAME_HEIGHT)))
    count, rate = max(int(probe.get(cv2.CAP_PROP_FRAME_COUNT)), 0), probe.get(cv2.CAP_PROP_FPS) or USUAL_RATE

    def shots() -> Iterator[Shot]:
        video, number = capture(), 0
        while (frame := video.read()[1]) is not None:
            yield Shot(path, number, number / rate, frame.view)
            number += 1
        if number < 0.9 * count:  # some containers only estimate the count
            log.warning("%s: only %d of its %d frames could be read", path, number, count)

    return Clip([path], count, rate, shots())


def _open_webcam(path: Path) -> Clip:
    with blaming(path):
        path.open("rb").close()  # OpenCV would not say that it is missing or forbidden
        if not (camera := cv2.VideoCapture(str(path.resolve()), cv2.CAP_V4L2)).isOpened():
            raise InputError("not a camera, or one that another program is using")
    camera.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # a slow reader gets the newest frame

    def shots() -> Iterator[Shot]:
        for _ in range(SETTLING_FRAMES):
            camera.grab()
        start, number = time.monotonic(), 0
        while (frame := camera.read()[1]) is not None:
            yield Shot(path, number, time.monotonic() - start, frame.view)
            number += 1

    return Clip([path], 0, camera.get(cv2.CAP_PROP_FPS) or USUAL_RATE, shots(), live=True)


def _open_bag(path: Path, topic: str | None) -> Clip:
    bag = CameraBag(path, topic)

    def decode(message: Any, number: int) -> np.ndarray:
        with blaming(f"{path}, frame {number}"):
            return decode_colour(message)

    shots = (
        Shot(path, number, (stamp.taken or stamp.recorded) / 10**9, partial(decode, message, number), stamp)
        for number, (message, stamp) in enumerate(bag.messages())
    )
    return Clip([path], bag.length, float(np.clip((bag.length - 1) / max(bag.seconds, 1e-9), 1, 120)), shots)
