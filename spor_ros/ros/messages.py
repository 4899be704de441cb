"""Detections as standard messages. docs/nodes.md gives the conventions."""

import math

import cv2
import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, TransformStamped, Vector3
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import (
    BoundingBox2D,
    BoundingBox3D,
    Detection2D,
    Detection2DArray,
    Detection3D,
    Detection3DArray,
    ObjectHypothesisWithPose,
)

from ..library.taught_object import slug
from ..locating import Location
from ..recognition.detection import Detection
from .sighting import Sighting

UNKNOWN = 1e6  # a variance
ANGLE_VARIANCE = math.radians(5) ** 2
JPEG_QUALITY = 80


def detections_2d(sighting: Sighting, oriented: bool) -> Detection2DArray:
    detections = [
        Detection2D(
            header=sighting.header,
            results=[_hypothesis(detection, location)],
            bbox=_box(detection, oriented),
            id=str(detection.track_id),
        )
        for detection, location in sighting.found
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
            transform=Transform(translation=vector(location.centre), rotation=_turn(detection.angle)),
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
    return Pose(position=point(position), orientation=_turn(angle))


def _turn(angle: float) -> Quaternion:
    """z points away from the viewer, so counter-clockwise as displayed is negative about it."""
    return Quaternion(z=-math.sin(angle / 2), w=math.cos(angle / 2))


def _box(detection: Detection, oriented: bool) -> BoundingBox2D:
    box = BoundingBox2D()
    sides = detection.oriented_box if oriented else (*detection.centre, *detection.box[2:])
    box.center.position.x, box.center.position.y, box.size_x, box.size_y = sides
    box.center.theta = detection.axis if oriented else 0.0
    return box


def _hypothesis(detection: Detection, location: Location | None) -> ObjectHypothesisWithPose:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = detection.name, detection.score
    result.pose.pose = pose(location.centre if location else np.zeros(3), detection.angle)
    covariance = np.diag([UNKNOWN] * 5 + [ANGLE_VARIANCE])
    if location:
        covariance[:3, :3] = location.covariance
    result.pose.covariance = covariance.ravel()
    return result
