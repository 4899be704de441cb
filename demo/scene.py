"""A synthetic desk, with exact boxes and depth."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from . import solids

WIDTH, HEIGHT, FOCAL_LENGTH = 640, 480, 600.0
WALL = 2.0  # metres away


class Thing(NamedTuple):
    solid: Callable
    colour: tuple  # BGR
    x: float = WIDTH / 2
    y: float = HEIGHT / 2
    size: float = 150  # pixels across its render, of which it fills about 80%
    yaw: float = 0.0
    roll: float = 0.0  # radians, counter-clockwise
    distance: float = 1.0  # metres

    def at(self, x, y, **changes):
        return self._replace(x=x, y=y, **changes)


class Shot(NamedTuple):
    bgr: np.ndarray
    depth: np.ndarray  # metres
    masks: list  # of each thing, hidden parts included

    def box(self, index=0):
        return cv2.boundingRect(self.masks[index])

    def loose_box(self, index=0):
        x, y, width, height = self.box(index)
        return x - width / 8, y - height / 8, width * 1.25, height * 1.25


MUG = Thing(solids.mug, (60, 60, 215))
DUCK = Thing(solids.duck, (50, 205, 245))
MALLET = Thing(solids.mallet, (48, 44, 42))
BOTTLE = Thing(solids.bottle, (240, 240, 235))
CARTON = Thing(solids.carton, (165, 115, 60), yaw=0.5)
CLUTTER = (
    Thing(solids.carton, (95, 150, 90), 70, 130, 190, 0.7),
    Thing(solids.carton, (200, 205, 210), 565, 110, 170, -0.4),
    Thing(solids.tin, (150, 150, 155), 250, 140, 100),
    Thing(solids.ball, (60, 70, 205), 460, 165, 75),
    Thing(solids.book, (120, 70, 110), 90, 400, 220, 0.4),
    Thing(solids.book, (70, 190, 230), 570, 420, 150, -0.7),
    Thing(solids.tin, (55, 50, 50), 345, 440, 85),
)


def photograph(*things):
    """The things among the clutter, each in front of the ones before it."""
    canvas, depth = (layer.copy() for layer in _cluttered_desk())
    masks = [_draw(canvas, depth, thing) for thing in things]
    return Shot(cv2.convertScaleAbs(cv2.GaussianBlur(canvas, (0, 0), 0.7) + _grain()), depth, masks)


def portrait(thing):
    """A teaching picture and its mask: the thing alone, close up, on grey."""
    canvas, depth = np.full((200, 200, 3), 170, np.float32), np.empty((200, 200), np.float32)
    mask = _draw(canvas, depth, thing.at(100, 100, size=170))
    return cv2.convertScaleAbs(canvas), mask


def _draw(canvas, depth, thing):
    zoom, side = thing.size / solids.SIDE, solids.SIDE
    warp = cv2.getRotationMatrix2D(((side - 1) / 2,) * 2, np.degrees(thing.roll), zoom)
    left, top = (max(int(centre - thing.size), 0) for centre in (thing.x, thing.y))
    window = np.s_[top : int(thing.y + thing.size), left : int(thing.x + thing.size)]
    warp[:, 2] += thing.x - left - side / 2, thing.y - top - side / 2
    layers = cv2.GaussianBlur(solids.render(thing.solid, thing.yaw), (0, 0), 0.4 / zoom)
    diffuse, highlight, height, cover = cv2.split(cv2.warpAffine(layers, warp, canvas[window].shape[1::-1]))

    fall = max(1, int(thing.size / 25))
    shadow = cv2.blur(np.pad(cover, ((fall, 0), (fall, 0)))[:-fall, :-fall], (3 * fall, 3 * fall))
    canvas[window] *= ((1 - 0.4 * shadow) * (1 - cover))[..., None]
    canvas[window] += diffuse[..., None] * np.float32(thing.colour) + 60 * highlight[..., None]
    mask = np.zeros(depth.shape, np.uint8)
    mask[window][cover > 0.5] = 255
    np.copyto(depth[window], thing.distance * (1 - height * thing.size / 2 / FOCAL_LENGTH), where=cover > 0.5)
    return mask


@cache
def _cluttered_desk():
    rng = np.random.default_rng(0)
    wood = cv2.resize(rng.normal(1, 0.03, (90, 6)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    canvas = (wood[..., None] * (135, 160, 182)).astype(np.float32)
    canvas[:140] = 205, 205, 203
    cv2.fillPoly(canvas, [np.array([(395, 330), (520, 318), (560, 392), (415, 410)])], (236, 236, 236))
    for line in range(6):
        cv2.line(
            canvas, (410 + 3 * line, 341 + 11 * line), (510 + 5 * line, 331 + 10 * line), (130, 125, 125)
        )
    cv2.ellipse(canvas, (200, 480), (95, 75), 20, 150, 370, (40, 40, 40), 4)
    canvas *= np.linspace(1.05, 0.85, WIDTH, dtype=np.float32)[:, None]
    depth = np.full((HEIGHT, WIDTH), WALL, np.float32)
    for thing in CLUTTER:
        _draw(canvas, depth, thing._replace(distance=1.6))
    return canvas, depth


@cache
def _grain():
    return np.random.default_rng(1).normal(0, 1.5, (HEIGHT, WIDTH, 3)).astype(np.float32)
