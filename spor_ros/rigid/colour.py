"""Search area: how likely each colour is to belong to an object rather than to the scene."""

from functools import cache

import cv2
import numpy as np

from ..core.jit import HALF, ONE, ZERO, f32, inline, kernel
from .light import to_opponent

LIGHTNESS_BINS, CHROMA_BINS = 16, 28
BINS = LIGHTNESS_BINS * CHROMA_BINS**2
CHROMA_KNEE = f32(30)  # bins are finest near grey, where most things are
CHROMA_REACH = f32(16.5)  # bins from grey that an endless chroma would reach

# How much an object's colours change between teaching and use, as deviations of log gains.
EXPOSURE_SPREAD, CAST_SPREAD, SATURATION_SPREAD = 0.22, 0.05, 0.1
#: Gains by which another camera's colours, or a renderer's, may differ: warmer, cooler, greener and pinker.
CASTS = np.exp([(-0.09, 0, 0.09), (0.09, 0, -0.09), (-0.05, 0.1, -0.05), (0.05, -0.1, 0.05)])

# How much a colour counts against the object for being common in the frame, and around it when taught.
FRAME_WEIGHT, SURROUNDINGS_WEIGHT = f32(1.5), f32(1)
FRAME_BLUR, LEARNT_BLUR = 0.7, 0.5  # bins
# Those weights shrink until the object's typical colour has these odds, or a white cup on a white table
# would be likely nowhere.
TYPICAL_ODDS = f32(1)

HALF_DISTANCE = f32(20**2)  # a squared distance at which two colours are half alike
HUE_WEIGHT = f32(6)  # in that distance; shade changes lightness far more than hue

Colour = tuple[float, float, float]  # lightness, red and blue


@inline
def unpack(colour: np.uint32) -> Colour:
    """Lightness, red and blue from one word of `pack`."""
    return f32(np.int32(colour & 255)), f32(np.int32(colour >> 8 & 255)), f32(np.int32(colour >> 16 & 255))


@inline
def minus(colour: Colour, other: Colour) -> Colour:
    return colour[0] - other[0], colour[1] - other[1], colour[2] - other[2]


@inline
def likeness(difference: Colour, lightness_weight: float) -> float:
    """1 for no difference in colour, falling towards 0."""
    lightness, red, blue = difference
    distance = lightness_weight * lightness * lightness + HUE_WEIGHT * (red * red + blue * blue)
    return HALF_DISTANCE / (HALF_DISTANCE + distance)


@inline
def correlation(products: float, squares: float, other_squares: float, noise: float) -> float:
    """From sums over two series' deviations. It is near 0 where either has smaller squares than `noise`."""
    return products / np.sqrt((squares + noise) * (other_squares + noise))


def pack(opponent: np.ndarray) -> np.ndarray:
    """One word for each pixel, so that a kernel fetches a colour with one load."""
    return cv2.cvtColor(opponent, cv2.COLOR_BGR2BGRA).view(np.uint32)[..., 0]


@inline
def _chroma_bin(value: float) -> np.int32:
    chroma = value - f32(128)
    position = f32(CHROMA_BINS / 2) + HALF + CHROMA_REACH * chroma / (abs(chroma) + CHROMA_KNEE)
    return np.int32(min(position, f32(CHROMA_BINS - 1)))


@kernel
def bins_of(colours: np.ndarray) -> np.ndarray:
    """The histogram bin of each packed colour."""
    bins = np.empty(len(colours), np.uint16)
    for i in range(len(colours)):
        lightness, red, blue = unpack(colours[i])
        chroma = _chroma_bin(red) * CHROMA_BINS + _chroma_bin(blue)
        bins[i] = (np.int32(lightness) >> 4) * CHROMA_BINS**2 + chroma
    return bins


@cache
def _blur_matrix(size: int, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(np.eye(size, dtype=f32), (0, 1), sigma, borderType=cv2.BORDER_REFLECT)


def histogram(bins: np.ndarray, blur: float) -> np.ndarray:
    """Each bin's share, smoothed over `blur` bins."""
    counts = np.bincount(bins, minlength=BINS).astype(f32).reshape(LIGHTNESS_BINS, CHROMA_BINS, CHROMA_BINS)
    across = _blur_matrix(CHROMA_BINS, blur)
    counts = (across @ counts @ across).reshape(LIGHTNESS_BINS, -1)
    return (_blur_matrix(LIGHTNESS_BINS, blur) / f32(len(bins)) @ counts).ravel()


def learn_colours(pixels: np.ndarray, rng: np.random.Generator, count: int = 60_000) -> np.ndarray:
    """The histogram that these (n, 3) BGR pixels would have under all the light they may be seen in."""
    chosen = pixels[rng.integers(len(pixels), size=count)].astype(f32)
    grey = chosen.mean(axis=1, keepdims=True)
    chosen = grey + (chosen - grey) * rng.lognormal(0, SATURATION_SPREAD, (count, 1))
    chosen *= rng.lognormal(0, EXPOSURE_SPREAD, (count, 1)) * rng.lognormal(0, CAST_SPREAD, (count, 3))
    opponent = to_opponent(chosen.clip(0, 255).astype(np.uint8)[None])
    return histogram(bins_of(pack(opponent).ravel()), LEARNT_BLUR)


@kernel
def likelihood_table(own: np.ndarray, surroundings: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """For each bin, the chance that a pixel of that colour is the object's, from three histograms."""
    others = FRAME_WEIGHT * frame + SURROUNDINGS_WEIGHT * surroundings + f32(1 / BINS)
    typical = ZERO
    for i in range(BINS):
        typical += own[i] * own[i] / (own[i] + others[i])
    weight = min(ONE, typical / (ONE - typical) / TYPICAL_ODDS)
    return own / (own + weight * others)
