"""A taught ribbon, bent and lit anew. Points here are complex numbers, x + iy, so a turn is a product."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.images import filtering, grow
from ..core.view import View
from ..errors import InputError
from .colour import Colour
from .curves import resample
from .regions import find_regions
from .ribbon import measure

USUAL_WIDTH = 8.0  # pixels; a wider ribbon is shrunk to this, since people teach close up
MIN_WIDTH, MAX_LENGTH = 4.0, 700  # pixels, of a sample
ZOOMS = 0.7, 1.5
LEAST_SHOWN = 0.15  # of the length; the rest may be hidden, or out of the frame
SHOWN_WHOLE = 0.5  # the odds of showing all of it, roughly
MAX_STRETCH = 3.0  # a close picture shows only a part of a long cable
SUPPLE = 35.0  # length over width from which a ribbon bends freely; a pen has 15
BEND = 1.0  # radians: the spread of each of the slow waves that are added to its direction
WAVES = 3  # a cable has few bends within a frame
EXPOSURE, CAST, GAMMA = 0.25, 0.04, 0.15  # spreads of their logarithms
GLARE = 0.08  # spread of the share of white that gloss adds, or added to the view
MAX_BLUR, MAX_NOISE = 0.8, 4.0  # pixels and grey levels
MARGIN = 16  # pixels round a sample


class Strand(NamedTuple):
    bgr: np.ndarray
    axis: np.ndarray  # a pixel apart
    width: float
    colour: Colour
    surroundings: np.ndarray  # (pixels, 3)


def make_strand(view: View) -> Strand:
    """The view's axis is that of the longest region in its mask."""
    depths = cv2.distanceTransform(np.pad(view.mask, 1), cv2.DIST_L2, 3)
    zoom = min(USUAL_WIDTH / (4 * depths[depths > 0].mean()), 1)  # a ribbon's mean depth is a quarter width
    x, y, width, height = cv2.boundingRect(grow(view.mask, round(USUAL_WIDTH / zoom)))
    size = max(round(width * zoom), 1), max(round(height * zoom), 1)
    bgra = cv2.resize(
        np.dstack([view.bgr, view.mask])[y : y + height, x : x + width], size, interpolation=filtering(zoom)
    )
    regions = find_regions(np.pad(bgra[..., 3], MARGIN), 0)
    if not regions:
        raise InputError("the object is not long and thin, as a curvilinear one must be")
    longest = max(regions, key=lambda region: region.length)
    # A drawn mask strays off a thin object, so the borders are measured in the picture.
    bgr, path = bgra[..., :3].copy(), longest.ribbon.axis - np.float32(MARGIN)
    ribbon = measure(bgr, path, longest.width)
    surroundings = bgr[bgra[..., 3] == bgra[..., 3].min()]
    return Strand(bgr, resample(ribbon.axis, 1.0) @ [1, 1j], ribbon.width, ribbon.colour, surroundings)


def synthesise(strand: Strand, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A BGR picture of the strand, and its share of each pixel."""
    suppleness = min(len(strand.axis) / strand.width / SUPPLE, 1) ** 2
    source = _any_part(strand.axis, suppleness, random)
    zoom = min(np.exp(random.uniform(*np.log(ZOOMS))), MAX_LENGTH / len(source))
    zoom = max(zoom, min(MIN_WIDTH / strand.width, 1))
    layer, alpha = _warp(strand, source, zoom * _bend(len(source), suppleness, random))
    ground = random.choice(strand.surroundings) if random.random() < 0.5 else _any_ground(random)
    return _photograph(alpha * layer + (1 - alpha) * np.float32(ground), random), alpha[..., 0]


def _any_part(axis: np.ndarray, suppleness: float, random: np.random.Generator) -> np.ndarray:
    """The whole axis, a part of it, or the whole drawn out over more points."""
    share = random.uniform(LEAST_SHOWN, 1 + SHOWN_WHOLE)
    shown = max(min(share, 1) * (len(axis) - 1), 1)
    stretch = MAX_STRETCH ** (suppleness * random.random()) if share > 1 else 1
    start = random.uniform(0, len(axis) - 1 - shown)
    return np.interp(np.linspace(start, start + shown, round(shown * stretch) + 1), range(len(axis)), axis)


def _bend(count: int, suppleness: float, random: np.random.Generator) -> np.ndarray:
    """The turn of each of so many points."""
    waves = np.arange(1, WAVES + 1)
    angles = np.cos(np.pi * np.outer(np.linspace(0, 1, count), waves)) @ (random.normal(size=WAVES) / waves)
    return np.exp(1j * (BEND * random.random() * suppleness * angles + random.uniform(0, 2 * np.pi)))


def _warp(strand: Strand, source: np.ndarray, turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """BGR and alpha, with the pixels round each source point turned and zoomed by its own factor."""
    from scipy.spatial import KDTree  # only teaching pays for the import

    target = np.cumsum(np.exp(1j * np.angle(np.gradient(source))) * turns)
    points = np.column_stack([target.real, target.imag])
    points += MARGIN - points.min(axis=0)
    band = np.zeros(points.max(axis=0).astype(int)[::-1] + MARGIN, np.uint8)
    cv2.polylines(band, [points.astype(np.int32)], False, (1,), round(strand.width * abs(turns[0])) + 4)
    pixels = cv2.findNonZero(band).reshape(-1, 2)
    distances, nearest = KDTree(points).query(pixels)
    alpha = np.zeros(band.shape, np.float32)
    alpha[band > 0] = (strand.width * abs(turns[0]) / 2 + 0.5 - distances).clip(0, 1)
    origins = np.zeros(band.shape, np.complex64)
    origins[band > 0] = source[nearest] + (pixels - points[nearest]) @ [1, 1j] / turns[nearest]
    xs, ys = origins.real.copy(), origins.imag.copy()
    return cv2.remap(strand.bgr, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), alpha[..., None]


def _any_ground(random: np.random.Generator) -> np.ndarray:
    return (random.uniform(20, 240) + random.normal(0, 25, 3)).clip(0, 255)


def _photograph(scene: np.ndarray, random: np.random.Generator) -> np.ndarray:
    gains = np.exp(random.normal(0, EXPOSURE) + random.normal(0, CAST, 3))
    glare, gamma = random.normal(0, GLARE), np.exp(random.normal(0, GAMMA))
    table = 255 * (glare + (1 - glare) * gains * np.linspace(0, 1, 256)[:, None]).clip(0) ** gamma
    blurred = cv2.GaussianBlur(scene.astype(np.uint8), (5, 5), random.uniform(0.1, MAX_BLUR))
    noise = random.standard_normal((*scene.shape[:2], 1), np.float32) * random.uniform(0, MAX_NOISE)
    return (cv2.LUT(blurred, table[None].astype(np.float32)) + noise).clip(0, 255).astype(np.uint8)
