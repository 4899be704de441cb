"""From an outline in a picture to a place in the camera's optical frame: x right, y down, z forward."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..core.camera import Depth, Pinhole
from ..core.detection import Detection, Location
from ..core.rotations import about_z, z_towards

GRID = 40  # depth samples along the outline's longer side
MIN_VALID_SHARE = 0.1  # of those samples; with fewer, the object is glass or out of range
MAX_LENGTH = 2  # along the line of sight, in the sizes that it shows
MAX_RANGE = 100.0  # metres; some cameras mark missing depth with a huge value
# Deviations, for the covariance.
OUTLINE_ERROR = 0.08  # of the object's length, sideways
THICKNESS_ERROR = 0.3  # of its thickness, since its back is never seen
DEPTH_ERROR, SPAN_ERROR = 0.01, 0.15  # of its range


class Surface(NamedTuple):
    points: np.ndarray  #: (n, 3)
    farther: np.ndarray  #: (m, 3) that are its own only if they join those, as when it points away
    coverage: float  #: the share of the outline that has any reading


def surface_of(detection: Detection, camera: Pinhole, depth: Depth, grid: int = GRID) -> Surface | None:
    """Its points, at up to `grid` places along its longer side, without what hides it or shows through it."""
    outline, holes = detection.outline, detection.holes
    low = np.maximum(outline.min(axis=0), 0).astype(int)
    right, bottom = np.maximum(outline.max(axis=0), 0).astype(int) + 1
    step = math.ceil(max(right - low[0], bottom - low[1]) / grid)
    window = depth.values[low[1] : bottom : step, low[0] : right : step]
    if not window.size:
        return None
    polygons = [np.round((each - low - 0.5) / step).astype(np.int32) for each in (outline, *holes)]
    inside = cv2.fillPoly(np.zeros(window.shape, np.uint8), polygons, (1,)) > 0
    rows, columns = np.nonzero(inside & (window > 0) & (window < MAX_RANGE / depth.metres_per_unit))
    if (coverage := len(rows) / max(int(inside.sum()), 1)) <= MIN_VALID_SHARE:
        return None
    metres = window[rows, columns].astype(float) * depth.metres_per_unit
    # What shows through a hole is farther, and the hole is never quite where it is expected.
    typical = np.sort(metres)[len(metres) // (4 if holes else 2)]
    points = at_depth(metres, camera.rays(np.column_stack([columns, rows]) * step + low + 0.5))
    behind = (metres - typical) / max(diameter_of(camera.rays(outline)) * typical, 1e-6)  # in its own sizes
    return Surface(points[abs(behind) <= 0.5], points[(behind > 0.5) & (behind < MAX_LENGTH)], coverage)


def locate_by_depth(detection: Detection, camera: Pinhole, own: np.ndarray) -> Location:
    """A box that faces along the optical axis, from the object's own points."""
    rays = camera.rays(detection.outline)
    near, median, far = np.sort(own[:, 2])[(np.array([0.05, 0.5, 0.9]) * len(own)).astype(int)]
    # A flat thing ends where it is seen. A round one goes on behind, by about its radius.
    z = (near + far) / 2 + min(_inner_radius(rays) * median / 2, far - near)
    return _location(detection, rays, z, 2 * (z - near), DEPTH_ERROR)


def locate_by_span(detection: Detection, camera: Pinhole, span: float) -> tuple[Location, np.ndarray]:
    """A box that faces the camera, and the (n, 3) outline at its range.

    `span` is the object's longest measure, which changes least from one view to another.
    """
    facing, rays = _faced(camera.rays(detection.outline))
    distance = span / diameter_of(rays)
    ahead = _location(detection, rays, distance, 2 * _inner_radius(rays) * distance, SPAN_ERROR)
    turn = np.eye(4)
    turn[:3, :3] = facing
    return ahead.transformed(turn, ""), at_depth(distance, rays) @ facing.T


def at_depth(z: float | np.ndarray, rays: np.ndarray) -> np.ndarray:
    """The (n, 3) points on (n, 2) rays, at one depth or at one for each."""
    return np.column_stack([rays, np.ones(len(rays))]) * np.reshape(z, (-1, 1))


def central_ray(rays: np.ndarray) -> np.ndarray:
    """The point at z = 1 in the middle of the upright box round these rays."""
    return np.append((rays.min(axis=0) + rays.max(axis=0)) / 2, 1)


def span_of(outline: np.ndarray, width: float) -> float:
    """The longest measure of an outline that is `width` from left to right."""
    return float(width * diameter_of(outline) / np.ptp(outline[:, 0]))


def angular_length(rays: np.ndarray) -> float:
    """The longest measure of an outline's (n, 2) rays, in metres for each metre along the optical axis."""
    facing, faced = _faced(rays)
    return diameter_of(faced) / facing[2, 2]


def _faced(rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The turn that points the camera at these rays, and the rays after it, no longer stretched."""
    directions = at_depth(1, rays)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    facing = z_towards(directions.min(axis=0) + directions.max(axis=0))
    turned = directions @ facing
    return facing, turned[:, :2] / turned[:, 2:]


def _location(detection: Detection, rays: np.ndarray, z: float, thickness: float, error: float) -> Location:
    ray, (length, width) = central_ray(rays), detection.bound(rays)[1] * z
    in_range = (error * z) ** 2 + (THICKNESS_ERROR * thickness) ** 2
    sideways = (OUTLINE_ERROR * length) ** 2
    covariance = in_range * np.outer(ray, ray) + np.diag([sideways, sideways, 0])
    return Location(ray * z, np.array([length, width, thickness]), covariance, about_z(-detection.axis))


def diameter_of(points: np.ndarray) -> float:
    return 2 * cv2.minEnclosingCircle(1000 * points.astype(np.float32))[1] / 1000  # OpenCV pads by 1e-4


def _inner_radius(polygon: np.ndarray) -> float:
    """Exact for a disc, and between the half and the whole of a bar's width."""
    points = polygon.astype(np.float32)
    return 2 * cv2.contourArea(points) / max(cv2.arcLength(points, True), 1e-9)
