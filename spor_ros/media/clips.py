"""Pictures, videos, rosbags and webcams, as runs of frames that are read one at a time."""

import itertools
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import cv2

from ..errors import InputError, blaming
from . import videos
from .folders import find_pictures, is_bag
from .pictures import read_picture
from .shots import Clip, Damage, Shot
from .videos import USUAL_RATE, Video

SETTLING_FRAMES = 20  # while a webcam finds its exposure


def open_clips(sources: Iterable[Path], topic: str | None = None, with_depth: bool = True) -> list[Clip]:
    """A clip for each recording, and one for each run of pictures. Unusable sources are refused now."""
    clips = []
    for kind, group in itertools.groupby(sources, _kind_of):
        if kind == "bag":
            clips += [_open_bag(path, topic, with_depth) for path in group]
        elif kind == "pictures":
            clips.append(_open_pictures(group))
        else:
            clips += map(_open_video if kind == "video" else _open_webcam, group)
    return clips


def shots_from(clip: Clip, first: int) -> Iterator[Shot]:
    """From the frame with that number on."""
    shots = itertools.islice(clip.shots, first, None)
    if (shot := next(shots, None)) is None:
        raise InputError(f"{clip.sources[0]}: there is no frame {first}")
    return itertools.chain([shot], shots)


def one_shot(source: Path, number: int, topic: str | None = None) -> Shot:
    """A picture, or the frame with that number, without depth."""
    (clip,) = open_clips([source], topic, with_depth=False)
    return next(shots_from(clip, number))


def _kind_of(path: Path) -> str:
    if str(path).startswith(("/dev/video", "/dev/v4l/")):
        return "webcam"
    if path.suffix.lower() in videos.SUFFIXES and not path.is_dir():
        return "video"
    with blaming(path):
        return "bag" if is_bag(path) else "pictures"


def _open_pictures(sources: Iterable[Path]) -> Clip:
    shots = [
        Shot(file, None, number / USUAL_RATE, partial(read_picture, file), mask=mask)
        for number, (file, mask) in enumerate(find_pictures(sources))
    ]
    return Clip([shot.source for shot in shots], len(shots), None, shots, Damage())


def _open_video(path: Path) -> Clip:
    video, damage = Video(path), Damage()
    frames = enumerate(video.frames(damage.report))
    shots = (Shot(path, number, seconds, frame.view) for number, (seconds, frame) in frames)
    return Clip([path], video.length, video.rate, shots, damage)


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

    return Clip([path], 0, camera.get(cv2.CAP_PROP_FPS) or USUAL_RATE, shots(), Damage(), live=True)


def _open_bag(path: Path, topic: str | None, with_depth: bool) -> Clip:
    from .bags import CameraBag  # its libraries are slow to import

    bag, damage = CameraBag(path, topic, with_depth), Damage()
    return Clip([path], bag.length, bag.rate, bag.shots(damage.report), damage)
