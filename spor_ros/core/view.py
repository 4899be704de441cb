"""What an object is taught from."""

from typing import NamedTuple

import numpy as np


class View(NamedTuple):
    """A teaching picture."""

    bgr: np.ndarray
    mask: np.ndarray  # 255 on the object, else 0
