"""Recording detections as a ROS 2 bag, without ROS."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ..errors import InputError, blaming
from ..space.world import Survey
from .detection_messages import detections_2d, detections_3d, known_objects
from .folders import BAG_SUFFIXES
from .shots import Stamp

NAMESPACE = "/spor"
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
    "BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    "Detection3D": (
        "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox3D bbox\nstring id"
    ),
    "Detection3DArray": "std_msgs/Header header\nDetection3D[] detections",
}


@contextmanager
def detections_bag(path: Path) -> Iterator[Callable[[Stamp, Survey], None]]:
    """Gives `write(stamp, survey)`. The bag is sqlite3, which every ROS 2 plays."""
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

    def connect(topic: str, kind: Any) -> None:
        if topic not in connections:
            connections[topic] = writer.add_connection(
                f"{NAMESPACE}/{topic}", kind.__msgtype__, typestore=store
            )

    def write(stamp: Stamp, survey: Survey) -> None:
        """A 3D topic begins with the first thing that it has to say."""
        time = types.Time(*divmod(stamp.taken, 10**9))
        header = types.Header(time, stamp.frame_id)
        arrays = {
            "detections": detections_2d(types, header, survey.detections),
            "detections_3d": detections_3d(types, header, survey.detections),
            "known_objects": known_objects(types, types.Header(time, survey.frame), survey.known),
        }
        with blaming(path, Exception):
            for topic, array in arrays.items():
                if array.detections or topic in connections:
                    connect(topic, array)
                    writer.write(
                        connections[topic], stamp.recorded, store.serialize_cdr(array, array.__msgtype__)
                    )

    writer, connections = Writer(path, version=8), dict[str, Any]()
    with blaming(path, Exception):
        writer.open()
        connect("detections", types.Detection2DArray)
    try:
        yield write
    finally:  # an interrupted run keeps what it has found
        with blaming(path, Exception):
            writer.close()
