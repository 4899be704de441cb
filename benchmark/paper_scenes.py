"""The paper's test scenes, 320x240, made from photographs of real objects."""

import cv2
import numpy as np

from spor_ros.core.images import filtering
from spor_ros.core.view import View
from spor_ros.rigid.fit.clutter import rotation

FRAME = 320, 240
SIZE = 60  # root of the object's area when it is taught
SIZE_RANGE = 0.8, 1.25
HIDDEN_SHARE = 0.3
EXPOSURES, SIDE_LIGHT, CAST = (0.55, 1.4), 0.25, 0.1  # gains, and then log gains
SLANT = np.radians(40)
UNCHANGED, OCCLUSION, TURN, LIGHTING, FLAT_TURN, OTHER_SIDE = CHANGES = (
    "place and size only",
    "occlusion",
    "rotation in the plane",
    "lighting",
    "rotation in depth, of a flat copy",
    "rotation in depth, other photographs",
)


def at_taught_size(view):
    zoom = SIZE / np.count_nonzero(view.mask) ** 0.5
    bgr, mask = (cv2.resize(each, None, None, zoom, zoom, filtering(zoom)) for each in view[:2])
    return View(bgr, (mask > 127) * np.uint8(255))


def bare_table(rng):
    """A grey surface under uneven light."""
    shades = rng.normal(rng.uniform(110, 170), 6, (3, 3)).astype(np.float32)
    return np.dstack([cv2.resize(shades, FRAME, interpolation=cv2.INTER_CUBIC)] * 3)


def room(file):
    return cv2.resize(cv2.imread(str(file)), FRAME, interpolation=cv2.INTER_AREA)


def make_scene(view, change, backdrop, rng):
    """The view on the backdrop under one of CHANGES, and its box."""
    linear = rng.uniform(*SIZE_RANGE) * rotation(rng.uniform(0, 2 * np.pi) if change == TURN else 0)
    if change == FLAT_TURN:
        axes = rotation(rng.uniform(0, np.pi))
        linear = linear @ axes @ np.diag([np.cos(SLANT), 1]) @ axes.T
    x, y, width, height = cv2.boundingRect(view.mask)
    centre = np.divide(FRAME, 2) + rng.uniform(-1, 1, 2) * (60, 25)
    warp = np.column_stack([linear, centre - linear @ (x + width / 2, y + height / 2)])
    bgr, mask = (cv2.warpAffine(each, warp, FRAME) for each in view[:2])

    alpha = mask[..., None] / 255
    canvas = alpha * bgr + (1 - alpha) * backdrop
    across = (np.indices(FRAME).T - centre) @ rotation(rng.uniform(0, 2 * np.pi))[0]
    if change == OCCLUSION:  # by a card, from a random side
        edge = np.quantile(across[mask > 127], 1 - HIDDEN_SHARE)
        canvas[(across > edge) & (across < edge + SIZE)] = rng.uniform(60, 220)
    if change == LIGHTING:
        side_light = np.exp(SIDE_LIGHT * np.tanh(across / SIZE))[..., None]
        canvas *= rng.choice(EXPOSURES) * side_light * np.exp(rng.choice([-CAST, CAST]) * np.arange(-1, 2))
    return with_noise(canvas, rng), cv2.boundingRect(mask // 128)


def with_noise(canvas, rng):
    return (canvas + rng.normal(0, 2, canvas.shape)).clip(0, 255).astype(np.uint8)
