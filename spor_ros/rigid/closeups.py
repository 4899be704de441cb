"""What each view looks like pixel by pixel, for the few candidates that are worth that much time."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.jit import HALF, ONE, TWO, f32, kernel
from ..core.patches import warped
from .colour import pack, unpack
from .light import to_opponent
from .pyramid import find_edges
from .sprites import SPRITE_SIZE, Sprite

SIDE, MARGIN = 32, 4  # pixels of a close-up, and those of them round the object
PIXELS = SIDE**2
SLACK = 3  # pixels more on each side of a crop, into which its parts may shift
CROP = SIDE + 2 * SLACK
MAX_STRETCH = 2.5  # a thinner thing does not fill its close-up
CLEAR_OF_OUTLINE = 1.2  # pixels from the outline at which its edge no longer shows
MIN_INNER = 20  # pixels; with fewer, a thing is too thin to keep clear of its outline
SLOPE_FLOOR = f32(15**2)  # a squared Sobel response that noise and faint shading stay under
OUTLINE_BLUR, OUTLINE_FLOOR = 0.6, 2.0  # these make the outline about two pixels wide


class Surface(NamedTuple):
    """The pixels of some crops, as (crops, pixels)."""

    colours: np.ndarray  # packed
    edges: np.ndarray  # packed
    slope_x: np.ndarray  # of lightness, from -1 to 1
    slope_y: np.ndarray


class Closeups(NamedTuple):
    """Arrays with a row for each view. The object is turned and stretched to fill its close-up."""

    colours: np.ndarray  # these four are as in `Surface`
    edges: np.ndarray
    slope_x: np.ndarray
    slope_y: np.ndarray
    depth: np.ndarray  # pixels inside the outline, negative outside it
    inner: np.ndarray  # weights that sum to 1, over what shows the object alone
    outline: np.ndarray  # (2, pixels): as the `direction` of an edge, and 0 away from the outline
    to_view: np.ndarray  # (2, 3), from a crop to the view's own coordinates
    sides: np.ndarray  # of the least rectangle round the object, in those coordinates


def make_closeups(sprites: list[Sprite]) -> Closeups:
    return Closeups(*map(np.ascontiguousarray, zip(*map(_make_closeup, sprites))))


def surface_of(crops: np.ndarray) -> Surface:
    """From (crops, CROP, CROP) packed colours."""
    colours = crops.ravel()
    edges = find_edges(colours, np.array([(0, CROP, CROP * len(crops), 1)], f32))
    return Surface(*(each.reshape(len(crops), CROP**2) for each in (colours, edges, *_slopes(colours))))


@kernel
def _slopes(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which way lightness rises. Faint shading counts nearly as much as bold: plain things have no other."""
    above = np.empty(len(colours), f32)
    for i in range(len(colours)):
        above[i] = unpack(colours[i])[0]
    slope_x, slope_y = np.zeros(len(colours), f32), np.zeros(len(colours), f32)
    row, below, inner_x, inner_y = above[CROP:], above[2 * CROP :], slope_x[CROP + 1 :], slope_y[CROP + 1 :]
    for i in range(len(colours) - 2 * CROP - 2):
        x = above[i + 2] - above[i] + TWO * (row[i + 2] - row[i]) + below[i + 2] - below[i]
        y = below[i] - above[i] + TWO * (below[i + 1] - above[i + 1]) + below[i + 2] - above[i + 2]
        scale = ONE / np.sqrt(x * x + y * y + SLOPE_FLOOR)
        inner_x[i], inner_y[i] = x * scale, y * scale
    return slope_x, slope_y


def _make_closeup(sprite: Sprite) -> Closeups:
    solid = cv2.findNonZero((sprite.mask > sprite.mask.max() // 2).view(np.uint8)).astype(f32) + HALF
    centre, sides, degrees = cv2.minAreaRect(solid)
    lengths, (cosine, sine) = np.add(sides, 1), (np.cos(np.radians(degrees)), np.sin(np.radians(degrees)))
    steps = np.maximum(lengths, lengths.max() / MAX_STRETCH) / (SIDE - 2 * MARGIN)
    linear = np.array([[cosine, -sine], [sine, cosine]]) * steps
    to_sprite = np.column_stack([linear, centre - linear.sum(axis=1) * CROP / 2])
    bgr, mask = (
        cv2.resize(warped(each, to_sprite * (0.5, 0.5, 1), (2 * CROP, 2 * CROP)), (CROP, CROP))
        for each in (sprite.bgr, sprite.mask)
    )

    def trimmed(layer: np.ndarray) -> np.ndarray:
        return layer.reshape(CROP, CROP)[SLACK:-SLACK, SLACK:-SLACK].ravel()

    colours, edges, slope_x, slope_y = map(trimmed, surface_of(pack(to_opponent(bgr))[None]))
    depth = trimmed(_depth_in(mask))
    inner = (depth - CLEAR_OF_OUTLINE).clip(0, 1)
    if inner.sum() < MIN_INNER:
        inner = depth.clip(0, 1) + f32(1e-6)
    return Closeups(
        *(colours, edges, slope_x, slope_y, depth),
        inner=inner / inner.sum(),
        outline=np.array([trimmed(each) for each in _outline_of(mask)]),
        to_view=(to_sprite - np.outer(sprite.centre, (0, 0, 1))) / SPRITE_SIZE,
        sides=(lengths / SPRITE_SIZE).astype(f32),
    )


def _depth_in(mask: np.ndarray) -> np.ndarray:
    inside = mask > mask.max() // 2
    within, without = (
        cv2.distanceTransform(each.view(np.uint8), cv2.DIST_L2, 3) for each in (inside, ~inside)
    )
    return (within - without).clip(-CROP, CROP)


def _outline_of(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cover = cv2.GaussianBlur(mask / f32(255), (0, 0), OUTLINE_BLUR)
    x, y = cv2.Sobel(cover, -1, 1, 0), cv2.Sobel(cover, -1, 0, 1)
    scale = (x * x + y * y) / (x * x + y * y + OUTLINE_FLOOR) ** 2
    return (x * x - y * y) * scale, 2 * x * y * scale
