"""A region as a few numbers: the paper's seven, and three more."""

import numpy as np

from .colour import to_hsi
from .curvature import curvatures
from .ribbon import Ribbon

#: Each number, and the change in it that means nothing. All after the colour's are logarithms.
TOLERANCES = {
    "hue": 0.03,  # radians
    "saturation": 0.02,
    "asymmetry": 0.7,  # (2)
    "imbalance": 0.6,  # (4)
    "divergence": 0.45,  # (7)
    "total curvature": 0.35,  # (8)
    "mean curvature": 0.25,  # (9)
    "intensity": 0.12,  # without it, black, grey and white are one colour
    "slenderness": 0.35,  # length over width tells a lead from a handle
    "prominence": 0.3,  # what was taught as a clear cable is not a faint smear of its colour
}
HUE, SATURATION, INTENSITY = 0, 1, 7  # places in the descriptor
SHAPE = [place for place in range(len(TOLERANCES)) if place not in (HUE, SATURATION, INTENSITY)]
PUBLISHED = 7  # of its numbers are the paper's
# Added before the logarithms: below these, a value is only noise.
FLOORS = np.array([0.1, 0.2, 0.03, 0.5, 0.01, 20, 0, 0.03])
BEYOND_DOUBT = 1.5  # prominence; more says nothing of which object it is


def describe(ribbon: Ribbon) -> np.ndarray:
    hue, saturation, intensity = to_hsi(ribbon.colour)
    turns = abs(curvatures(ribbon.axis))  # a sign would depend on the end from which the axis runs
    sizes = [
        *ribbon.shape,
        turns.sum(),
        turns.mean(),
        intensity,
        ribbon.length / ribbon.width,
        min(ribbon.prominence, BEYOND_DOUBT),
    ]
    return np.array([hue, saturation, *np.log(FLOORS + sizes)])


def colours_of(descriptors: np.ndarray) -> np.ndarray:
    """(regions, 3): saturation as a vector in the direction of the hue, and the logarithm of intensity."""
    hue, saturation = descriptors[:, HUE], descriptors[:, SATURATION]
    return np.column_stack([saturation * np.cos(hue), saturation * np.sin(hue), descriptors[:, INTENSITY]])
