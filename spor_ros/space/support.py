"""The flat surfaces that things stand on, from depth. Points are in metres, in the camera's optical frame."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.camera import Depth, Pinhole
from .locating import MAX_RANGE

ROUGHNESS = 0.003  # metres by which a table's readings stray from its plane, close up
NOISE_GROWTH = 0.0015  # and the metres added at a range of 1 m; stereo's error grows with its square
TRIALS, SAMPLES = 200, 1500  # planes through three points, and the points that vote on them
MIN_SHARE = 0.1  # of the points, for a plane to count as a surface


class Plane(NamedTuple):
    normal: np.ndarray  #: of unit length, towards the camera's side
    offset: float  #: the camera's height over the plane

    def heights(self, points: np.ndarray) -> np.ndarray:
        """Of (..., 3) points over the plane."""
        return points @ self.normal + self.offset


def points_at(pixels: np.ndarray, camera: Pinhole, depth: Depth) -> np.ndarray:
    """(..., 3) points for (..., 2) places in the picture. They are NaN where there is no reading."""
    columns, rows = np.moveaxis(pixels.astype(int), -1, 0)
    metres = depth.values[rows, columns].astype(float) * depth.metres_per_unit
    metres[~((metres > 0) & (metres < MAX_RANGE))] = np.nan
    rays = camera.rays(pixels.reshape(-1, 2)).reshape(pixels.shape)
    return np.concatenate([rays * metres[..., None], metres[..., None]], axis=-1)


def noise_at(metres: float) -> float:
    """How far a reading at that range may be from the surface."""
    return ROUGHNESS + NOISE_GROWTH * metres**2


def planes_among(points: np.ndarray) -> Iterator[Plane]:
    """The surfaces in (..., 3) points, largest first, by RANSAC. The same points give the same planes."""
    points = points[np.isfinite(points).all(axis=-1)]
    random = np.random.default_rng(0)
    points = points[random.permutation(len(points))[:SAMPLES]]
    least = max(MIN_SHARE * len(points), 10)
    while len(points) >= least:
        noise = noise_at(np.median(points[:, 2]))
        first, second, third = points[random.integers(len(points), size=(3, TRIALS))]
        normals = np.cross(second - first, third - first)
        lengths = np.linalg.norm(normals, axis=1)
        near = abs(points @ normals.T - (first * normals).sum(axis=1)) < noise * lengths
        level = near[:, near.sum(axis=0).argmax()]
        if level.sum() < least:
            return
        rough = _through(points[level])
        yield (plane := _through(points[level | (abs(rough.heights(points)) < noise)]))
        points = points[~level & (abs(plane.heights(points)) > 2 * noise)]


def _through(points: np.ndarray) -> Plane:
    centre = points.mean(axis=0)
    normal = np.linalg.eigh(np.cov(points.T))[1][:, 0]
    return Plane(normal * -np.sign(normal @ centre), abs(float(normal @ centre)))
