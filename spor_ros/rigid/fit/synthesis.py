"""Scenes in which an object's place is known: what teaching learns from, in place of labels."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ...core.jit import f32
from ...core.patches import size_of
from ..sprites import SPRITE_SIZE, Sprite, core_of, reflect_into
from .clutter import Clutter, rotation

WIDTH, HEIGHT = 320, 240
BACKDROPS = 8
INSTANCES, DECOYS = 3, 2  # in a scene, at most
UPRIGHT_SHARE = 0.7  # things mostly stand as they did when taught
OCCLUDED_SHARE = 0.5
RECOLOURED_SHARE = 0.3  # of decoys; the others have the object's colour and another shape
BAR_SHARE, ROUNDED_SHARE = 0.25, 0.6  # of those others: door frames and legs, and shaded solids
BEND = 4.0  # sprite pixels; stands in for a change of viewpoint
STRETCH = 0.12
EXPOSURE_SPREAD, CAST_SPREAD, SHADE_SPREAD = 0.2, 0.05, 0.12  # deviations of log gains


class Scene(NamedTuple):
    bgr: np.ndarray
    view: int
    poses: np.ndarray  # of each instance of that view


class Synthesiser:
    def __init__(
        self, sprites: list[Sprite], palette: np.ndarray, rng: np.random.Generator, backdrops: int = BACKDROPS
    ) -> None:
        self._rng = rng
        self._clutter = Clutter(sprites, palette, rng)
        self._cutouts = [_crop(sprite) for sprite in sprites]
        self._backdrops = [
            self._clutter.backdrop((WIDTH * 3 // 2, HEIGHT * 3 // 2)) for _ in range(backdrops)
        ]
        self._grain = rng.standard_normal((HEIGHT * 3 // 2, WIDTH * 3 // 2, 3), f32)

    def scenes(self, count: int) -> Iterator[Scene]:
        """Each shows one view a few times, among decoys."""
        rng, clutter = self._rng, self._clutter
        for index in range(count):
            view = index % len(self._cutouts)
            canvas = self._canvas(WIDTH, HEIGHT)
            for _ in range(DECOYS):
                self._paste(canvas, self.decoy(), self._pose(clutter.between(12, 70)))
            poses = self._poses_apart()
            for pose in poses:
                self._paste(canvas, self._cutouts[view], pose)
                if rng.random() < OCCLUDED_SHARE:
                    self._occlude(canvas, pose)
            yield Scene(self._add_grain(canvas), view, np.array(poses, f32))

    def _canvas(self, width: int, height: int) -> np.ndarray:
        window = self._window(self._backdrops[self._rng.integers(len(self._backdrops))], width, height)
        return cv2.flip(window, int(self._rng.integers(-1, 2)))

    def _add_grain(self, canvas: np.ndarray) -> np.ndarray:
        grain = self._window(self._grain, canvas.shape[1], canvas.shape[0])
        return cv2.addWeighted(canvas, 1, grain, self._rng.uniform(0, 2), 0, dtype=cv2.CV_8U)

    def _window(self, image: np.ndarray, width: int, height: int) -> np.ndarray:
        x, y = self._rng.integers(image.shape[1] - width), self._rng.integers(image.shape[0] - height)
        return image[y : y + height, x : x + width]

    def _deform(self, turn: np.ndarray, size: float) -> np.ndarray:
        axes, stretch = self._clutter.turn(), self._rng.lognormal(0, STRETCH)
        return turn @ axes @ np.diag([size * stretch, size / stretch]) @ axes.T

    def _pose(self, size: float) -> np.ndarray:
        rng = self._rng
        turn = rotation(rng.normal(0, 0.35)) if rng.random() < UPRIGHT_SHARE else self._clutter.turn()
        linear, margin = self._deform(turn, size), min(size / 2, 0.4 * HEIGHT)
        return np.column_stack([linear, rng.uniform((margin, margin), (WIDTH - margin, HEIGHT - margin))])

    def _poses_apart(self) -> list[np.ndarray]:
        poses = [self._pose(self._clutter.between(13, 110))]
        for _ in range(4 * INSTANCES):
            pose = self._pose(self._clutter.between(13, 50))
            if all(
                np.hypot(*(pose - other)[:, 2]) > 0.9 * (size_of(pose) + size_of(other)) for other in poses
            ):
                poses.append(pose)
            if len(poses) == INSTANCES:
                break
        return poses

    def decoy(self, recoloured_share: float = RECOLOURED_SHARE) -> Sprite:
        """A thing with the object's shape or with its colour, but not both."""
        rng, clutter = self._rng, self._clutter
        cutout = self._cutouts[rng.integers(len(self._cutouts))]
        if rng.random() < recoloured_share:
            gains = np.exp(rng.uniform(0.25, 0.6) * rng.permutation([1, -1, 0]))
            return cutout._replace(bgr=cv2.transform(cutout.bgr, np.diag(gains)))
        size = np.array(cutout.mask.shape[::-1])
        if rng.random() < BAR_SHARE:
            half_sides = np.where(size == size.max(), size / 2 - 2, clutter.between(3, 14))
            shape = (size / 2 + half_sides * [(-1, -1), (1, -1), (1, 1), (-1, 1)]).astype(np.int32)
        else:
            shape = clutter.polygon(size / 2, 0.45 * size.min())
        mask = cv2.fillPoly(np.zeros_like(cutout.mask), [shape], (255,), cv2.LINE_AA)
        bgr = np.full_like(cutout.bgr, clutter.colour(lookalike_share=1))
        for _ in range(rng.integers(4)):
            clutter.paint(bgr, clutter.polygon(rng.random(2) * size, rng.uniform(5, 25)), lookalike_share=0.8)
        if rng.random() < ROUNDED_SHARE:
            bgr = clutter.round_off(bgr, mask)
        return cutout._replace(bgr=bgr, mask=mask)

    def _bend_and_light(self, cutout: Sprite, max_bend: float) -> np.ndarray:
        """BGRA. The surface slides against the outline, as it does when a solid turns."""
        rng, noise = self._rng, self._clutter.noise
        size = height, width = cutout.mask.shape
        bend = rng.uniform(0, max_bend)
        outline = np.indices(size, f32)[::-1].transpose(1, 2, 0) + bend * noise((width, height), 4, 2)
        surface = outline + bend * noise((width, height), 3, 2)
        alpha = cv2.remap(cutout.mask, outline[..., 0], outline[..., 1], cv2.INTER_LINEAR)
        bgr = cv2.remap(
            cutout.bgr, surface[..., 0], surface[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        shade = np.exp(SHADE_SPREAD * noise((width, height), 4) + rng.normal(0, EXPOSURE_SPREAD))
        light = cv2.merge([shade * f32(gain) for gain in rng.lognormal(0, CAST_SPREAD, 3)])
        return np.dstack([cv2.multiply(bgr, light, dtype=cv2.CV_8U), alpha])

    def _paste(self, canvas: np.ndarray, cutout: Sprite, pose: np.ndarray, max_bend: float = BEND) -> None:
        blur = self._rng.uniform(0.35, 0.7) * max(SPRITE_SIZE / size_of(pose), 1)
        layer = cv2.GaussianBlur(self._bend_and_light(cutout, max_bend), (0, 0), blur)
        height, width = cutout.mask.shape
        linear = pose[:, :2] / SPRITE_SIZE
        corners = ([[0, 0], [width, 0], [0, height], [width, height]] - cutout.centre) @ linear.T + pose[:, 2]
        left, top = np.maximum(corners.min(axis=0), 0).astype(int)
        right, bottom = np.minimum(corners.max(axis=0) + 1, canvas.shape[1::-1]).astype(int)
        # OpenCV counts from pixel centres.
        shift = pose[:, 2] - 0.5 - (left, top) - linear @ (cutout.centre - 0.5)
        layer = cv2.warpAffine(
            layer, np.column_stack([linear, shift]), (int(right - left), int(bottom - top))
        )
        alpha, window = layer[..., 3] / f32(255), canvas[top:bottom, left:right]
        window[:] = cv2.blendLinear(layer[..., :3], window, alpha, 1 - alpha)

    def _occlude(self, canvas: np.ndarray, pose: np.ndarray) -> None:
        rng, clutter, size = self._rng, self._clutter, size_of(pose)
        centre = pose[:, 2] + clutter.turn()[0] * size * rng.uniform(0.4, 0.8)
        cover = clutter.paste_photo if rng.random() < 0.5 else clutter.paint
        cover(canvas, clutter.polygon(centre, size * rng.uniform(0.3, 0.6)))


def _crop(sprite: Sprite, margin: int = 4) -> Sprite:
    x, y, width, height = cv2.boundingRect(sprite.mask)
    window = np.s_[y - margin : y + height + margin, x - margin : x + width + margin]
    centre = sprite.centre - (x - margin, y - margin)
    cutout = sprite._replace(bgr=sprite.bgr[window].copy(), mask=sprite.mask[window].copy(), centre=centre)
    # Blur would otherwise give every pasted object a halo of its teaching background.
    return cutout._replace(bgr=reflect_into(cutout.bgr, ~core_of(cutout)))
