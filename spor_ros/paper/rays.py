"""Section 3: a keypoint's orientation and region length, from eight rays."""

import cv2
import numpy as np

from ..core.jit import f32

_ANGLES = np.arange(8) * np.pi / 4
DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(f32)
MAX_LENGTH = 20  # the largest patch's side
SAME_REGION = 14  # grey levels by which a ray may differ from its keypoint: more than gentle shading makes


def cast_rays(scale: np.ndarray, keypoints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The unit direction and length of the ray from each keypoint that keeps its intensity furthest."""
    steps = DIRECTIONS[:, None] * np.arange(MAX_LENGTH + 1, dtype=f32)[:, None]
    rays = sample(scale, keypoints[:, None] + steps.reshape(-1, 2)).reshape(-1, *steps.shape[:2])
    change = np.maximum.accumulate(abs(rays - rays[..., :1]), axis=2)
    lengths = np.count_nonzero(change[..., 1:] <= SAME_REGION, axis=2)
    # Of rays that are equally long, the one that changes least wins, however the picture is turned.
    last_change = np.take_along_axis(change, np.minimum(lengths + 1, MAX_LENGTH)[..., None], axis=2)[..., 0]
    return DIRECTIONS[(lengths - last_change / 256).argmax(axis=1)], lengths.max(axis=1).astype(f32)


def sample(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The picture's values at (n, m, 2) places. Pixel (0, 0) spans 0 to 1."""
    if not len(places):
        return np.empty(places.shape[:2], f32)
    x, y = np.moveaxis(places.astype(f32) - f32(0.5), 2, 0)
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
