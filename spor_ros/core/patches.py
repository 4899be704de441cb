"""Small pictures of one thing, and how their pixels move from one to the next."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from .jit import f32, kernel
from .linear import solve
from .observation import Observation

#: From B, G and R to lightness and two doubled chromas, since shade changes lightness far more.
TO_COLOURS = np.array([[0.114, 0.587, 0.299, 0], [-0.162, -0.838, 1, 128], [1, -0.662, -0.338, 128]], f32)
FLOW_STRIDE = 3  # pixels between the points whose flow is fitted
OUTLIER = 0.7  # pixels by which a point may miss the fit and weigh half
STIFFNESS = 0.5  # against turning and stretching, for each point, so that a thin thing has an answer
ROUNDS = 4


class Window(NamedTuple):
    """A part of the frame, at another size."""

    corner: np.ndarray
    zoom: float
    size: tuple[int, int]

    @property
    def to_frame(self) -> np.ndarray:
        return np.array([[1 / self.zoom, 0, self.corner[0]], [0, 1 / self.zoom, self.corner[1]]])

    def inward(self, points: np.ndarray) -> np.ndarray:
        return ((points - self.corner) * self.zoom).astype(f32)

    def outward(self, points: np.ndarray) -> np.ndarray:
        return (points / self.zoom + self.corner).astype(f32)

    def cut(self, seen: Observation) -> np.ndarray:
        return sample(seen, self.to_frame, self.size)


def chained(second: np.ndarray, first: np.ndarray) -> np.ndarray:
    """The 2x3 map that does both."""
    both = second[:, :2] @ first[:2]
    both[:, 2] += second[:, 2]
    return both


def size_of(pose: np.ndarray) -> float:
    """How much a 2x3 map zooms. For a view's pose, that is the root of its area."""
    return float(abs(pose[0, 0] * pose[1, 1] - pose[0, 1] * pose[1, 0]) ** 0.5)


def turn_about(
    centre: np.ndarray, angle: float, zoom: float = 1, shift: np.ndarray | float = 0
) -> np.ndarray:
    """The 2x3 map that turns counter-clockwise as displayed, zooms, and then shifts."""
    linear = zoom * np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    return np.column_stack([linear, centre - linear @ centre + shift])


def warped(picture: np.ndarray, to_picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The patch whose pixels a 2x3 map takes into the picture."""
    (a, b, x), (c, d, y) = to_picture.tolist()
    warp = np.array([[a, b, x + (a + b - 1) / 2], [c, d, y + (c + d - 1) / 2]])  # OpenCV counts from centres
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, warp, size, None, flags, cv2.BORDER_REPLICATE)


def sample(seen: Observation, to_frame: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A BGR patch of the frame. The small picture aliases less, so it serves where it is sharp enough."""
    to_small = np.array([[seen.small.shape[1] / seen.size[0]], [seen.small.shape[0] / seen.size[1]]])
    if size_of(to_frame) * to_small[0, 0] >= 1:
        return warped(seen.small, to_frame * to_small, size)
    return warped(seen.bgr, to_frame, size)


def flow_between(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Each pixel's move from one grey patch to another. Their sides must be at least 48."""
    dense = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    dense.setFinestScale(1)
    dense.setPatchStride(3)
    return dense.calc(before, after, None)  # type: ignore[call-overload]


@kernel
def fit_motion(flow: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The 2x3 map that most of the masked pixels follow, by reweighted least squares."""
    height, width = mask.shape
    change = np.zeros((2, 3))  # of a point whose x and y are measured from the middle
    for attempt in range(ROUNDS):
        system = np.zeros((3, 5))
        for row in range(1, height, FLOW_STRIDE):
            for column in range(1, width, FLOW_STRIDE):
                if mask[row, column]:
                    x, y = column + 0.5 - width / 2, row + 0.5 - height / 2
                    terms = x, y, 1.0, np.float64(flow[row, column, 0]), np.float64(flow[row, column, 1])
                    miss_x = change[0, 0] * x + change[0, 1] * y + change[0, 2] - terms[3]
                    miss_y = change[1, 0] * x + change[1, 1] * y + change[1, 2] - terms[4]
                    weight = 1 / (1 + (miss_x**2 + miss_y**2) / OUTLIER**2) if attempt else 1.0
                    for i in range(3):
                        for j in range(5):
                            system[i, j] += weight * terms[i] * terms[j]
        system[2, 2] += 1e-6
        system[0, 0] += STIFFNESS * system[2, 2]
        system[1, 1] += STIFFNESS * system[2, 2]
        solve(system)
        for i in range(3):
            change[0, i], change[1, i] = system[i, 3], system[i, 4]
    for axis in range(2):
        change[axis, 2] -= change[axis, 0] * width / 2 + change[axis, 1] * height / 2
        change[axis, axis] += 1
    return change
