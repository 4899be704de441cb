"""How surely an edge runs through each pixel in each direction, however faint it is."""

from functools import cache

import cv2
import numpy as np

DIRECTIONS = 12  # in half a turn
ANGLES = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
ACROSS, ALONG = 0.9, 2.2  # blurs, in pixels; averaging along an edge lifts it out of the noise
FAINT = 1.0  # Lab units a pixel: the slope that is half an edge where nothing else is near
NEAR, RIVALRY = 4.0, 1.0  # slopes within this many pixels, as in a texture or a ramp, raise that bar


class Edges:
    """Of a picture in Lab. Strengths run from 0 towards 1."""

    def __init__(self, colours: np.ndarray) -> None:
        slopes = np.stack([_length(cv2.filter2D(colours, -1, kernel)) for kernel in _kernels()])
        # A mean of roots, so that one strong edge does not hide a faint one that meets it.
        bar = FAINT + RIVALRY * cv2.GaussianBlur(np.sqrt(slopes).mean(axis=0), (0, 0), NEAR) ** 2
        crests = np.stack([cv2.dilate(slope, _line_across(angle)) for slope, angle in zip(slopes, ANGLES)])
        self._strengths = slopes**2 / (slopes**2 + bar**2) * slopes / (crests + 1e-6)

    def along(self, points: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The strength at (..., 2) points, of an edge that runs as the (..., 2) steps do."""
        height, width = self._strengths.shape[1:]
        direction = np.rint(np.arctan2(steps[..., 1], steps[..., 0]) * DIRECTIONS / np.pi).astype(int)
        x, y = points[..., 0].astype(int).clip(0, width - 1), points[..., 1].astype(int).clip(0, height - 1)
        return self._strengths[direction % DIRECTIONS, y, x]

    def strongest(self) -> np.ndarray:
        """At each pixel, in any direction."""
        return self._strengths.max(axis=0)

    def round(self, mask: np.ndarray) -> np.ndarray:
        """The strength at each pixel of a mask's outer outline, which may be a pixel off."""
        outline = outline_of(mask)
        steps = np.roll(outline, -3, axis=0) - np.roll(outline, 3, axis=0)
        inwards = steps[:, ::-1] * (1, -1) / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1)
        return np.max(
            [self.along(outline + 0.5 + shift * inwards, steps) for shift in (-1.5, -0.5, 0.5)], axis=0
        )


def outline_of(mask: np.ndarray) -> np.ndarray:
    """(n, 2): the pixels along its longest outer outline."""
    outlines = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return max(outlines, key=len)[:, 0]


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


@cache
def _kernels() -> list[np.ndarray]:
    """Each measures the slope across its direction."""
    y, x = np.mgrid[-4:5, -4:5]
    kernels = []
    for angle in ANGLES:
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        kernel = across * np.exp(-((along / ALONG) ** 2 + (across / ACROSS) ** 2) / 2)
        kernels.append((kernel / (kernel * across).sum()).astype(np.float32))
    return kernels


def _line_across(angle: float) -> np.ndarray:
    y, x = np.mgrid[-2:3, -2:3]
    return (abs(x * np.cos(angle) + y * np.sin(angle)) < 0.6).view(np.uint8)
