"""Telling a figure from its ground in a small picture.

Each pixel gets evidence from its colour and its place. That evidence is smoothed by total variation, which
is cheap across edges, so each of its level sets is a minimum cut. The one most like an object is the figure.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ..core.images import filtering
from .edges import Edges, outline_of

CHROMA_WEIGHT = 2.5  # shade changes an object's lightness far more than its hue
BIN, BLUR = 5.0, 0.8  # of the colour histograms: Lab units in a bin, and bins
RARE = 3e-4  # a bin's share below which its colour says little
HALF_EDGE = 20.0  # a step in colour that halves the cost of cutting there
NOISE = 3.0  # a step that is no barrier
EVEN = 4.0  # and one that is no shading
SMOOTHING, STEPS = 6.0, 60
LEVELS = np.linspace(-3, 3, 14)  # log odds at which the evidence is cut
EXCLUDED = -6.0  # log odds of a pixel that cannot be the figure's
KNOWN_GROUND = -4.0  # and of one that depth has ruled out
MAX_ZOOM = 1.5  # enlarged more, a small picture has no sharp edges left
SNAP_SMOOTHING, SNAP_ROUNDS = 2.5, 2  # less, so that handles and holes survive
TRUST, DISTRUST = 1.5, 1.0  # log odds for lying well inside a rough mask, and against lying well outside
PINHOLE = 0.01  # of a figure's area; a smaller hole is a glint or a line on it
BUSY_COST, RAGGED_COST = 0.3, 0.22  # for edges inside a figure, and for an outline longer than a square's
FOREIGN_COST, LEFT_OUT_COST = 0.8, 0.07  # for the ground's colours inside it, and its own outside


class Picture(NamedTuple):
    bgr: np.ndarray
    ground: np.ndarray | None = None  #: 255 on what is known not to be the object


class Canvas:
    """A BGR picture of about a hundred pixels a side, with its colours and edges."""

    def __init__(self, bgr: np.ndarray, ground: np.ndarray | None = None) -> None:
        self.bgr, self.shape = bgr, bgr.shape[:2]
        self.ground = np.zeros(self.shape, bool) if ground is None else ground
        self.places = np.indices(self.shape)[::-1].transpose(1, 2, 0) + 0.5  #: each pixel's x and y
        self.colours = cv2.cvtColor(bgr, cv2.COLOR_BGR2LAB) * np.array([1, *[CHROMA_WEIGHT] * 2], np.float32)
        self._steps = np.stack([np.linalg.norm(_to_next(self.colours, axis), axis=2) for axis in (0, 1)])
        self._flatness = 1 / (1 + (np.linalg.norm(self._steps, axis=0) / HALF_EDGE) ** 2)

    @cached_property
    def edges(self) -> Edges:
        return Edges(self.colours)

    def distances(self, point: np.ndarray) -> np.ndarray:
        return np.linalg.norm(self.places - point, axis=2)

    def barriers(self, seeds: np.ndarray) -> np.ndarray:
        """For each pixel, the least change of colour that adds up on a way from the seeds."""
        costs = np.maximum(np.append(self._steps[0, :-1], self._steps[1, :, :-1]) - NOISE, 0.01)
        return cheapest_ways(seeds, costs)

    def colour_odds(self, figure: np.ndarray, ground: np.ndarray) -> np.ndarray:
        """Log odds for each pixel's colour, from each pixel's weight in the figure and in the ground."""
        odds = np.log(self._shares(figure) / self._shares(ground))
        return np.where(self.ground, KNOWN_GROUND, odds)

    def cuts(self, evidence: np.ndarray, focus: np.ndarray) -> Iterator[np.ndarray]:
        """The main part at each level."""
        smooth = self._smooth(evidence.astype(np.float32), SMOOTHING)
        for level in LEVELS:
            if (part := main_part(smooth > level, focus)).any():
                yield part

    def snapped(self, rough: np.ndarray, slack: float, hints: np.ndarray | float = 0.0) -> np.ndarray:
        """A mask that may be `slack` pixels off, moved to where the colours change. `hints` are log odds."""
        prior = np.clip((depth_in(rough) - depth_in(~rough)) / slack, -DISTRUST, TRUST) + hints
        figure = rough
        for _ in range(SNAP_ROUNDS):
            evidence = (self.colour_odds(figure, ~figure) + prior).astype(np.float32)
            figure = main_part(self._smooth(evidence, SNAP_SMOOTHING) > 0, rough)
        return _without_pinholes(figure) if figure.any() else rough

    def objectness(self, mask: np.ndarray, odds: np.ndarray) -> float:
        """High for a plain, compact region with an edge all round it, which the colour `odds` bear out."""
        outline = _outline(mask)
        busy, ragged = self.busyness(mask), outline.sum() / (4 * mask.sum() ** 0.5)
        foreign, left_out = (np.maximum(each, 0).sum() / mask.sum() for each in (-odds[mask], odds[~mask]))
        costs = BUSY_COST * busy + RAGGED_COST * ragged + FOREIGN_COST * foreign + LEFT_OUT_COST * left_out
        return float(self.edge_share(mask) - costs)

    def edge_share(self, mask: np.ndarray) -> float:
        return self.busyness(_outline(mask))

    def busyness(self, mask: np.ndarray) -> float:
        """From 0 where the colour is even, towards 1 where it is all edges."""
        return float(1 - self._flatness[mask].mean()) if mask.any() else 0

    def evenness(self, mask: np.ndarray) -> float:
        """The share of the mask without any shading or texture."""
        return float(np.mean(np.linalg.norm(self._steps, axis=0)[mask] < EVEN))

    @cached_property
    def _bins(self) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's place in a histogram of colours, and the shape of that."""
        low = self.colours.min(axis=(0, 1)) - 3 * BIN
        places = ((self.colours - low) / BIN).astype(int).transpose(2, 0, 1)
        shape = places.max(axis=(1, 2)) + 4
        return np.ravel_multi_index(tuple(places), shape), shape

    def _shares(self, weights: np.ndarray) -> np.ndarray:
        """How common each pixel's colour is among the weighted pixels."""
        bins, shape = self._bins
        counts = np.bincount(bins.ravel(), weights.ravel(), shape.prod())
        # Two blurs cover three axes. The spare bins keep one slice from spilling into the next.
        smooth = cv2.GaussianBlur(counts.reshape(-1, shape[2]).astype(np.float32), (5, 5), BLUR)
        smooth = cv2.GaussianBlur(smooth.reshape(shape[0], -1), (1, 5), BLUR)
        return smooth.ravel()[bins] / (weights.sum() + 1e-9) + RARE

    def _smooth(self, evidence: np.ndarray, strength: float) -> np.ndarray:
        """By Chambolle and Pock's accelerated primal-dual method."""
        smooth, ahead, step = evidence.copy(), evidence, 1.0
        down, across = np.zeros((2, *self.shape), np.float32)
        for _ in range(STEPS):
            down[:-1] += np.diff(ahead, axis=0) / (8 * step)
            across[:, :-1] += np.diff(ahead, axis=1) / (8 * step)
            excess = np.maximum(cv2.magnitude(down, across) / (strength * self._flatness), 1)
            down /= excess
            across /= excess
            divergence = down + across
            divergence[1:] -= down[:-1]
            divergence[:, 1:] -= across[:, :-1]
            change, momentum = step / (1 + step) * (divergence + evidence - smooth), (1 + step) ** -0.5
            smooth += change
            ahead, step = smooth + momentum * change, step * momentum
        return smooth


def main_part(mask: np.ndarray, focus: np.ndarray) -> np.ndarray:
    """The connected part that holds the most of the weights in `focus`, if any holds some."""
    parts = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1]
    held = np.bincount(parts.ravel(), focus.ravel())[1:]
    return parts == 1 + held.argmax() if held.any() else np.zeros_like(mask)


def filled(mask: np.ndarray) -> np.ndarray:
    """Without holes."""
    outlines = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), outlines, -1, (1,), cv2.FILLED) > 0


def raggedness(mask: np.ndarray) -> float:
    """The length of its outer outline, over that of a square of the same area."""
    return len(outline_of(mask)) / (4 * mask.sum() ** 0.5)


def border_of(shape: tuple[int, ...]) -> np.ndarray:
    border = np.ones(shape, bool)
    border[1:-1, 1:-1] = False
    return border


def neighbours(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The flat indices of all pixels that have one below, then one to the right; and of those."""
    index = np.arange(np.prod(shape)).reshape(shape)
    return np.append(index[:-1], index[:, :-1]), np.append(index[1:], index[:, 1:])


def cheapest_ways(seeds: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """For each pixel, the least cost of a way from the seeds. `costs` are of steps between `neighbours`."""
    from scipy.sparse import csgraph, csr_matrix  # only teaching pays for the import

    graph = csr_matrix((costs, neighbours(seeds.shape)), (seeds.size, seeds.size))
    return csgraph.dijkstra(graph, False, np.flatnonzero(seeds), min_only=True).reshape(seeds.shape)


def _without_pinholes(mask: np.ndarray) -> np.ndarray:
    gaps = cv2.connectedComponents((~mask).view(np.uint8), connectivity=4)[1]
    return mask | (np.bincount(gaps.ravel()) < PINHOLE * mask.sum())[gaps]


def depth_in(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)


def _outline(mask: np.ndarray) -> np.ndarray:
    return _to_next(mask, 0) | _to_next(mask, 1)


def _to_next(image: np.ndarray, axis: int) -> np.ndarray:
    """The difference to the next pixel along the axis, and 0 at the end."""
    return np.diff(image, axis=axis, append=image.take([-1], axis))


class Window:
    """A part of a picture, from corner `low` to `high`, as a canvas at `zoom`."""

    def __init__(self, picture: Picture, low: np.ndarray, high: np.ndarray, zoom: float) -> None:
        bgr, ground = picture
        self._picture_shape = bgr.shape[:2]
        self._corner, end = np.clip(np.round([low, high]), 0, bgr.shape[1::-1]).astype(int)
        self._slices = np.s_[self._corner[1] : end[1], self._corner[0] : end[0]]
        self._size = end - self._corner
        self._canvas_size = np.maximum(np.round(self._size * zoom), 8).astype(int)
        self.canvas = Canvas(self.shrink(bgr), None if ground is None else self.shrink(ground) > 127)

    @classmethod
    def round(cls, picture: Picture, mask: np.ndarray, room: float, side: int) -> "Window":
        """With `room` times the mask's longer side on each side, and that side at `side` pixels at most."""
        corner, sides = np.reshape(cv2.boundingRect(mask), (2, 2))
        margin = room * sides.max()
        return cls(picture, corner - margin, corner + sides + margin, min(side / sides.max(), MAX_ZOOM))

    def shrink(self, picture: np.ndarray) -> np.ndarray:
        return cv2.resize(
            picture[self._slices], self._canvas_size.tolist(), None, 0, 0, filtering(self._zoom[0])
        )

    def to_canvas(self, points: np.ndarray) -> np.ndarray:
        return (points - self._corner) * self._zoom

    def picture_places(self) -> np.ndarray:
        """Where each pixel of the canvas lies in the picture."""
        return self.canvas.places / self._zoom + self._corner

    def to_picture(self, figure: np.ndarray) -> np.ndarray:
        """A mask for the whole picture."""
        mask = np.zeros(self._picture_shape, np.uint8)
        mask[self._slices] = (cv2.resize(figure * np.uint8(255), self._size.tolist()) > 127) * np.uint8(255)
        return mask

    @property
    def _zoom(self) -> np.ndarray:
        return self._canvas_size / self._size
