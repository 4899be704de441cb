"""Synthetic cables on a desk, with exact axes and masks."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

WIDTH, HEIGHT = 640, 480
DESK = (175, 185, 190)
RED, BLUE, GREEN, YELLOW, BLACK = (40, 35, 200), (190, 80, 30), (60, 150, 40), (40, 205, 225), (30, 30, 30)

#: Points that a cable passes through.
WAVE = ((80, 300), (200, 170), (330, 250), (450, 330), (570, 200))
ARCH = ((130, 420), (200, 130), (380, 70), (500, 400))
LOOP = ((70, 380), (300, 300), (400, 150), (300, 90), (230, 190), (380, 350), (580, 390))


class Cable(NamedTuple):
    colour: tuple  # BGR
    through: tuple = WAVE
    width: float = 8.0

    @property
    def axis(self):
        """(points, 2), under a pixel apart. Pixel (0, 0) spans 0 to 1."""
        knots = np.append(0, np.linalg.norm(np.diff(self.through, axis=0), axis=1).cumsum())
        return CubicSpline(knots, self.through, bc_type="natural")(np.arange(0, knots[-1], 0.5))


class Shot(NamedTuple):
    bgr: np.ndarray
    masks: list  # of each cable, hidden parts included

    def box(self, index=0):
        return cv2.boundingRect(self.masks[index])


def photograph(*cables, desk=DESK, light=1.0, seed=0):
    """Round, glossy cables with soft shadows; each lies on those before it. `desk` may be a picture."""
    scene, masks = np.full((HEIGHT, WIDTH, 3), desk, np.float32), []
    for cable in cables:
        away = _distances(cable.axis)[..., None]
        cover = np.clip(cable.width / 2 + 0.5 - away, 0, 1)
        shadow = cv2.GaussianBlur(np.roll(cover, (4, 3), (0, 1)), (0, 0), 2.5)[..., None]
        facing = np.sqrt(np.clip(1 - (2 * away / cable.width) ** 2, 0, 1))
        surface = np.float32(cable.colour) * (0.7 + 0.3 * facing) + 15 * facing**8
        scene = cover * surface + (1 - cover) * scene * (1 - 0.3 * shadow)
        masks.append(np.uint8(255) * (cover[..., 0] > 0.5))
    noise = np.random.default_rng(seed).normal(0, 2, scene.shape)
    return Shot((cv2.GaussianBlur(scene, (0, 0), 0.6) * light + noise).clip(0, 255).astype(np.uint8), masks)


def portrait(cable):
    """A teaching picture and its mask."""
    shot = photograph(cable)
    return shot.bgr, shot.masks[0]


def _distances(axis, zoom=3):
    """From each pixel's centre to the axis, which is drawn finer than a pixel for that."""
    lines = np.ones((HEIGHT * zoom, WIDTH * zoom), np.uint8)
    cv2.polylines(lines, [np.int32(axis * zoom)], False, 0)
    return cv2.distanceTransform(lines, cv2.DIST_L2, 5)[zoom // 2 :: zoom, zoom // 2 :: zoom] / zoom
