"""What the stages of a search pass on, drawn over the frame."""

from collections.abc import Iterable

import cv2
import numpy as np

from .images import resized, without_colour

SIDE = 640  # the longer one of each drawing
INK = 0, 255, 0


def heat(shares: np.ndarray) -> np.ndarray:
    return cv2.applyColorMap((255 * shares).astype(np.uint8), cv2.COLORMAP_INFERNO)


def dots(bgr: np.ndarray, places: np.ndarray) -> np.ndarray:
    return lines(bgr, np.stack([places, places], axis=1), thickness=4)


def loops(bgr: np.ndarray, polygons: Iterable[np.ndarray]) -> np.ndarray:
    return lines(bgr, (np.vstack([polygon, polygon[:1]]) for polygon in polygons))


def lines(bgr: np.ndarray, polylines: Iterable[np.ndarray], thickness: int = 1) -> np.ndarray:
    zoom = SIDE / max(bgr.shape)
    canvas = cv2.convertScaleAbs(without_colour(resized(bgr, zoom)), alpha=0.6)
    points = [np.ascontiguousarray(zoom * line, np.int32) for line in polylines]
    return cv2.polylines(canvas, points, False, INK, thickness, cv2.LINE_AA)
