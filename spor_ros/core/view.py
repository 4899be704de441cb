"""What an object is taught from."""

from typing import NamedTuple

import numpy as np


class TrueSize(NamedTuple):
    """Of an object in one view, in metres."""

    length: float  #: the longest measure of its outline
    height: float | None = None  #: by which it stood out of the surface round it, if there was one


class View(NamedTuple):
    """A teaching picture."""

    bgr: np.ndarray
    mask: np.ndarray  # 255 on the object, else 0
    size: TrueSize | None = None  # if it was taught with depth
