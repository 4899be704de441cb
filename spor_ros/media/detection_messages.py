"""Detections as vision_msgs, for the node and for bags alike. docs/nodes.md gives the conventions.

`types` has each message class as an attribute. rclpy's and rosbags' both take their fields by name.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.detection import Detection, Location
from ..core.rotations import matrix_of
from ..space.memory import Known

UNKNOWN = 1e6  # a variance
ANGLE_VARIANCE = math.radians(5) ** 2


def detections_2d(types: Any, header: Any, detections: Sequence[Detection], oriented: bool = False) -> Any:
    entries = [_detection_2d(types, header, each, oriented) for each in detections]
    return types.Detection2DArray(header=header, detections=entries)


def detections_3d(types: Any, header: Any, detections: Sequence[Detection]) -> Any:
    """Those that have a location."""
    entries = [
        types.Detection3D(
            header=header,
            results=[_result_of(types, each)],
            bbox=bounding_box(types, each.location),
            id=str(each.track_id or ""),
        )
        for each in detections
        if each.location
    ]
    return types.Detection3DArray(header=header, detections=entries)


def known_objects(types: Any, header: Any, things: Sequence[Known]) -> Any:
    entries = []
    for name, score, location, seen in things:
        box = bounding_box(types, location)
        entries.append(
            types.Detection3D(
                header=types.Header(stamp=stamp_at(types, seen), frame_id=location.frame),
                results=[_result(types, name, score, box.center, location.covariance, UNKNOWN)],
                bbox=box,
                id=str(location.instance),
            )
        )
    return types.Detection3DArray(header=header, detections=entries)


def bounding_box(types: Any, location: Location) -> Any:
    centre = types.Pose(
        position=types.Point(**_named(location.centre)),
        orientation=types.Quaternion(**_named(location.orientation)),
    )
    return types.BoundingBox3D(center=centre, size=types.Vector3(**_named(location.extent)))


def location_of(detection: Any, instance: int | None = None) -> Location:
    """A Detection3D's box."""
    pose, size = detection.bbox.center, detection.bbox.size
    centre, extent = (np.array([each.x, each.y, each.z]) for each in (pose.position, size))
    rotation = matrix_of([getattr(pose.orientation, part) for part in "xyzw"])
    covariance = np.reshape(detection.results[0].pose.covariance, (6, 6))[:3, :3]
    return Location(centre, extent, covariance, rotation, detection.header.frame_id, instance)


def stamp_at(types: Any, seconds: float) -> Any:
    """To the microsecond, as a float holds no more of today's date."""
    whole, microseconds = divmod(round(seconds * 10**6), 10**6)
    return types.Time(sec=whole, nanosec=1000 * microseconds)


def pose(types: Any, position: np.ndarray, angle: float) -> Any:
    """z points away from the viewer, so counter-clockwise as displayed is negative about it."""
    x, y, z = map(float, position)
    turn = types.Quaternion(x=0.0, y=0.0, z=-math.sin(angle / 2), w=math.cos(angle / 2))
    return types.Pose(position=types.Point(x=x, y=y, z=z), orientation=turn)


def _detection_2d(types: Any, header: Any, found: Detection, oriented: bool) -> Any:
    x, y, length, width = found.oriented_box if oriented else (*found.centre, *found.box[2:])
    centre = types.Pose2D(position=types.Point2D(x=x, y=y), theta=found.axis if oriented else 0.0)
    box = types.BoundingBox2D(center=centre, size_x=length, size_y=width)
    results = [_result_of(types, found)]
    return types.Detection2D(header=header, results=results, bbox=box, id=str(found.track_id or ""))


def _result_of(types: Any, found: Detection) -> Any:
    place = found.location
    centre, spread = (place.centre, place.covariance) if place else (np.zeros(3), UNKNOWN * np.eye(3))
    turn_variance = ANGLE_VARIANCE if found.angle_is_known else UNKNOWN
    return _result(types, found.name, found.score, pose(types, centre, found.angle), spread, turn_variance)


def _result(
    types: Any, name: str, score: float, placed: Any, spread: np.ndarray, turn_variance: float
) -> Any:
    """`spread` is the position's 3x3 covariance."""
    covariance = np.diag([UNKNOWN] * 5 + [turn_variance])
    covariance[:3, :3] = spread
    return types.ObjectHypothesisWithPose(
        hypothesis=types.ObjectHypothesis(class_id=name, score=score),
        pose=types.PoseWithCovariance(pose=placed, covariance=covariance.ravel()),
    )


def _named(values: np.ndarray) -> dict[str, float]:
    return dict(zip("xyzw", map(float, values)))
