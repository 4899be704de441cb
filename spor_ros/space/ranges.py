"""A frame's depth in the one form that kernels read, whatever the camera gave."""

from typing import NamedTuple

import numpy as np

from ..core.camera import Depth, Pinhole
from ..core.jit import ZERO, f32, inline
from ..core.observation import Observation
from . import support
from .locating import MAX_RANGE

WIDTH = 320  # samples, about
MISALIGNED = 4 / 640  # of the frame's width, by which depth may be off the colours
STEP, PLAIN_HEIGHT = 2.0, 3.0  # in depth's noise: a step, and a height that cannot be overlooked
BLANK = Observation(
    np.zeros((8, 8, 3), np.uint8), 0, Pinhole.typical(8, 8), Depth(np.ones((8, 8)))
)  #: to warm up on

noise_at = inline(support.noise_at)


class Ranges(NamedTuple):
    metres: np.ndarray  #: along the optical axis; 0 where there is no reading
    stride: float  #: the frame's pixels from one sample to the next
    slack: float  #: and those by which they may be off


def ranges_of(seen: Observation) -> Ranges:
    assert seen.depth
    stride = max(seen.size[0] // WIDTH, 1)
    samples = seen.depth.values[::stride, ::stride]
    metres = np.multiply(samples, seen.depth.metres_per_unit, dtype=f32, order="C")
    metres[~((metres > 0) & (metres < MAX_RANGE))] = 0
    return Ranges(metres, f32(stride), f32(MISALIGNED * seen.size[0]))


@inline
def range_at(ranges: Ranges, x: float, y: float) -> float:
    """At a place in the frame, or beyond it."""
    row, column = int(y / ranges.stride), int(x / ranges.stride)
    height, width = ranges.metres.shape
    return ranges.metres[row, column] if min(x, y) >= 0 and row < height and column < width else ZERO
