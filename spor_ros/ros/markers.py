"""Detections for RViz, which cannot draw vision_msgs."""

import math
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ..core.camera import Pinhole
from ..core.detection import Detection
from ..media.detection_messages import bounding_box
from ..media.drawing import caption, colour_of
from ..space.locating import at_depth, central_ray
from ..space.memory import Known
from .messages import TYPES, point, pose, vector
from .result import Result

PLANE = 1.0  # metres in front of the camera, where objects of unknown range are drawn
LINE_WIDTH, TEXT_HEIGHT = 0.004, 0.03  # for each metre of range
SPACE_WIDTH = TEXT_HEIGHT / 2  # a label's scale.x; at 0, RViz 2 sets its words about a metre apart
LIFETIME = Duration(sec=1)  # so that they also vanish when the camera or the detector stops
FRESH, FADED, HALF_LIFE = 0.8, 0.15, 60.0  # a remembered thing's opacity, and the seconds in which it fades
AXIS_COLOURS = [ColorRGBA(r=r, g=g, b=b, a=1.0) for r, g, b in np.eye(3).repeat(2, axis=0).tolist()]


def markers(result: Result, namespace: str) -> MarkerArray:
    """An outline, a label and axes, or a curvilinear axis, for each object, in place of the last frame's."""
    camera = result.camera or Pinhole.typical(*result.bgr.shape[1::-1])
    drawn = [Marker(header=result.header, action=Marker.DELETEALL)]
    for detection in result.detections:
        distance = float(detection.location.centre[2]) if detection.location else PLANE
        for part, marker in _parts(detection, camera, distance).items():
            marker.header, marker.lifetime = result.header, LIFETIME
            marker.ns, marker.id = f"{namespace}/{part}".lstrip("/"), detection.track_id
            drawn.append(marker)
    return MarkerArray(markers=drawn)


def known_markers(frame: str, things: Sequence[Known], now: float, namespace: str) -> MarkerArray:
    """A box and a label for each remembered thing. With no stamp, RViz places them by the latest TF."""
    header = Header(frame_id=frame)
    drawn = [Marker(header=header, action=Marker.DELETEALL)]
    for name, _, location, seen in things:
        red, green, blue = colour_of(name)
        opacity = FADED + (FRESH - FADED) * 0.5 ** (max(now - seen, 0) / HALF_LIFE)
        colour, box = ColorRGBA(r=red, g=green, b=blue, a=opacity), bounding_box(TYPES, location)
        above = location.centre + np.array([0, 0, location.extent[2] / 2 + TEXT_HEIGHT])
        parts = {
            "known_box": Marker(type=Marker.CUBE, pose=box.center, scale=box.size),
            "known_label": Marker(
                type=Marker.TEXT_VIEW_FACING,
                pose=pose(above, 0),
                scale=vector(np.array([SPACE_WIDTH, 0, TEXT_HEIGHT])),
                text=f"{name} {location.instance}",
            ),
        }
        for part, marker in parts.items():
            marker.header, marker.color, marker.frame_locked = header, colour, True
            marker.ns, marker.id = f"{namespace}/{part}".lstrip("/"), location.instance
            drawn.append(marker)
    return MarkerArray(markers=drawn)


def _parts(detection: Detection, camera: Pinhole, distance: float) -> dict[str, Marker]:
    rays = camera.rays(detection.outline)
    outline = at_depth(distance, rays)
    centre, sides = central_ray(rays) * distance, detection.bound(rays)[1]
    above = np.array([centre[0], outline[:, 1].min() - TEXT_HEIGHT * distance, distance])
    axes = np.kron(np.eye(3), [[0], [1]]) * math.sqrt(sides.prod()) * distance / 2

    red, green, blue = colour_of(detection.name)
    colour, line = ColorRGBA(r=red, g=green, b=blue, a=1.0), vector(np.array([LINE_WIDTH * distance, 0, 0]))
    parts = {
        "outline": Marker(
            type=Marker.LINE_STRIP, scale=line, color=colour, points=[*map(point, [*outline, outline[0]])]
        ),
        "label": Marker(
            type=Marker.TEXT_VIEW_FACING,
            pose=pose(above, 0),
            scale=vector(np.array([SPACE_WIDTH, 0, TEXT_HEIGHT]) * distance),
            color=colour,
            text=caption(detection),
        ),
    }
    if detection.centreline is not None:
        along = [*map(point, at_depth(distance, camera.rays(detection.centreline)))]
        return parts | {"axis": Marker(type=Marker.LINE_STRIP, scale=line, color=colour, points=along)}
    return parts | {
        "axes": Marker(
            type=Marker.LINE_LIST,
            pose=pose(centre, detection.angle),
            scale=line,
            color=colour,
            points=[*map(point, axes)],
            colors=AXIS_COLOURS,
        )
    }
