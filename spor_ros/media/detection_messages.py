"""Detections as vision_msgs, for the node and for bags alike. docs/nodes.md gives the conventions.

`types` has each message class as an attribute. rclpy's and rosbags' both take their fields by name.
"""

import math
from typing import Any

import numpy as np

from ..core.detection import Detection

UNKNOWN = 1e6  # a variance
ANGLE_VARIANCE = math.radians(5) ** 2


def detection_2d(types: Any, header: Any, found: Detection, hypothesis: Any, oriented: bool = False) -> Any:
    x, y, length, width = found.oriented_box if oriented else (*found.centre, *found.box[2:])
    centre = types.Pose2D(position=types.Point2D(x=x, y=y), theta=found.axis if oriented else 0.0)
    box = types.BoundingBox2D(center=centre, size_x=length, size_y=width)
    return types.Detection2D(header=header, results=[hypothesis], bbox=box, id=str(found.track_id or ""))


def hypothesis(
    types: Any, found: Detection, position: np.ndarray | None = None, spread: np.ndarray | None = None
) -> Any:
    """`spread` is the position's 3x3 covariance."""
    covariance = np.diag([UNKNOWN] * 5 + [ANGLE_VARIANCE if found.angle_is_known else UNKNOWN])
    if spread is not None:
        covariance[:3, :3] = spread
    placed = pose(types, np.zeros(3) if position is None else position, found.angle)
    return types.ObjectHypothesisWithPose(
        hypothesis=types.ObjectHypothesis(class_id=found.name, score=found.score),
        pose=types.PoseWithCovariance(pose=placed, covariance=covariance.ravel()),
    )


def pose(types: Any, position: np.ndarray, angle: float) -> Any:
    """z points away from the viewer, so counter-clockwise as displayed is negative about it."""
    x, y, z = map(float, position)
    turn = types.Quaternion(x=0.0, y=0.0, z=-math.sin(angle / 2), w=math.cos(angle / 2))
    return types.Pose(position=types.Point(x=x, y=y, z=z), orientation=turn)
