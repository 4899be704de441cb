"""Section 3: keypoints by the circle test of Lepetit and Fua, at two coarse scales only."""

import cv2
import numpy as np

from ..core.jit import f32

ZOOMS = 1.4, 2.8  # picture pixels in a pixel of each scale; coarser ones leave a small object too few regions
SMOOTHING = 1.0  # deviation, in the pixels of a scale
RADIUS = 5  # the circle just fits the smallest patch
_ANGLES = np.arange(8) * np.pi / 8
HALF_CIRCLE = np.rint(RADIUS * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])).astype(int)
SAME_INTENSITY = 4  # grey levels; above a camera's noise
PEAK_WINDOW = np.ones((3, 3), np.uint8)


def coarse_scales(bgr: np.ndarray) -> list[np.ndarray]:
    """A smooth grey picture for each of ZOOMS."""
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY).astype(f32)
    grey = cv2.copyMakeBorder(grey, 0, 2, 0, 2, cv2.BORDER_REPLICATE)  # so that no scale of a sliver is empty
    return [
        cv2.resize(cv2.GaussianBlur(grey, (0, 0), SMOOTHING * zoom), None, None, 1 / zoom, 1 / zoom)
        for zoom in ZOOMS
    ]


def find_keypoints(scale: np.ndarray) -> np.ndarray:
    """The (n, 2) centres of the pixels that pass the test and are peaks of the Laplacian, strongest first."""
    height, width = scale.shape
    padded = cv2.copyMakeBorder(scale, RADIUS, RADIUS, RADIUS, RADIUS, cv2.BORDER_REPLICATE)
    laplacian, passed = np.zeros_like(scale), np.ones(scale.shape, bool)
    for offset in HALF_CIRCLE:
        ahead, behind = (
            padded[y : y + height, x : x + width] - scale for x, y in (RADIUS + offset, RADIUS - offset)
        )
        # A flat patch or a straight edge has a diameter with the centre's intensity at both ends.
        passed &= np.maximum(abs(ahead), abs(behind)) > SAME_INTENSITY
        laplacian += ahead + behind
    strength = abs(laplacian) * passed
    y, x = np.nonzero((strength > 0) & (strength == cv2.dilate(strength, PEAK_WINDOW)))
    order = np.argsort(-strength[y, x], kind="stable")
    return np.column_stack([x, y])[order].astype(f32) + f32(0.5)
