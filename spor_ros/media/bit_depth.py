"""Bytes from 16-bit pictures, which do not say how many of their bits the camera fills."""

from collections import deque

import numpy as np

SENSOR_BITS = 8, 10, 12, 14, 16
STRAY_SHARE = 0.001  # of the samples may be past the range: hot pixels, or a counter written into the picture
MEMORY = 900  # frames; long enough for a dark spell, but one garbled frame does not dim a stream for ever


class BitDepth:
    """One camera's range. It is the widest of its recent frames, so that a dark frame stays dark."""

    def __init__(self) -> None:
        self._recent: deque[int] = deque(maxlen=MEMORY)

    def to_bytes(self, pixels: np.ndarray) -> np.ndarray:
        """Grey, or with channels last. A fourth channel is opacity, which always has the whole range."""
        if pixels.dtype == np.uint8:
            return pixels
        if pixels.shape[2:] == (4,):
            return np.dstack([self.to_bytes(pixels[..., :3]), (pixels[..., 3] >> 8).astype(np.uint8)])
        strays = STRAY_SHARE * pixels.size
        self._recent.append(
            next(bits for bits in SENSOR_BITS if np.count_nonzero(pixels > 2**bits - 1) <= strays)
        )
        return np.minimum(pixels >> (max(self._recent) - 8), 255).astype(np.uint8)
