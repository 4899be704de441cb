"""Random things to stand behind, beside and in front of an object in synthesised scenes."""

import cv2
import numpy as np

from ...core.images import grow
from ...core.jit import f32
from ..sprites import Sprite, reflect_into

SHAPES = 200
LOOKALIKE_SHARE = 0.04  # of plain shapes, which get one of the object's own colours
BUSY_SURROUNDINGS = 20  # deviation in grey levels above which teaching pictures make useful clutter


def rotation(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


class Clutter:
    """Draws shapes, print and pieces of the teaching pictures' surroundings."""

    def __init__(self, sprites: list[Sprite], palette: np.ndarray, rng: np.random.Generator) -> None:
        self._palette, self._rng = palette, rng
        self._photos = [reflect_into(sprite.bgr, grow(sprite.mask, 3) > 0) for sprite in sprites]
        self._photo_share = (
            0.9 if np.mean([photo.std() for photo in self._photos]) > BUSY_SURROUNDINGS else 0.15
        )
        self._shapes = [self._make_shape() for _ in range(SHAPES)]

    def between(self, low: float, high: float) -> float:
        """A size, as likely to be doubled as halved."""
        return low * (high / low) ** self._rng.random()

    def turn(self) -> np.ndarray:
        return rotation(self._rng.uniform(0, 2 * np.pi))

    def noise(self, size: tuple[int, int], cells: int, channels: int = 1) -> np.ndarray:
        """A smooth random field of unit deviation."""
        coarse = self._rng.standard_normal((cells, cells, channels), f32)
        return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)

    def polygon(self, centre: np.ndarray, radius: float) -> np.ndarray:
        return (self._shapes[self._rng.integers(SHAPES)] * radius + centre).astype(np.int32)

    def colour(self, lookalike_share: float = 0) -> np.ndarray:
        """Mostly near grey, as rooms are."""
        rng = self._rng
        if rng.random() < lookalike_share:
            own = self._palette[rng.integers(len(self._palette))]
            return np.minimum(own * rng.lognormal(0, 0.2) * rng.lognormal(0, 0.06, 3), 255)
        saturation = (0.03, 0.03, 0.12, 0.45)[rng.integers(4)]
        return np.minimum(255 * rng.uniform(0.2, 1) ** 2 * rng.lognormal(0, saturation, 3), 255)

    def paint(self, canvas: np.ndarray, polygon: np.ndarray, lookalike_share: float = 0) -> None:
        cv2.fillPoly(canvas, [polygon], self.colour(lookalike_share).tolist(), cv2.LINE_AA)

    def paste_photo(self, canvas: np.ndarray, polygon: np.ndarray) -> None:
        self._paste(canvas, polygon, self._photos[self._rng.integers(len(self._photos))])

    def round_off(self, bgr: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """Shade a flat shape as if it bulged, under a lamp to one side."""
        height = cv2.GaussianBlur(
            mask.astype(f32), (0, 0), self.between(3, 10), borderType=cv2.BORDER_CONSTANT
        )
        x, y = self.turn()[0]
        slope = cv2.addWeighted(cv2.Sobel(height, -1, 1, 0), x, cv2.Sobel(height, -1, 0, 1), y, 0)
        shade = np.exp(self._rng.uniform(0.2, 0.7) * (slope / (slope.max() + 1e-6) + height / 255 - 0.8))
        return cv2.multiply(bgr, cv2.merge([shade] * 3), dtype=cv2.CV_8U)

    def backdrop(self, size: tuple[int, int]) -> np.ndarray:
        """Shapes of every size, the smaller on top, under uneven light."""
        rng = self._rng
        canvas = np.full((size[1], size[0], 3), self.colour(), np.uint8)
        radii = [self.between(25, 140) for _ in range(25)]
        radii += [self.between(3, 25) for _ in range(rng.choice([15, 125, 375]))]
        for radius in sorted(radii, reverse=True):
            centre = rng.random(2) * size
            if radius > 20 and rng.random() < self._photo_share:
                self.paste_photo(canvas, self.polygon(centre, radius))
            elif rng.random() < 0.2:
                line = self.polygon(centre, 2 * radius)
                thickness = int(rng.integers(1, 4))
                cv2.polylines(
                    canvas,
                    [line[: len(line) * 2 // 3]],
                    False,
                    self.colour().tolist(),
                    thickness,
                    cv2.LINE_AA,
                )
            else:
                self.paint(canvas, self.polygon(centre, radius), LOOKALIKE_SHARE)
        for _ in range(rng.integers(3, 14)):
            self._paste(canvas, self.polygon(rng.random(2) * size, self.between(15, 70)), self._print())
        shade = np.exp(0.15 * self.noise(size, 12) + 0.06 * self.noise(size, 60))
        return cv2.multiply(canvas, cv2.merge([shade] * 3), dtype=cv2.CV_8U)

    def _make_shape(self) -> np.ndarray:
        rng = self._rng
        angles = np.linspace(0, 2 * np.pi, (4, 4, 6, 20)[rng.integers(4)], endpoint=False) + np.pi / 4
        radii = 1 + rng.uniform(0, 0.3) * np.sin(angles * rng.integers(1, 5) + rng.uniform(0, 2 * np.pi))
        stretch = rng.lognormal(0, 0.4)
        return (
            np.column_stack([radii * np.cos(angles) * stretch, radii * np.sin(angles) / stretch])
            @ self.turn()
        )

    def _print(self) -> np.ndarray:
        """A two-colour pattern: blocks, blots or mottle."""
        rng = self._rng
        blocks, mottle = np.arange(2) == rng.integers(3)
        field = rng.random(rng.integers(8, 60, 2), f32)
        field = cv2.resize(field, (128, 128), interpolation=cv2.INTER_NEAREST if blocks else cv2.INTER_CUBIC)
        ink = (field.clip(0, 1) if mottle else field > 0.5)[..., None]
        return (ink * self.colour(0.15) + (1 - ink) * self.colour()).astype(np.uint8)

    def _paste(self, canvas: np.ndarray, polygon: np.ndarray, texture: np.ndarray) -> None:
        last_pixel = (canvas.shape[1] - 1, canvas.shape[0] - 1)
        x, y, width, height = cv2.boundingRect(polygon.clip(0, last_pixel).astype(np.int32))
        warp = np.column_stack([self.turn() * self.between(0.35, 1.2), self._rng.uniform(0, 200, 2)])
        piece = cv2.warpAffine(texture, warp, (width, height), borderMode=cv2.BORDER_REFLECT)
        stencil = cv2.fillPoly(np.zeros((height, width), np.uint8), [polygon], (1,), offset=(-x, -y))
        cv2.copyTo(piece, stencil, canvas[y : y + height, x : x + width])
