"""Cuboids on an endless table at z = 0, as an exact depth camera sees them."""

import itertools
from typing import NamedTuple

import cv2
import numpy as np

from spor_ros import Depth, Detection, Pinhole
from spor_ros.core.observation import Observation
from spor_ros.core.rotations import about_z

CAMERA = Pinhole(np.array([[300, 0, 159.5], [0, 300, 119.5], [0, 0, 1.0]]))
BLANK = np.zeros((240, 320, 3), np.uint8)
RAYS = np.dstack(
    [*np.meshgrid((np.arange(320) - 159.5) / 300, (np.arange(240) - 119.5) / 300), BLANK[..., 0] + 1]
)
EYE = 0.2, 0, 0.6


class Solid(NamedTuple):
    centre: tuple
    size: tuple = (0.1, 0.1, 0.1)
    turn: float = 0.0

    def own(self, points):
        return (np.asarray(points) - self.centre) @ about_z(self.turn)

    def holds(self, points):
        return (abs(self.own(points)) < np.array(self.size) / 2 + 1e-3).all(axis=-1)


def looking_at(target, eye=EYE):
    """The optical frame's pose."""
    ahead = np.subtract(target, eye) / np.linalg.norm(np.subtract(target, eye))
    right = np.cross(ahead, (0, 0, 1))
    right /= np.linalg.norm(right)
    return np.vstack([np.column_stack([right, np.cross(ahead, right), ahead, eye]), (0, 0, 0, 1)])


def film(pose, *solids, seconds=0.0):
    """The observation, and a detection of each solid."""
    turn, eye = pose[:3, :3], pose[:3, 3]
    rays, detections = RAYS @ turn.T + 1e-12, []
    depth = np.where(rays[..., 2] < 0, -eye[2] / rays[..., 2], np.inf)
    for solid in solids:
        half, steps = np.array(solid.size) / 2, rays @ about_z(solid.turn)
        ends = (-half - solid.own(eye)) / steps, (half - solid.own(eye)) / steps
        enters, leaves = np.minimum(*ends).max(axis=-1), np.maximum(*ends).min(axis=-1)
        depth = np.where((enters > 0) & (enters < leaves), np.minimum(depth, enters), depth)
        corners = [*itertools.product((-1, 1), repeat=3)] * half @ about_z(solid.turn).T + solid.centre
        outline = cv2.convexHull(CAMERA.pixels((corners - eye) @ turn).astype(np.float32))[:, 0]
        box = *outline.min(axis=0).tolist(), *np.ptp(outline, axis=0).tolist()
        detections.append(Detection("thing", 1.0, box, 0, 0, np.eye(2, 3), outline))
    return Observation(BLANK, seconds, CAMERA, Depth(depth), up=turn[2]), detections
