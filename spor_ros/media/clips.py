"""Pictures, videos and rosbags, as runs of frames that are read one at a time."""

import itertools
import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..errors import InputError, blaming
from ..recognition.images import check_size
from .image_messages import decode_colour
from .pictures import find_pictures, read_picture

USUAL_RATE = 30.0  # frames a second, where a source does not say
VIDEO_SUFFIXES = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".webm"}
BAG_SUFFIXES = {".bag", ".db3", ".mcap"}
IMAGE_TYPES = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"

log = logging.getLogger(__name__)


class Shot(NamedTuple):
    source: Path
    number: int | None  # from 0, within a video or a bag
    seconds: float
    decode: Callable[[], np.ndarray]  # apart from the iteration, which one bad frame must not end


class Clip(NamedTuple):
    sources: list[Path]
    length: int
    rate: float | None  # None for pictures
    shots: Iterable[Shot]


def open_clips(sources: Iterable[Path], topic: str | None = None) -> list[Clip]:
    """A clip for each video and bag, and one for each run of pictures. Unusable sources are refused now."""
    clips = []
    for is_recording, group in itertools.groupby(sources, lambda path: _is_bag(path) or _is_video(path)):
        if is_recording:
            clips += [_open_bag(path, topic) if _is_bag(path) else _open_video(path) for path in group]
        else:
            files = find_pictures(group)
            shots = [
                Shot(file, None, n / USUAL_RATE, partial(read_picture, file)) for n, file in enumerate(files)
            ]
            clips.append(Clip(files, len(files), None, shots))
    return clips


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


def _is_bag(path: Path) -> bool:
    return (path / "metadata.yaml").exists() if path.is_dir() else path.suffix in BAG_SUFFIXES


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


def _open_bag(path: Path, topic: str | None) -> Clip:
    try:
        from rosbags.highlevel import AnyReader
        from rosbags.typesys import Stores, get_typestore
    except ImportError as error:
        raise InputError(f"{path}: reading bags needs `pip install rosbags`") from error
    open_reader = partial(AnyReader, [path], default_typestore=get_typestore(Stores.ROS2_HUMBLE))

    # A damaged bag raises whatever its storage or its compression does.
    with blaming(path, Exception), open_reader() as reader:
        counts = {name: each.msgcount for name, each in reader.topics.items() if each.msgtype in IMAGE_TYPES}
        chosen = _choose_topic([name for name, count in counts.items() if count], topic)
        rate = float(np.clip((counts[chosen] - 1) * 1e9 / max(reader.duration, 1), 1, 120))

    def decode(message: Any, number: int) -> np.ndarray:
        with blaming(f"{path}, frame {number}"):
            return decode_colour(message)

    def shots() -> Iterator[Shot]:
        with blaming(path, Exception), open_reader() as reader:
            for number, (connection, recorded, raw) in enumerate(
                reader.messages(reader.topics[chosen].connections)
            ):
                message: Any = reader.deserialize(raw, connection.msgtype)
                seconds = message.header.stamp.sec + message.header.stamp.nanosec / 1e9
                yield Shot(path, number, seconds or recorded / 1e9, partial(decode, message, number))

    return Clip([path], counts[chosen], rate, shots())


def _choose_topic(topics: list[str], wanted: str | None) -> str:
    """Unless told: the one camera, raw if it is there in both forms, and not depth or our own drawings."""
    if wanted:
        topic = "/" + wanted.lstrip("/")
        fitting = [each for each in topics if "/" + each.lstrip("/") in (topic, f"{topic}/compressed")]
    else:
        fitting = [
            each
            for each in topics
            if "depth" not in each.lower()
            and not each.removesuffix("/compressed").endswith(("/debug_image", "/mask"))
        ]
    if len({each.removesuffix("/compressed") for each in fitting}) == 1:
        return min(fitting, key=len)
    raise InputError(f"choose a --topic from {', '.join(sorted(topics))}" if topics else "it has no images")
