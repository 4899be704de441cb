"""Detections drawn on a frame."""

import colorsys
import zlib
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from ..core.detection import Detection
from ..core.images import as_bgr, zoomed

FONT = cv2.FONT_HERSHEY_SIMPLEX
BLACK, GREEN = (0, 0, 0), (0, 255, 0)


def colour_of(name: str) -> tuple[float, float, float]:
    """A light RGB colour, from 0 to 1, that is always the same for a name."""
    return colorsys.hsv_to_rgb(zlib.crc32(name.encode()) % 360 / 360, 0.65, 1.0)


def caption(detection: Detection) -> str:
    instance = "" if detection.track_id is None else f" #{detection.track_id}"
    return f"{detection.name}{instance} {detection.score:.2f}"


def draw(image: np.ndarray, detections: Sequence[Detection]) -> np.ndarray:
    """A BGR copy with each outline, box and caption, the best on top."""
    canvas, thickness = _canvas_for(image)
    for detection in reversed(detections):
        colour = [255 * channel for channel in reversed(colour_of(detection.name))]
        x, y, width, height = map(round, detection.box)
        cv2.rectangle(canvas, (x, y), (x + width, y + height), colour, thickness)
        _stroke(canvas, polygon_of(detection), True, colour, thickness)
        write(canvas, caption(detection), (x, y), colour, thickness)
    return canvas


def draw_axes(image: np.ndarray, axes: Sequence[np.ndarray]) -> np.ndarray:
    """A BGR copy with each (points, 2) line, numbered from 1."""
    canvas, thickness = _canvas_for(image)
    for number, axis in enumerate(axes, 1):
        colour, points = [255 * channel for channel in colour_of(str(number))], axis.astype(np.int32)
        _stroke(canvas, points, False, colour, thickness)
        write(canvas, str(number), points[0].tolist(), colour, thickness)
    return canvas


def _canvas_for(image: np.ndarray) -> tuple[np.ndarray, int]:
    """A copy, and the thickness of lines that suits its size."""
    return as_bgr(image).copy(), max(1, round(max(image.shape) / 640))


def _stroke(
    canvas: np.ndarray, points: np.ndarray, closed: bool, colour: Sequence[float], thickness: int
) -> None:
    for ink, width in (BLACK, 3), (colour, 2):
        cv2.polylines(canvas, [points], closed, ink, width * thickness, cv2.LINE_AA)


def outlined(bgr: np.ndarray, mask: np.ndarray, zoom: float) -> np.ndarray:
    """A resized copy with the mask's outline, and the rest dimmed."""
    canvas, solid = zoomed(bgr, zoom), (zoomed(mask, zoom) > 127).view(np.uint8)
    canvas = cv2.copyTo(canvas, solid, cv2.convertScaleAbs(canvas, alpha=0.6))
    contours = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(canvas, contours, -1, GREEN, 1, cv2.LINE_AA)


def preview(bgr: np.ndarray, mask: np.ndarray | None, text: str) -> np.ndarray:
    """A frame of a lesson, in which the object may not be in sight."""
    canvas = outlined(
        bgr, np.zeros(bgr.shape[:2], np.uint8) if mask is None else mask, min(640 / bgr.shape[1], 1)
    )
    write(canvas, text, (0, 0), GREEN)
    return canvas


def write(
    canvas: np.ndarray, text: str, corner: tuple[int, int], colour: Sequence[float], thickness: int = 1
) -> None:
    """Black text on a plate whose lower left is at `corner`, or as near as the canvas allows."""
    scale, pad = 0.45 * thickness, 4 * thickness
    width, height = cv2.getTextSize(text, FONT, scale, thickness)[0]
    x, y = max(min(corner[0], canvas.shape[1] - width - 2 * pad), 0), max(corner[1], height + 2 * pad)
    cv2.rectangle(canvas, (x, y - height - 2 * pad), (x + width + 2 * pad, y), colour, cv2.FILLED)
    cv2.putText(canvas, text, (x + pad, y - pad), FONT, scale, BLACK, thickness, cv2.LINE_AA)


def label_image(
    shape: tuple[int, ...], detections: Sequence[Detection], class_ids: Mapping[str, int]
) -> np.ndarray:
    """Each visible pixel's class id, or the type's top value for background. Bytes, while the ids fit."""
    kind = np.uint8 if max(class_ids.values(), default=0) < 255 else np.uint16
    labels = np.full(shape[:2], np.iinfo(kind).max, kind)
    for detection in reversed(detections):
        x, y, width, height = cv2.boundingRect(polygon_of(detection).clip(0))
        window = labels[y : y + height, x : x + width]
        if window.size:
            window[_visible(detection, (x, y), window.shape)] = class_ids[detection.name]
    return labels


def _visible(detection: Detection, corner: tuple[int, int], shape: tuple[int, ...]) -> np.ndarray:
    """Which pixels of a window show the object."""
    mask, offset = np.zeros(shape, np.uint8), (-corner[0], -corner[1])
    holes = [np.floor(hole).astype(np.int32) for hole in detection.holes]
    cv2.fillPoly(mask, [polygon_of(detection), *holes], (1,), offset=offset)
    for part in detection.hidden:
        cv2.fillPoly(mask, [np.floor(part).astype(np.int32)], (0,), offset=offset)
    return mask > 0


def polygon_of(detection: Detection) -> np.ndarray:
    return np.floor(detection.outline).astype(np.int32)
