"""Detections and pictures as standard messages."""

from collections.abc import Sequence
from types import SimpleNamespace

import cv2
import geometry_msgs.msg
import numpy as np
import vision_msgs.msg
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Transform, TransformStamped, Vector3
from sensor_msgs.msg import CompressedImage, Image, PointCloud2, PointField
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from ..library.taught_object import slug
from ..media import detection_messages
from .result import Result

JPEG_QUALITY = 80
#: For detection_messages.
TYPES = SimpleNamespace(**vars(geometry_msgs.msg) | vars(vision_msgs.msg), Header=Header, Time=Time)
_CLOUD_POINT = np.dtype([("xyz", "<f4", 3), ("label", "<u4")])  # PCL's PointXYZL


def transforms(result: Result, namespace: str) -> TFMessage:
    """A frame for each located track, and one for the best remembered thing of each name."""
    header, survey = result.header, result.survey
    frames = {
        f"{slug(each.name)}_{each.track_id}": (header, pose(each.location.centre, each.angle))
        for each in survey.detections
        if each.location
    }
    fixed = Header(stamp=header.stamp, frame_id=survey.frame)
    for name, best in {thing.name: thing.location for thing in reversed(survey.known)}.items():
        frames[slug(name)] = fixed, detection_messages.bounding_box(TYPES, best).center
    stamped = [
        TransformStamped(
            header=parent, child_frame_id=f"{namespace}/{name}".lstrip("/"), transform=_to(place)
        )
        for name, (parent, place) in frames.items()
    ]
    return TFMessage(transforms=stamped)


def cloud(header: Header, pieces: Sequence[tuple[np.ndarray, int]]) -> PointCloud2:
    """From (n, 3) points, each lot with its label."""
    rows = np.empty(sum(len(points) for points, _ in pieces), _CLOUD_POINT)
    if pieces:
        rows["xyz"] = np.concatenate([points for points, _ in pieces])
        rows["label"] = np.concatenate([np.full(len(points), label) for points, label in pieces])
    kinds = dict.fromkeys("xyz", PointField.FLOAT32) | {"label": PointField.UINT32}
    message = PointCloud2(
        header=header,
        height=1,
        width=len(rows),
        fields=[
            PointField(name=name, offset=4 * n, datatype=kinds[name], count=1) for n, name in enumerate(kinds)
        ],
        point_step=rows.itemsize,
        row_step=rows.nbytes,
        is_dense=True,
    )
    message.data.frombytes(rows.tobytes())
    return message


def image(header: Header, pixels: np.ndarray) -> Image:
    """From BGR or a single channel."""
    encoding = "bgr8" if pixels.ndim == 3 else f"mono{8 * pixels.itemsize}"
    height, width = pixels.shape[:2]
    message = Image(header=header, height=height, width=width, encoding=encoding, step=pixels[0].nbytes)
    message.data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))  # assigning would check each byte
    return message


def compressed_image(header: Header, bgr: np.ndarray) -> CompressedImage:
    message = CompressedImage(header=header, format="bgr8; jpeg compressed bgr8")
    message.data.frombytes(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes())
    return message


def point(xyz: np.ndarray) -> Point:
    x, y, z = map(float, xyz)
    return Point(x=x, y=y, z=z)


def vector(xyz: np.ndarray) -> Vector3:
    x, y, z = map(float, xyz)
    return Vector3(x=x, y=y, z=z)


def pose(position: np.ndarray, angle: float) -> Pose:
    return detection_messages.pose(TYPES, position, angle)


def _to(place: Pose) -> Transform:
    shift = Vector3(x=place.position.x, y=place.position.y, z=place.position.z)
    return Transform(translation=shift, rotation=place.orientation)
