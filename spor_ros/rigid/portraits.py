"""A closer look than the cues take: a candidate, pixel by pixel, beside the view that it matched.

Nothing further than two pixels from the object counts, so it is known again wherever it is put.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..core.jit import f32
from ..core.observation import Observation
from ..core.patches import TO_COLOURS, chained, fit_motion, flow_between, sample, warped
from .sprites import SPRITE_SIZE, Sprite

SIDE, MARGIN = 56, 5  # pixels
FINE, COARSE = 0.9, 3.5  # blurs, between which the surface's detail lies
SURFACE_NOISE, EDGE_NOISE = 4, 400  # squared grey levels, and squared Sobel responses
CONTRAST_NOISE = 9  # squared grey levels
EDGE_BLUR = 1.1
SQUARE = np.ones((3, 3), np.uint8)


class Portraits(NamedTuple):
    """Arrays with a row for each view. Whatever its shape, the object is stretched to fill the portrait."""

    colours: np.ndarray  # (SIDE, SIDE, 3)
    masks: np.ndarray
    to_view: np.ndarray  # (2, 3), into the view's own coordinates


class Likeness(NamedTuple):
    surface: float  # a correlation, as is the next
    edges: float
    contrast: float  # how much that differs: 0 for not at all


def make_portraits(sprites: list[Sprite]) -> Portraits:
    return Portraits(*map(np.array, zip(*map(_portray, sprites))))


def _portray(sprite: Sprite) -> Portraits:
    corner, sides = np.reshape(cv2.boundingRect(sprite.mask), (2, 2))
    steps = sides / (SIDE - 2 * MARGIN)
    to_sprite = np.column_stack([np.diag(steps), corner - MARGIN * steps])
    bgr, mask = (warped(each, to_sprite, (SIDE, SIDE)) for each in (sprite.bgr, sprite.mask))
    to_view = (to_sprite - np.outer(sprite.centre, (0, 0, 1))) / SPRITE_SIZE
    return Portraits(cv2.transform(bgr, TO_COLOURS), mask // 128, to_view)


def aligned(portraits: Portraits, view: int, pose: np.ndarray, seen: Observation) -> np.ndarray:
    """The pose, moved so that the surface fits. One that was fitted to the outline leaves it a little off."""
    ours, mask, to_view = (
        portraits.colours[view, ..., 0].copy(),
        portraits.masks[view],
        portraits.to_view[view],
    )
    to_frame = chained(pose, to_view)
    theirs = cv2.cvtColor(sample(seen, to_frame, (SIDE, SIDE)), cv2.COLOR_BGR2GRAY)
    theirs = cv2.convertScaleAbs(theirs, alpha=cv2.mean(ours, mask)[0] / (cv2.mean(theirs, mask)[0] + 1))
    to_frame = chained(to_frame, fit_motion(flow_between(ours, theirs), mask))
    return chained(to_frame, cv2.invertAffineTransform(to_view))


def compare(
    portraits: Portraits, view: int, pose: np.ndarray, seen: Observation, gains: np.ndarray
) -> Likeness:
    """With the frame, near where `pose` puts the view."""
    colours, mask, to_view = (each[view] for each in portraits)
    bgr = sample(seen, chained(aligned(portraits, view, pose, seen), to_view), (SIDE, SIDE))
    pair = colours.astype(f32), cv2.transform(bgr, TO_COLOURS * np.append(gains, 1)).astype(f32)
    inner, outer = cv2.erode(mask, SQUARE), cv2.dilate(mask, SQUARE, iterations=2)
    variances = [float((cv2.meanStdDev(each, mask=inner)[1] ** 2).mean()) + CONTRAST_NOISE for each in pair]
    return Likeness(_surfaces(*pair, inner), _edges(*pair, outer), abs(math.log(variances[0] / variances[1])))


def _surfaces(ours: np.ndarray, theirs: np.ndarray, mask: np.ndarray) -> float:
    """Faint detail counts as much as bold, as a plain thing has no other."""
    weights = cv2.merge([mask.astype(f32)] * 3)
    fine, coarse = (weights / (_blur(weights, sigma) + f32(1e-4)) for sigma in (FINE, COARSE))

    def detail(colours: np.ndarray) -> np.ndarray:
        steps = _blur(colours * weights, FINE) * fine - _blur(colours * weights, COARSE) * coarse
        return steps / np.sqrt(_blur(_dot(steps, steps), COARSE) + SURFACE_NOISE)[..., None]

    return _cosine(detail(ours), detail(theirs))


def _edges(ours: np.ndarray, theirs: np.ndarray, mask: np.ndarray) -> float:
    """By direction alone: whether an outline is lighter or darker than its ground depends on the ground."""

    def directions(colours: np.ndarray) -> np.ndarray:
        smooth = _blur(colours, FINE)
        x, y = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
        xx, xy, yy = _dot(x, x), _dot(x, y), _dot(y, y)
        return np.array(
            [_blur(each / (xx + yy + EDGE_NOISE), EDGE_BLUR) * mask for each in (xx - yy, 2 * xy)]
        )

    return _cosine(directions(ours), directions(theirs))


def _blur(picture: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(picture, (2 * round(2 * sigma) + 1,) * 2, sigma)


def _dot(colours: np.ndarray, others: np.ndarray) -> np.ndarray:
    return cv2.transform(colours * others, np.ones((1, 3), f32))


def _cosine(ours: np.ndarray, theirs: np.ndarray) -> float:
    return float(np.vdot(ours, theirs) / np.sqrt(np.vdot(ours, ours) * np.vdot(theirs, theirs) + 1))
