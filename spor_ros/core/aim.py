"""Where a user says that an object is, and what is cut out there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError

Points = Sequence[float] | Sequence[Sequence[float]]  # one x and y, or several


class Aim(NamedTuple):
    """With neither a box nor a point, the object fills the picture."""

    box: Sequence[float] | None = None  #: x, y, width and height, loosely round it
    point: Points | None = None  #: on it
    outside: Points | None = None  #: on what is not the object

    @property
    def given(self) -> bool:
        return self.box is not None or bool(len(listed(self.point)) + len(listed(self.outside)))


class Cut(NamedTuple):
    mask: np.ndarray  #: 255 on the object
    doubtful: bool = False  #: whether it may well be a part of it, or take in something else


def corners_of(box: Sequence[float] | None, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    numbers = np.array((0, 0, *size) if box is None else box, float)
    if numbers.shape != (4,) or not np.isfinite(numbers).all() or numbers[2:].min() <= 0:
        raise InputError(f"a box is x, y, width and height, with a size above 0, not {numbers.tolist()}")
    low, high = np.clip([numbers[:2], numbers[:2] + numbers[2:]], 0, size).round().astype(int)
    if (high - low).min() < 4:
        where = ",".join(f"{number:g}" for number in numbers)
        raise InputError(f"the box {where} covers next to nothing of the {size[0]}x{size[1]} picture")
    return low, high


def listed(points: Points | None) -> np.ndarray:
    """As (n, 2)."""
    try:
        numbers = np.array(() if points is None else points, float)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if numbers.size and (numbers.ndim > 2 or numbers.shape[-1:] != (2,)):
        raise InputError(f"a point is x and y, not {points!r:.60}")
    return numbers.reshape(-1, 2)


def points_in(points: Points | None, size: np.ndarray) -> np.ndarray:
    """As (n, 2), if all are in a picture of that width and height."""
    for point in (numbers := listed(points)):
        if not ((point >= 0) & (point < size)).all():
            raise InputError(f"the point {point.tolist()} is not in the {size[0]}x{size[1]} picture")
    return numbers
