"""Detections and pictures as standard messages."""

from types import SimpleNamespace

import cv2
import geometry_msgs.msg
import numpy as np
import vision_msgs.msg
from geometry_msgs.msg import Point, Pose, Transform, TransformStamped, Vector3
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import (
    BoundingBox3D,
    Detection2DArray,
    Detection3D,
    Detection3DArray,
    ObjectHypothesisWithPose,
)

from ..core.detection import Detection
from ..library.taught_object import slug
from ..media import detection_messages
from ..space.locating import Location
from .sighting import Sighting

JPEG_QUALITY = 80
_TYPES = SimpleNamespace(**vars(geometry_msgs.msg) | vars(vision_msgs.msg))


def detections_2d(sighting: Sighting, oriented: bool) -> Detection2DArray:
    detections = [
        detection_messages.detection_2d(
            _TYPES, sighting.header, found, _hypothesis(found, location), oriented
        )
        for found, location in sighting.found
    ]
    return Detection2DArray(header=sighting.header, detections=detections)


def detections_3d(sighting: Sighting) -> Detection3DArray:
    detections = [
        Detection3D(
            header=sighting.header,
            results=[_hypothesis(detection, location)],
            bbox=BoundingBox3D(center=pose(location.centre, detection.axis), size=vector(location.extent)),
            id=str(detection.track_id),
        )
        for detection, location in sighting.located
    ]
    return Detection3DArray(header=sighting.header, detections=detections)


def transforms(sighting: Sighting, namespace: str) -> TFMessage:
    frames = [
        TransformStamped(
            header=sighting.header,
            child_frame_id=f"{namespace}/{slug(detection.name)}_{detection.track_id}".lstrip("/"),
            transform=Transform(
                translation=vector(location.centre),
                rotation=pose(location.centre, detection.angle).orientation,
            ),
        )
        for detection, location in sighting.located
    ]
    return TFMessage(transforms=frames)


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
    return detection_messages.pose(_TYPES, position, angle)


def _hypothesis(detection: Detection, location: Location | None) -> ObjectHypothesisWithPose:
    place = (location.centre, location.covariance) if location else ()
    return detection_messages.hypothesis(_TYPES, detection, *place)
