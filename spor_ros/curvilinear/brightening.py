"""Borders are judged in grey levels, so a dim picture is brightened before its ribbons are sought."""

import cv2
import numpy as np

from .ribbon import Ribbon

BRIGHT = 240  # grey levels for the brightest pixel; nothing may clip, as that may be the cable itself
WORTHWHILE, MAX_GAIN = 1.4, 3.0  # a greater gain makes ribbons out of noise


def brightened(bgr: np.ndarray) -> tuple[np.ndarray, float]:
    """The picture, and the factor by which its grey levels have been raised."""
    gain = min(BRIGHT / max(int(bgr.max()), 1), MAX_GAIN)
    if gain < WORTHWHILE:
        return bgr, 1.0
    return cv2.convertScaleAbs(bgr, alpha=gain), gain


def relit(ribbon: Ribbon, gain: float) -> Ribbon:
    intensity, red, green = ribbon.colour
    return ribbon._replace(colour=(gain * intensity, gain * red, gain * green))
