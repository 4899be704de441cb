"""Light correction: take out the lamp's colour and part of the exposure."""

from functools import lru_cache

import cv2
import numpy as np

from ..core.images import BLACK

SAMPLES = 2500  # enough for a stable white, few enough to cost nothing
WHITEST_SHARE = 0.1
DARK_LEVEL = 25  # below this there is no white to measure
BRIGHT_LEVEL = 190.0  # where a well-exposed picture has its 95th percentile
EXPOSURE_POWER = 0.5  # a dim picture may be of a dark scene, so exposure is only half corrected
UNITS_PER_LOG = 255 / np.log1p(330 / BLACK)  # with room for gains above 1
OPPONENT_AXES = np.array([[0.2, 0.5, 0.3, 0], [0, -0.8, 0.8, 128], [0.6, -0.3, -0.3, 128]], np.float32)
NO_GAIN = np.ones(3)


def sample_pixels(image: np.ndarray, count: int = SAMPLES) -> np.ndarray:
    """About so many pixels on a grid, as (channels, count)."""
    step = max(1, round((image.shape[0] * image.shape[1] / count) ** 0.5))
    return image[::step, ::step].transpose(2, 0, 1).reshape(image.shape[2], -1)


def estimate_gains(pixels: np.ndarray) -> np.ndarray:
    """The B, G and R gains that make the whitest of these (3, count) pixels neutral."""
    values = pixels + np.float32(2)
    bright = _quantile(values[1], 0.95)
    if bright < DARK_LEVEL:
        return NO_GAIN
    unclipped = pixels.max(axis=0) < 254
    if np.count_nonzero(unclipped) > len(unclipped) / 2:
        values = values.compress(unclipped, axis=1)
    white = np.ones(3, np.float32)
    for _ in range(2):  # which pixels are whitest depends on the cast
        whiteness = (values / white[:, None]).min(axis=0)
        white = values.compress(whiteness >= _quantile(whiteness, 1 - WHITEST_SHARE), axis=1).mean(axis=1)
    return white[1] / white * (BRIGHT_LEVEL / bright) ** EXPOSURE_POWER


def to_opponent(bgr: np.ndarray, gains: np.ndarray = NO_GAIN) -> np.ndarray:
    """Lightness, red - green and blue - yellow, as bytes. In logarithms, shade moves only the first."""
    return cv2.transform(cv2.LUT(bgr, _log_table(*gains.tolist())), OPPONENT_AXES)


@lru_cache(4)  # a frame's crops all have its gains
def _log_table(*gains: float) -> np.ndarray:
    logs = UNITS_PER_LOG * np.log1p(np.arange(256)[:, None] * gains / BLACK)
    return np.minimum(logs + 0.5, 255).astype(np.uint8)[None]


def _quantile(values: np.ndarray, share: float) -> float:
    rank = int(share * len(values))
    return np.partition(values, rank)[rank]  # a tenth of np.quantile's time
