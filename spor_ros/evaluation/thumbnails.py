"""Small pictures of misses and false alarms."""

from collections.abc import Iterable
from itertools import groupby

import cv2
import numpy as np

from ..core.images import as_bgr, filtering
from ..media.pictures import read_picture
from .labels import Box
from .matching import Guess, Target

Mistake = Guess | Target

SIDE = 200
CONTEXT = 1.8  # how much is shown, in longer sides of the box
MIN_SHOWN = 48  # pixels
JPEG = cv2.IMWRITE_JPEG_QUALITY, 80
LABEL_INK, DETECTION_INK = (90, 220, 60), (255, 80, 255)  # BGR, as the report's key has them


def make_thumbnails(mistakes: Iterable[Mistake]) -> dict[Mistake, bytes]:
    """A JPEG of each. Every picture is read once more, and only one is held at a time."""
    thumbnails: dict[Mistake, bytes] = {}
    for file, in_file in groupby(sorted(mistakes, key=lambda each: each.file), lambda each: each.file):
        bgr = as_bgr(read_picture(file))
        thumbnails |= {
            each: cv2.imencode(".jpg", _thumbnail(bgr, each), JPEG)[1].tobytes() for each in in_file
        }
    return thumbnails


def _thumbnail(bgr: np.ndarray, mistake: Mistake) -> np.ndarray:
    corner, sides = np.reshape(mistake.box, (2, 2))
    size = np.array(bgr.shape[1::-1])
    shown = np.minimum(max(CONTEXT * sides.max(), MIN_SHOWN), size).astype(int)
    left, top = origin = (corner + sides / 2 - shown / 2).clip(0, size - shown).astype(int)
    zoom = SIDE / shown.max()
    crop = bgr[top : top + shown[1], left : left + shown[0]]
    canvas = cv2.resize(crop, np.ceil(shown * zoom).astype(int).tolist(), interpolation=filtering(zoom))

    inks = (DETECTION_INK, LABEL_INK) if isinstance(mistake, Target) else (LABEL_INK, DETECTION_INK)
    for box, ink in zip((mistake.nearest, mistake.box), inks):
        if box:
            _outline(canvas, box, origin, zoom, ink)
    return canvas


def _outline(canvas: np.ndarray, box: Box, origin: np.ndarray, zoom: float, ink: tuple[int, ...]) -> None:
    start, end = (
        ((np.reshape(box, (2, 2)).cumsum(axis=0) - origin) * zoom).clip(-9, SIDE + 9).astype(int).tolist()
    )
    for colour, stroke in ((0, 0, 0), 4), (ink, 2):
        cv2.rectangle(canvas, start, end, colour, stroke)
