"""One result type for the API, the JSON and the messages."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from .rotations import quaternion_of


@dataclass(frozen=True, eq=False)
class Location:
    """A box round an object, in metres. A detector gives it in the camera's optical frame."""

    centre: np.ndarray  #: x, y, z of the middle of the object, which is behind its visible surface
    extent: np.ndarray  #: along the box's own x, y and z
    covariance: np.ndarray  #: 3x3, of the centre
    rotation: np.ndarray  #: its columns are the box's axes; z is up if that is known, and else away
    frame: str = ""  #: its name in TF, if it has one
    instance: int | None = None  #: the remembered thing that it is

    @property
    def orientation(self) -> np.ndarray:
        """The rotation as a quaternion: x, y, z, w."""
        return quaternion_of(self.rotation)

    def transformed(self, transform: np.ndarray, frame: str) -> "Location":
        """The same box in another frame, given the 4x4 map into it."""
        turn, shift = transform[:3, :3], transform[:3, 3]
        centre, covariance = turn @ self.centre + shift, turn @ self.covariance @ turn.T
        return Location(centre, self.extent, covariance, turn @ self.rotation, frame, self.instance)

    def __str__(self) -> str:
        x, y, z = self.centre
        return f"{x:.3f},{y:.3f},{z:.3f} m in {self.frame or 'the optical frame'}"

    def to_json(self) -> dict[str, Any]:
        return {
            "frame": self.frame,
            "centre": self.centre.round(4).tolist(),
            "size": self.extent.round(4).tolist(),
            "orientation": self.orientation.round(5).tolist(),
            "instance": self.instance,
        }


@dataclass(frozen=True, eq=False)
class Detection:
    """An instance of a taught object, in the frame's pixels. Pixel (0, 0) spans 0 to 1, and y runs down."""

    name: str
    score: float  #: 0 to 1
    box: tuple[float, float, float, float]  #: x, y, width, height, hidden parts included
    angle: float  #: radians from the taught attitude, counter-clockwise as displayed
    view: int  #: which of the object's teaching pictures matched
    pose: np.ndarray  #: 2x3 affine map from that picture, as the library stores it, to the frame
    outline: np.ndarray  #: (points, 2)
    track_id: int | None = None
    centreline: np.ndarray | None = None  #: (points, 2) from end to end of a curvilinear object
    held: bool = False  #: whether only holding vouches for it in this frame
    angle_is_known: bool = True  #: not for a cable, or a thing that looks the same at another turn
    location: Location | None = None  #: if the camera is known, and depth or the object's width
    holes: tuple[np.ndarray, ...] = ()  #: polygons inside the outline, through which the background shows
    hidden: tuple[np.ndarray, ...] = ()  #: polygons round the parts that something of another colour hides

    @property
    def centre(self) -> tuple[float, float]:
        x, y, width, height = self.box
        return x + width / 2, y + height / 2

    @property
    def corners(self) -> np.ndarray:
        """The box as left, top, right and bottom."""
        return np.reshape(self.box, (2, 2)).cumsum(axis=0).ravel()

    @property
    def axis(self) -> float:
        """The direction in which the outline is longest: radians from x, counter-clockwise, within ±π/2."""
        moments = cv2.moments(self.outline)
        return -math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2

    @property
    def oriented_box(self) -> tuple[float, float, float, float]:
        """Centre x and y, length along `axis` and width across it."""
        centre, sides = self.bound(self.outline)
        return (*centre.tolist(), *sides.tolist())

    def bound(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centre and sides of the box round (n, 2) points that lies along `axis`."""
        axis = self.axis
        directions = np.array([[math.cos(axis), -math.sin(axis)], [math.sin(axis), math.cos(axis)]])
        along = points @ directions.T
        low, high = along.min(axis=0), along.max(axis=0)
        return (low + high) / 2 @ directions, high - low

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "score": self.score,
            "box": [round(value, 2) for value in self.box],
            "angle": round(self.angle, 4),
            "axis": round(self.axis, 4),
            "view": self.view,
            "pose": self.pose.round(4).tolist(),
            "outline": self.outline.astype(float).round(1).tolist(),
            "track_id": self.track_id,
            "held": self.held,
            "centreline": None
            if self.centreline is None
            else self.centreline.astype(float).round(1).tolist(),
            "location": self.location and self.location.to_json(),
        }
