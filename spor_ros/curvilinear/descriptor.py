"""A region as a few numbers: the paper's seven, and two more."""

import numpy as np

from .colour import to_hsi
from .curvature import curvatures
from .ribbon import Ribbon

#: Each number, and the change in it that means nothing. All after the colour's are logarithms.
TOLERANCES = {
    "hue": 0.05,  # radians
    "saturation": 0.04,
    "asymmetry": 0.5,  # (2)
    "imbalance": 0.4,  # (4)
    "divergence": 0.3,  # (7)
    "total curvature": 0.25,  # (8)
    "mean curvature": 0.25,  # (9)
    "intensity": 0.12,  # without it, black, grey and white are one colour
    "slenderness": 0.25,  # length over width tells a lead from a handle
}
HUE, PUBLISHED = 0, 7  # a place in the descriptor, and how many of its numbers are the paper's
# Added before the logarithms: below these, a value is only noise.
FLOORS = np.array([0.1, 0.2, 0.03, 0.5, 0.01, 20, 0])


def describe(ribbon: Ribbon) -> np.ndarray:
    hue, saturation, intensity = to_hsi(ribbon.colour)
    turns = abs(curvatures(ribbon.axis))  # a sign would depend on the end from which the axis runs
    sizes = [*ribbon.shape, turns.sum(), turns.mean(), intensity, ribbon.length / ribbon.width]
    return np.array([hue, saturation, *np.log(FLOORS + sizes)])
