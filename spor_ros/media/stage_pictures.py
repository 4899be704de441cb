"""What the stages of a search pass on, drawn over the frame."""

from collections.abc import Iterable

import cv2
import numpy as np

from ..core.images import resized, without_colour
from ..rigid.points import NX, NY, ZOOM, X, Y
from .drawing import GREEN

SIDE = 640  # the longer one of each drawing
TICK = 3.0  # length of a region's normal, in pixels of its level


def likelihood(shares: np.ndarray) -> np.ndarray:
    return cv2.applyColorMap((255 * shares).astype(np.uint8), cv2.COLORMAP_INFERNO)


def regions(bgr: np.ndarray, points: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """A tick for each, from the edge into the object's colour."""
    ends = np.stack([points[[X, Y]], points[[X, Y]] + TICK * points[[NX, NY]]]) * points[ZOOM]
    return lines(bgr, ends.transpose(2, 0, 1) * scale)


def dots(bgr: np.ndarray, places: np.ndarray) -> np.ndarray:
    return lines(bgr, np.stack([places, places], axis=1), thickness=4)


def outlines(bgr: np.ndarray, silhouettes: np.ndarray, poses: np.ndarray) -> np.ndarray:
    posed = silhouettes @ poses[:, :, :2].transpose(0, 2, 1) + poses[:, None, :, 2]
    return lines(bgr, np.concatenate([posed, posed[:, :1]], axis=1))


def lines(bgr: np.ndarray, polylines: Iterable, thickness: int = 1) -> np.ndarray:
    zoom = SIDE / max(bgr.shape)
    canvas = cv2.convertScaleAbs(without_colour(resized(bgr, zoom)), alpha=0.6)
    points = [np.ascontiguousarray(zoom * line, np.int32) for line in polylines]
    return cv2.polylines(canvas, points, False, GREEN, thickness, cv2.LINE_AA)
