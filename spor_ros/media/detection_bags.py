"""Recording detections as a ROS 2 bag, without ROS."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ..core.detection import Detection
from ..errors import InputError, blaming
from .detection_messages import detection_2d, hypothesis
from .folders import BAG_SUFFIXES
from .shots import Stamp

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


@contextmanager
def detections_bag(path: Path) -> Iterator[Callable[[Stamp, list[Detection]], None]]:
    """Gives `write(stamp, detections)`. The bag is sqlite3, which every ROS 2 plays."""
    with blaming(path):
        if os.path.lexists(path):
            raise InputError("it exists, and a bag is never overwritten")
        if path.suffix in BAG_SUFFIXES:
            raise InputError(f"a ROS 2 bag is a folder: name it without {path.suffix}")
    store = get_typestore(Stores.ROS2_HUMBLE)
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
    with blaming(path, Exception):
        writer.open()
        connection = writer.add_connection(
            DETECTIONS_TOPIC, types.Detection2DArray.__msgtype__, typestore=store
        )
    try:
        yield write
    finally:  # an interrupted run keeps what it has found
        with blaming(path, Exception):
            writer.close()
