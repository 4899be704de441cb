"""Cutting out the smallest whole thing at a point.

Its size is unknown, so windows of every size put figures forward. Each is then judged at one size.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ..core.aim import Cut
from ..errors import InputError
from .box import FINE_SIDE, MIN_EDGE_SHARE, Box, completed
from .figure import Canvas, Picture, Window, border_of, raggedness
from .relief import Relief
from .wholeness import wholeness

SEARCH_SIDE, LEAST_AREA = 72, 100  # of each window round a point, and of a figure in it
REACHES = 2.0 ** -np.arange(0.5, 5.5, 0.5)  # of those windows, in the picture's longer sides
ROUNDS = 2  # of learning the colours and cutting again
SEED_BARRIER, SEED_RADIUS = 10.0, 10.0  # pixels start as the object within this change of colour and distance
BARRIER_ODDS = 1.0  # for being nearer to the point than to the border, by change of colour
SIZE_CREDIT = 0.04  # objectness for each doubling of area: within one window, a label means the bottle
SAME, RIVAL = 0.9, 0.5  # overlaps of two figures: above which they are one, and below which they differ
HANDLE_ROOM = 0.3  # round the figure, in its longer sides, for parts that it lacks
CALM = 0.13  # busyness beyond that room, above which those parts would be clutter
SNAP_ROOM, SNAP_SIDE, SNAP_SLACK = 0.2, 100, 3.0  # for the last look at the outline
WHOLE, CLEAR_LEAD = 3.35, 0.05  # the wholeness of a sure cut, and its lead over any rival
FLAT_LEAD, EVEN_SIDE = 0.7, 45  # more over a smaller one, if it is as even at that size as a tile or a sheet
DEPTH_WORTH = 1.0  # wholeness for standing clear in depth
UNSEEN_WHOLENESS = 3.5  # the least of what stands alone in depth: a white mug on paper shows none
DEPTH_CREDIT = 0.1  # where both are as good, depth's own figure is the surer to be complete


def cut_at(picture: Picture, point: np.ndarray, relief: Relief | None) -> Cut:
    trust = min(1 / raggedness(relief.thing) ** 2, 1) if relief else 0  # a sprawling thing is often a heap

    def merit(mask: np.ndarray) -> float:
        clear = relief.stands_clear(mask) if relief else 1  # without depth, nothing speaks against it
        return wholeness(picture, mask, point) - DEPTH_WORTH * trust * (1 - clear)

    merits: dict[Sequence[int], float] = {}
    best, best_merit = None, -np.inf
    for mask in _proposals(picture, point):
        merits[cv2.boundingRect(mask)] = worth = merit(mask)
        if worth > best_merit:
            best, best_merit = mask, worth
    if best is not None:
        best = _finished(picture, best)
    if relief and relief.alone:
        mask = relief.outlined(picture.bgr)
        if (worth := max(merit(mask) + DEPTH_CREDIT, UNSEEN_WHOLENESS - (1 - trust))) > best_merit:
            best, best_merit = mask, worth
    if best is None:
        raise InputError("no object stands out at that point: give a box round it, or a mask")
    return Cut(best, doubtful=best_merit < max(WHOLE, _rivalry(picture, best, merits)))


def _rivalry(picture: Picture, mask: np.ndarray, merits: dict[Sequence[int], float]) -> float:
    """The merit that a mask needs for a clear lead over the different ones in `merits`, which go by box."""
    box, window = cv2.boundingRect(mask), Window.round(picture, mask, SNAP_ROOM, EVEN_SIDE)
    evenness = window.canvas.evenness(window.shrink(mask) > 0)
    needed = [
        merit + CLEAR_LEAD + FLAT_LEAD * evenness * (other[2] * other[3] < box[2] * box[3])
        for other, merit in merits.items()
        if _overlap(other, box) < RIVAL
    ]
    return max(needed, default=0)


def _proposals(picture: Picture, point: np.ndarray) -> Iterator[np.ndarray]:
    """Masks that differ from each other."""
    boxes: list[Sequence[int]] = []
    for reach in np.maximum(REACHES * max(picture.bgr.shape), 8):
        window = Window(picture, point - reach, point + reach, SEARCH_SIDE / (2 * reach))
        for figure in _figures_at(window.canvas, window.to_canvas(point)):
            box = cv2.boundingRect(mask := window.to_picture(figure))
            if min(box[2:]) and all(_overlap(box, other) < SAME for other in boxes):
                boxes.append(box)
                yield mask


def _figures_at(canvas: Canvas, point: np.ndarray) -> Iterator[np.ndarray]:
    """Of those that hold the point and stay clear of the border, the most like an object and the largest."""
    distances = canvas.distances(point)
    seeds, border = distances <= distances.min() + 1, border_of(canvas.shape)
    from_point, from_border = canvas.barriers(seeds), canvas.barriers(border)
    nearer = (from_border - from_point) / (from_border + from_point + SEED_BARRIER)
    figure = np.exp(-from_point / SEED_BARRIER - (distances / SEED_RADIUS) ** 2)

    def merit(mask: np.ndarray) -> float:
        return canvas.objectness(mask, odds) + SIZE_CREDIT * np.log2(mask.sum())

    for _ in range(ROUNDS):
        odds = canvas.colour_odds(figure, (1 - figure) * (1 - nearer))
        cuts = canvas.cuts(odds + BARRIER_ODDS * nearer, seeds)
        if not (enclosed := [cut for cut in cuts if cut.sum() > LEAST_AREA and not cut[border].any()]):
            return
        figure = max(enclosed, key=merit)
        yield from (each for each in (figure, enclosed[0]) if canvas.edge_share(each) >= MIN_EDGE_SHARE)


def _finished(picture: Picture, mask: np.ndarray) -> np.ndarray:
    corner, sides = np.reshape(cv2.boundingRect(mask), (2, 2))
    room = HANDLE_ROOM * sides.max()
    box = Box(picture, corner - room, corner + sides + room, FINE_SIDE)
    if box.canvas.busyness(~box.inside) < CALM:
        mask = completed(mask, box)
    window = Window.round(picture, mask, SNAP_ROOM, SNAP_SIDE)
    return window.to_picture(window.canvas.snapped(window.shrink(mask) > 127, SNAP_SLACK))


def _overlap(box: Sequence[int], other: Sequence[int]) -> float:
    """Of x, y, width and height."""
    corners, sides = np.reshape([box, other], (2, 2, 2)).transpose(1, 0, 2)
    shared = ((corners + sides).min(axis=0) - corners.max(axis=0)).clip(0).prod()
    return float(shared / (sides.prod(axis=1).sum() - shared))
