"""Sweeping a view's portrait over the frame. Unlike the other stages, it needs no good outline."""

import math

import cv2
import numpy as np

from ...core.jit import f32
from ...core.observation import Observation
from ...core.patches import chained, size_of, turn_about, warped
from ...core.polygons import box_round, mapped
from ..portraits import SIDE, Portraits, aligned

SIZE = 13.0  # the root of the object's area while it is swept
RIM = 1  # pixel of ground round it, without which a plain thing would be blank
GUESSES = [(1, 0), (0.8, 0), (1.25, 0), (1, 0.35), (1, -0.35), (0.64, 0), (1.56, 0)]  # of zoom and turn
PIXELS = 60_000  # that one frame may sweep; the guesses take turns if the object is small
KEPT, ALIGNMENTS = 2, 2
MIN_CORRELATION = 0.4
TURN_PERIOD = 0.031  # seconds; no multiple of it is a camera's period


def sweep(portraits: Portraits, view: int, last_pose: np.ndarray, seen: Observation) -> np.ndarray:
    """The best few poses of a view, at about the size and turn of its `last_pose`. All map to the frame."""
    grey, found, swept = cv2.cvtColor(seen.small, cv2.COLOR_BGR2GRAY), [], 0
    ours = cv2.GaussianBlur(portraits.colours[view, ..., 0], (0, 0), 0.4 * SIDE / SIZE)
    size, first = size_of(last_pose), int(seen.seconds / TURN_PERIOD) % len(GUESSES)
    hull = mapped(
        cv2.convexHull(cv2.findNonZero(portraits.masks[view])).reshape(-1, 2), portraits.to_view[view]
    )
    for zoom, turn in GUESSES[first:] + GUESSES[:first]:
        shrink = min(SIZE / (size * zoom), grey.shape[1] / seen.size[0])
        shape = [max(round(side * shrink), 1) for side in seen.size]
        if swept and swept + math.prod(shape) > PIXELS:
            break
        swept += math.prod(shape)
        pose = chained(turn_about(np.zeros(2), turn, zoom), last_pose)
        left, top, right, bottom = shrink * box_round(mapped(hull, pose))
        to_template = chained(pose, portraits.to_view[view]) * shrink
        to_template[:, 2] -= left - RIM, top - RIM
        sides = math.ceil(right - left + 2 * RIM), math.ceil(bottom - top + 2 * RIM)
        if sides[0] < shape[0] and sides[1] < shape[1]:
            template = warped(ours, cv2.invertAffineTransform(to_template), sides)
            picture = cv2.resize(grey, shape, interpolation=cv2.INTER_AREA)
            _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(picture, template, cv2.TM_CCOEFF_NORMED))
            pose[:, 2] += (x + RIM - left) / shrink, (y + RIM - top) / shrink
            found.append((best, pose))
    poses = [pose for best, pose in sorted(found, key=lambda each: -each[0])[:KEPT] if best > MIN_CORRELATION]
    for _ in range(ALIGNMENTS):
        poses = [aligned(portraits, view, pose, seen) for pose in poses]
    return np.array(poses, f32).reshape(-1, 2, 3)
