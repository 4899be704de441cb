"""Scenes that need no labels: an object's pictures, pasted into photographs of other things."""

import cv2
import numpy as np

from spor_ros.core.view import View
from spor_ros.rigid.fit.clutter import Clutter, rotation
from spor_ros.rigid.fit.synthesis import Synthesiser
from spor_ros.rigid.light import estimate_gains, sample_pixels
from spor_ros.rigid.sprites import gains_of, make_sprite, object_pixels

PLAIN_SHARE = 0.3  # of rooms: a bare wall or table
UPRIGHT_SHARE, HIDDEN_SHARE = 0.7, 0.4
SURROUNDED_SHARE = 0.5  # of instances, which bring their own shadow and ground
SIZES = 26, 130  # roots of a pasted thing's area


class Stage:
    """`taught` are the views that a model knows, and `others` show the same object from other sides."""

    def __init__(self, taught, others, rooms, rng):
        self._views, self._rooms, self._rng = others * 3 + taught[: len(others)], rooms, rng
        sprites = [make_sprite(view) for view in taught]
        palette = np.concatenate([object_pixels(sprite) for sprite in sprites])
        self._decoy, self._clutter = Synthesiser(sprites, palette, rng).decoy, Clutter(sprites, palette, rng)

    def scene(self, instances, decoys):
        """A picture, and the left, top, right and bottom of each instance in it."""
        rng, canvas, taken = self._rng, self._room(), []
        gains = estimate_gains(sample_pixels(canvas))
        for _ in range(decoys):
            self._paste(canvas, View(*self._decoy(recoloured_share=0)[:2]), 1 / gains, taken, is_decoy=True)
        views = [self._views[n] for n in rng.integers(len(self._views), size=instances)]
        boxes = [self._paste(canvas, view, gains_of(view) / gains, taken) for view in views]
        return canvas, np.array([box for box in boxes if box], np.float32).reshape(-1, 4)

    def _room(self):
        rng = self._rng
        if rng.random() < PLAIN_SHARE:
            shade = np.exp(0.08 * self._clutter.noise((320, 240), 5)) + rng.normal(0, 0.01, (240, 320))
            return cv2.resize(cv2.convertScaleAbs(shade[..., None] * self._clutter.colour()), (640, 480))
        room = cv2.flip(self._rooms[rng.integers(len(self._rooms))], 1)
        if rng.random() < 0.25:
            x, y = rng.integers(0, np.array(room.shape[1::-1]) // 4, (2, 2)).T
            room = cv2.resize(room[y[0] : -y[1] - 1, x[0] : -x[1] - 1], room.shape[1::-1])
        return np.ascontiguousarray(room[..., rng.permutation(3)]) if rng.random() < 0.5 else room

    def _paste(self, canvas, view, light, taken, is_decoy=False):
        """Its box, or None if the place was taken."""
        rng, clutter, own_size = self._rng, self._clutter, np.count_nonzero(view.mask) ** 0.5
        size = clutter.between(SIZES[0], np.clip(1.6 * own_size, 60, SIZES[1]))
        centre = rng.uniform(0.6 * size, np.array(canvas.shape[1::-1]) - 0.6 * size)
        if not own_size or any(np.hypot(*(centre - other)) < 1.2 * (size + reach) for other, reach in taken):
            return None
        taken.append((centre, size))

        shrink = min(1.2 * size / own_size, 1)
        bgr, mask = (cv2.resize(each, None, None, shrink, shrink, cv2.INTER_AREA) for each in view[:2])
        turn = rotation(rng.normal(0, 0.25)) if rng.random() < UPRIGHT_SHARE else clutter.turn()
        axes, stretch, zoom = clutter.turn(), rng.lognormal(0, 0.06), size / own_size / shrink
        linear = zoom * turn @ axes @ np.diag([stretch, 1 / stretch]) @ axes.T
        x, y, width, height = cv2.boundingRect(mask)
        reach = int(0.8 * zoom * max(width, height) + 8)
        left, top = np.maximum(centre.astype(int) - reach, 0)
        window = canvas[top : int(centre[1]) + reach, left : int(centre[0]) + reach]
        warp = np.column_stack([linear, centre - (left, top) - linear @ (x + width / 2, y + height / 2)])
        sides = window.shape[1::-1]

        mask = cv2.warpAffine(mask, warp, sides)
        light = light * rng.lognormal(0, 0.18) * rng.lognormal(0, 0.035, 3)
        bgr = cv2.warpAffine(bgr, warp, sides, borderMode=cv2.BORDER_REFLECT) * light.astype(np.float32)
        bgr *= np.exp(0.08 * clutter.noise(sides, 3))[..., None]
        cover = cv2.GaussianBlur(mask / np.float32(255), (0, 0), 0.6)
        if not is_decoy and rng.random() < SURROUNDED_SHARE:
            cover = np.maximum(cover, np.minimum(3 * cv2.blur(cover, (int(size / 2),) * 2), 1))
        if rng.random() < HIDDEN_SHARE:
            self._hide(bgr, cover, centre - (left, top), size)
        bgr = cv2.GaussianBlur(bgr, (0, 0), rng.choice([0.3, 0.3, 0.6, 1.2]))
        window[:] = cv2.blendLinear(cv2.convertScaleAbs(bgr), window, cover, 1 - cover)
        x, y, width, height = cv2.boundingRect(mask // 128)
        return left + x, top + y, left + x + width, top + y + height

    def _hide(self, bgr, cover, centre, size):
        rng, room = self._rng, self._rooms[self._rng.integers(len(self._rooms))]
        centre = centre + self._clutter.turn()[0] * size * rng.uniform(0.4, 0.8)
        shape = self._clutter.polygon(centre, size * rng.uniform(0.3, 0.6))
        hidden = cv2.fillPoly(np.zeros(cover.shape, np.uint8), [shape], (1,)) > 0
        (x, y), (height, width) = rng.integers(200, size=2), cover.shape
        piece = cv2.resize(room[y : y + height // 2 + 1, x : x + width // 2 + 1], (width, height))
        bgr[hidden], cover[hidden] = piece[hidden], 1
