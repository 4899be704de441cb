"""What a camera may give beside colour."""

from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from ..errors import InputError


@dataclass(frozen=True, eq=False)
class Pinhole:
    """A camera: its 3x3 matrix and distortion coefficients, as OpenCV calibrates them."""

    matrix: np.ndarray
    distortion: np.ndarray = field(default_factory=lambda: np.zeros(4))
    fisheye: bool = False

    @classmethod
    def typical(cls, width: int, height: int) -> "Pinhole":
        """A guess that is good enough to draw with."""
        return cls(np.array([[width, 0, width / 2], [0, width, height / 2], [0, 0, 1]]))

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Where the rays through (n, 2) pixels cross z = 1, as (n, 2)."""
        centred = np.asarray(pixels, float)[:, None] - 0.5  # calibration counts from pixel centres
        matrix = np.asarray(self.matrix, float)
        if not (self.fisheye or np.any(self.distortion)):
            return (centred[:, 0] - matrix[:2, 2]) / matrix.diagonal()[:2]
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        return undistort(centred, matrix, self.distortion).reshape(-1, 2)

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """Where (n, 3) points in front of the camera show. A lens may fold those far outside back in."""
        project = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        places, matrix = np.array(points, float)[:, None], np.asarray(self.matrix, float)
        return project(places, np.zeros(3), np.zeros(3), matrix, self.distortion)[0].reshape(-1, 2) + 0.5


class Depth(NamedTuple):
    """A depth image that is aligned with the colour frame. Zero, NaN and infinity mean no reading."""

    values: np.ndarray
    metres_per_unit: float = 1.0


def check_geometry(camera: Pinhole | None, depth: Depth | None, shape: tuple[int, ...]) -> None:
    if not isinstance(camera, Pinhole | None):
        raise InputError(f"`camera` must be a Pinhole, not {type(camera).__name__}")
    if not isinstance(depth, Depth | None):
        raise InputError(f"`depth` must be a Depth, not {type(depth).__name__}")
    if depth and np.shape(depth.values) != shape:
        raise InputError(f"the depth has shape {np.shape(depth.values)}, but its picture has {shape}")
