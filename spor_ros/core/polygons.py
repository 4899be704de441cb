"""Outlines and other points, as (n, 2) float32 arrays of x and y."""

import cv2
import numpy as np

from .jit import f32, kernel


def mapped(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """The points under a 2x3 affine map."""
    return cv2.transform(np.ascontiguousarray(points, f32)[None], pose)[0]


@kernel
def box_round(points: np.ndarray) -> np.ndarray:
    """Left, top, right and bottom."""
    return np.array([points[:, 0].min(), points[:, 1].min(), points[:, 0].max(), points[:, 1].max()])


@kernel
def inside(points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    """Which points lie in the polygon. A ray from such a point crosses an odd number of sides."""
    odd = np.zeros(len(points), np.bool_)
    for k in range(len(polygon)):
        x, y, last_x, last_y = polygon[k, 0], polygon[k, 1], polygon[k - 1, 0], polygon[k - 1, 1]
        slope = (last_x - x) / (last_y - y + f32(1e-9))
        for i in range(len(points)):
            beside = (y > points[i, 1]) != (last_y > points[i, 1])
            odd[i] ^= beside & (points[i, 0] < x + slope * (points[i, 1] - y))
    return odd


def area_of(polygon: np.ndarray) -> float:
    return cv2.contourArea(polygon)


def filled(polygon: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A mask that is 255 inside the polygon."""
    sixteenths = np.rint((polygon - 0.5) * 16).astype(np.int32)
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [sixteenths], (255,), shift=4)


def clockwise(polygon: np.ndarray) -> np.ndarray:
    """As displayed."""
    return np.ascontiguousarray(polygon if cv2.contourArea(polygon, True) > 0 else polygon[::-1], f32)


@kernel
def normals_of(outline: np.ndarray) -> np.ndarray:
    """They point out of a clockwise outline."""
    normals = np.empty(outline.shape, f32)
    for n in range(len(outline)):
        x, y = outline[n, 0] - outline[n - 2, 0], outline[n, 1] - outline[n - 2, 1]
        length = np.sqrt(x * x + y * y) + f32(1e-6)
        normals[n - 1, 0], normals[n - 1, 1] = y / length, -x / length
    return normals


def evenly(polygon: np.ndarray, count: int) -> np.ndarray:
    """So many points at equal steps round the polygon."""
    loop = np.concatenate([polygon, polygon[:1]]).astype(f32).view(np.complex64)[:, 0]
    passed = np.zeros(len(loop))
    abs(loop[1:] - loop[:-1]).cumsum(out=passed[1:])
    points = np.interp(np.arange(count) * (passed[-1] / count), passed, loop)
    return points.astype(np.complex64).view(f32).reshape(count, 2)


def outline_of(mask: np.ndarray) -> np.ndarray:
    """Round the mask's largest part, through the centres of its outermost pixels."""
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return max(contours, key=cv2.contourArea)[:, 0].astype(f32) + f32(0.5)
