"""Things of an object's colours and of another shape, painted in its place. The network finds them alike."""

from collections.abc import Iterator

import cv2
import numpy as np

from ..core.images import grow
from ..core.polygons import filled

SMOOTHING = 1 / 12  # of the root of its area: shading stays, and detail goes
EDGE_BLUR = 0.7  # pixels
ELLIPSE_POINTS = 40


def decoys_of(bgr: np.ndarray, mask: np.ndarray) -> Iterator[np.ndarray]:
    """The picture with an ellipse, and with a rectangle, of the object's size."""
    points = np.argwhere(mask)[:, ::-1].astype(np.float32) + 0.5
    sigma, ground = SMOOTHING * len(points) ** 0.5, grow(mask, 2) == 0
    paint = _spread(bgr, grow(mask, -1) > 0, sigma)
    backdrop = np.where(ground[..., None], bgr, _spread(bgr, ground, sigma))
    for shape in _ellipse(points), _rectangle(points):
        cover = cv2.GaussianBlur(filled(shape, mask.shape) / 255, (0, 0), EDGE_BLUR)[..., None]
        yield cv2.convertScaleAbs(cover * paint + (1 - cover) * backdrop)


def _ellipse(points: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(np.cov(points.T, bias=True))
    angles = np.linspace(0, 2 * np.pi, ELLIPSE_POINTS)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return points.mean(axis=0) + 2 * (circle * np.sqrt(abs(variances))) @ axes.T


def _rectangle(points: np.ndarray) -> np.ndarray:
    centre, (length, width), angle = cv2.minAreaRect(points)
    zoom = (len(points) / ((length + 1) * (width + 1))) ** 0.5
    return cv2.boxPoints((centre, ((length + 1) * zoom, (width + 1) * zoom), angle))


def _spread(bgr: np.ndarray, known: np.ndarray, sigma: float) -> np.ndarray:
    """The `known` pixels, blurred and continued over the others. Far from them, a wider blur takes over."""
    weights = known.astype(np.float32) + np.float32(1e-6)
    weighted = np.dstack([bgr * weights[..., None], weights])
    sums = cv2.GaussianBlur(weighted, (0, 0), sigma) + 0.02 * cv2.GaussianBlur(weighted, (0, 0), 4 * sigma)
    return sums[..., :3] / sums[..., 3:]
