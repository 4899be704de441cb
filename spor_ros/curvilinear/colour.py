"""Colours in the HSI cone: intensity along its axis, and hue as an angle round it, so that red is whole."""

import math

import numpy as np

from ..core.jit import ONE, ZERO, f32, inline

#: From B, G and R to intensity, chroma * cos(hue) and chroma * sin(hue), in grey levels.
TO_CONE = np.array([[1 / 3, 1 / 3, 1 / 3], [-0.5, -0.5, 1], [-(0.75**0.5), 0.75**0.5, 0]], np.float32)
TO_BGR = np.linalg.inv(TO_CONE)


Colour = tuple[float, float, float]  # a point of the cone


def to_bgr(colour: Colour) -> np.ndarray:
    return (TO_BGR @ colour).clip(0, 255)


def to_hsi(colour: Colour) -> tuple[float, float, float]:
    """Hue in radians from red, saturation from 0 to 1, and intensity in grey levels."""
    intensity, red, green = colour
    hue = math.atan2(green, red + 0.01)  # grey has hue 0, whatever the rounding
    return hue, 1 - (float(to_bgr(colour).min()) + 1) / (intensity + 1), intensity


@inline
def to_cone(bgr: tuple[float, float, float]) -> Colour:
    blue, green, red = bgr
    return (
        TO_CONE[0, 0] * blue + TO_CONE[0, 1] * green + TO_CONE[0, 2] * red,
        TO_CONE[1, 0] * blue + TO_CONE[1, 1] * green + TO_CONE[1, 2] * red,
        TO_CONE[2, 0] * blue + TO_CONE[2, 1] * green + TO_CONE[2, 2] * red,
    )


@inline
def colour_at(colours: np.ndarray, row: int) -> Colour:
    return colours[row, 0], colours[row, 1], colours[row, 2]


@inline
def squared_distance(first: Colour, second: Colour) -> float:
    a, b, c = first[0] - second[0], first[1] - second[1], first[2] - second[2]
    return a * a + b * b + c * c


@inline
def distance(first: Colour, second: Colour) -> float:
    return np.sqrt(squared_distance(first, second))


@inline
def blend(first: Colour, second: Colour, share: float) -> Colour:
    """The colour that is `share` of the way from the first to the second."""
    return (
        first[0] + share * (second[0] - first[0]),
        first[1] + share * (second[1] - first[1]),
        first[2] + share * (second[2] - first[2]),
    )


@inline
def distance_from_blends(colour: Colour, left: Colour, right: Colour) -> float:
    """How far a colour is from every mixture of two others. The blur along an edge is such a mixture."""
    apart = squared_distance(left, right) + f32(1e-3)
    share = (squared_distance(colour, left) - squared_distance(colour, right) + apart) / (apart + apart)
    return distance(colour, blend(left, right, min(max(share, ZERO), ONE)))
