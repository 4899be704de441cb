"""Rosbags without ROS: a camera's messages in, and detections out."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..core.detection import Detection
from ..errors import InputError, blaming
from .detection_messages import detection_2d, hypothesis

SUFFIXES = {".bag", ".db3", ".mcap"}
IMAGE_TYPES = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
DETECTIONS_TOPIC = "/spor/detections"
#: The fields of vision_msgs 4, which rosbags does not know.
VISION_MSGS = {
    "Point2D": "float64 x\nfloat64 y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "Detection2D": (
        "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox\nstring id"
    ),
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
}


class Stamp(NamedTuple):
    """Times are in nanoseconds."""

    taken: int
    recorded: int
    frame_id: str = ""


def is_bag(path: Path) -> bool:
    return (path / "metadata.yaml").exists() if path.is_dir() else path.suffix.lower() in SUFFIXES


class CameraBag:
    """One image topic of a bag: `topic`, or else the only camera's."""

    def __init__(self, path: Path, topic: str | None = None) -> None:
        self._path = path
        with self._reader() as reader:
            counts = {name: it.msgcount for name, it in reader.topics.items() if it.msgtype in IMAGE_TYPES}
            self.topic = _choose_topic([name for name, count in counts.items() if count], topic)
            self.topics = list(reader.topics)
            self.length, self.seconds = counts[self.topic], reader.duration / 1e9

    def messages(self) -> Iterator[tuple[Any, Stamp]]:
        with self._reader() as reader:
            for connection, recorded, raw in reader.messages(reader.topics[self.topic].connections):
                message = reader.deserialize(raw, connection.msgtype)
                taken = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
                yield message, Stamp(taken, recorded, message.header.frame_id)

    @contextmanager
    def _reader(self) -> Iterator[Any]:
        # A damaged bag raises whatever its storage or its compression does.
        with blaming(self._path, Exception):
            store = _typestore()
            from rosbags.highlevel import AnyReader

            if self._path.is_file() and self._path.suffix not in SUFFIXES:
                raise InputError(f"its name must end in {self._path.suffix.lower()}, in lower case")
            with AnyReader([self._path], default_typestore=store) as reader:
                yield reader


@contextmanager
def detections_bag(path: Path) -> Iterator[Callable[[Stamp, list[Detection]], None]]:
    """Gives `write(stamp, detections)`. The bag is sqlite3, which every ROS 2 plays."""
    with blaming(path):
        if os.path.lexists(path):
            raise InputError("it exists, and a bag is never overwritten")
        if path.suffix in SUFFIXES:
            raise InputError(f"a ROS 2 bag is a folder: name it without {path.suffix}")
        store = _typestore()
    from rosbags.rosbag2 import Writer
    from rosbags.typesys import get_types_from_msg

    for name, fields in VISION_MSGS.items():
        store.register(get_types_from_msg(fields, f"vision_msgs/msg/{name}"))
    # Ours come last, and win: geometry_msgs has a Pose2D too.
    types = SimpleNamespace(**{name.rpartition("/")[2]: kind for name, kind in store.types.items()})

    def write(stamp: Stamp, found: list[Detection]) -> None:
        header = types.Header(types.Time(*divmod(stamp.taken, 10**9)), stamp.frame_id)
        array = types.Detection2DArray(
            header, [detection_2d(types, header, each, hypothesis(types, each)) for each in found]
        )
        with blaming(path, Exception):
            writer.write(connection, stamp.recorded, store.serialize_cdr(array, connection.msgtype))

    writer = Writer(path, version=8)
    with blaming(path):
        writer.open()
    try:
        connection = writer.add_connection(
            DETECTIONS_TOPIC, types.Detection2DArray.__msgtype__, typestore=store
        )
        yield write
    finally:  # an interrupted run keeps what it has found
        with blaming(path, Exception):
            writer.close()


def _typestore() -> Any:
    try:
        from rosbags.typesys import Stores, get_typestore
    except ImportError as error:
        raise InputError("bags need `pip install rosbags`") from error
    return get_typestore(Stores.ROS2_HUMBLE)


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
