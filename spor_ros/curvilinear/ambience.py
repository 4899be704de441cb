"""A guess at the light from a whole picture, for a cable that has no companions to tell it."""

import numpy as np

from ..rigid.light import sample_pixels
from .colour import TO_CONE
from .light import tints_of

SAMPLES = 160 * 120  # pixels that are looked at, roughly
GLINTS = 0.002  # the share of them that may be brighter than white
#: The share of a picture's mean colour that its ribbons take on. The rest is the backdrop's own colour.
CAST = 0.35


def ambience_of(bgr: np.ndarray) -> np.ndarray:
    """A tint that changes about as the light does: the brightness of the picture's white, and its cast."""
    counts = np.array([np.bincount(channel, minlength=256) for channel in sample_pixels(bgr, SAMPLES)])
    shares = counts / counts[0].sum()
    white, mean = (shares.cumsum(axis=1) < 1 - GLINTS).sum(axis=1), shares @ np.arange(256)
    (brightness, _, _), (_, warmth, greenness) = tints_of(np.array([white, mean]) @ TO_CONE.T).means[:, 0]
    return np.array([brightness, CAST * warmth, CAST * greenness])
