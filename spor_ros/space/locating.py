"""From an outline in a picture to a place in the camera's optical frame: x right, y down, z forward."""

import math

import cv2
import numpy as np

from ..core.camera import Depth, Pinhole
from ..core.detection import Detection, Location

GRID = 40  # depth samples along the outline's longer side
MIN_VALID_SHARE = 0.1  # of those samples; with fewer, the object is glass or out of range
MAX_RANGE = 100.0  # metres; some cameras mark missing depth with a huge value
# Deviations, for the covariance.
OUTLINE_ERROR = 0.08  # of the object's length, sideways
THICKNESS_ERROR = 0.3  # of its thickness, since its back is never seen
DEPTH_ERROR, SPAN_ERROR = 0.01, 0.15  # of its range


def locate_by_depth(detection: Detection, camera: Pinhole, depth: Depth) -> Location | None:
    rays = camera.rays(detection.outline)
    surface = _surface(detection.outline, rays, depth)
    if surface is None:
        return None
    near, median, far = surface
    # A flat thing ends where it is seen. A round one goes on behind, by about its radius.
    z = (near + far) / 2 + min(_inner_radius(rays) * median / 2, far - near)
    return _location(detection, rays, z, 2 * (z - near), DEPTH_ERROR)


def locate_by_span(detection: Detection, camera: Pinhole, span: float) -> Location:
    """`span` is the object's longest measure, which changes least from one view to another."""
    rays = camera.rays(detection.outline)
    distance = span / _diameter(rays)
    return _location(detection, rays, distance, 2 * _inner_radius(rays) * distance, SPAN_ERROR)


def central_ray(rays: np.ndarray) -> np.ndarray:
    """The point at z = 1 in the middle of the upright box round these rays."""
    return np.append((rays.min(axis=0) + rays.max(axis=0)) / 2, 1)


def span_of(outline: np.ndarray, width: float) -> float:
    """The longest measure of an outline that is `width` from left to right."""
    return float(width * _diameter(outline) / np.ptp(outline[:, 0]))


def measure_width(mask: np.ndarray, camera: Pinhole, depth: Depth) -> float | None:
    """The metres from the left of a masked object to its right."""
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    outline = max(contours, key=cv2.contourArea)[:, 0] + 0.5
    rays = camera.rays(outline)
    surface = _surface(outline, rays, depth)
    return None if surface is None else round(float(np.ptp(rays[:, 0]) * surface[1]), 4)


def _surface(outline: np.ndarray, rays: np.ndarray, depth: Depth) -> np.ndarray | None:
    """Near, median and far depth inside the outline, without what occludes it or shows through it."""
    low = np.maximum(outline.min(axis=0), 0).astype(int)
    right, bottom = np.maximum(outline.max(axis=0), 0).astype(int) + 1
    step = math.ceil(max(right - low[0], bottom - low[1]) / GRID)
    window = depth.values[low[1] : bottom : step, low[0] : right : step]
    if not window.size:
        return None
    polygon = np.round((outline - low - 0.5) / step).astype(np.int32)
    inside = window[cv2.fillPoly(np.zeros(window.shape, np.uint8), [polygon], (1,)) > 0]
    valid = np.sort(inside[(inside > 0) & (inside < MAX_RANGE / depth.metres_per_unit)])
    if len(valid) <= MIN_VALID_SHARE * len(inside):
        return None
    metres = valid * depth.metres_per_unit
    median = metres[len(metres) // 2]
    own = metres[abs(metres - median) <= _diameter(rays) * median / 2]
    return own[(np.array([0.05, 0.5, 0.9]) * len(own)).astype(int)].astype(float)


def _location(detection: Detection, rays: np.ndarray, z: float, thickness: float, error: float) -> Location:
    ray, (length, width) = central_ray(rays), detection.bound(rays)[1] * z
    in_range = (error * z) ** 2 + (THICKNESS_ERROR * thickness) ** 2
    sideways = (OUTLINE_ERROR * length) ** 2
    covariance = in_range * np.outer(ray, ray) + np.diag([sideways, sideways, 0])
    return Location(ray * z, np.array([length, width, thickness]), covariance)


def _diameter(points: np.ndarray) -> float:
    return 2 * cv2.minEnclosingCircle(1000 * points.astype(np.float32))[1] / 1000  # OpenCV pads by 1e-4


def _inner_radius(polygon: np.ndarray) -> float:
    """Exact for a disc, and between the half and the whole of a bar's width."""
    points = polygon.astype(np.float32)
    return 2 * cv2.contourArea(points) / max(cv2.arcLength(points, True), 1e-9)
