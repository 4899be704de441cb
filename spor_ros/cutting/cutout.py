"""Cutting an object out of a picture, from a loose box or one point."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ..errors import InputError
from .box import FINE_SIDE, MIN_EDGE_SHARE, Box, completed, cut_in_box
from .figure import Canvas, Window

POINT_ROUNDS = 2
SEARCH_SIDE, LEAST_AREA = 72, 100  # of each window round a point, and of a figure in it
REACHES = 2.0 ** -np.arange(0.5, 5)  # of those windows, in the picture's longer sides
SEED_BARRIER, SEED_RADIUS = 10.0, 10.0  # pixels start as the object within this change of colour and distance
BARRIER_ODDS = 1.0  # for being nearer to the point than to the border, by change of colour
HANDLE_ROOM = 0.3  # round the figure, in its longer sides, for parts that it lacks
CALM = 0.13  # busyness beyond that room, above which those parts would be clutter
SIZE_CREDIT = 0.04  # objectness for each doubling of area: a click on a label means the bottle


def cut_out(
    bgr: np.ndarray, box: Sequence[float] | None = None, point: Sequence[float] | None = None
) -> np.ndarray:
    """The mask of the object at `point`, or else in the middle of a loose box or of the picture."""
    size = np.array(bgr.shape[1::-1])
    if point is not None:
        return _cut_at(bgr, point_in(point, size))
    low, high = corners_of(box, size)
    return cut_in_box(bgr, low, high)


def corners_of(box: Sequence[float] | None, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    numbers = np.array((0, 0, *size) if box is None else box, float)
    if numbers.shape != (4,) or not np.isfinite(numbers).all() or numbers[2:].min() <= 0:
        raise InputError(f"a box is x, y, width and height, with a size above 0, not {numbers.tolist()}")
    low, high = np.clip([numbers[:2], numbers[:2] + numbers[2:]], 0, size).round().astype(int)
    if (high - low).min() < 4:
        where = ",".join(f"{number:g}" for number in numbers)
        raise InputError(f"the box {where} covers next to nothing of the {size[0]}x{size[1]} picture")
    return low, high


def point_in(point: Sequence[float], size: np.ndarray) -> np.ndarray:
    numbers = np.array(point, float)
    if numbers.shape != (2,) or not ((numbers >= 0) & (numbers < size)).all():
        raise InputError(f"the point {numbers.tolist()} is not in the {size[0]}x{size[1]} picture")
    return numbers


def _cut_at(bgr: np.ndarray, point: np.ndarray) -> np.ndarray:
    """The object's size is unknown, so windows of every size put a figure forward."""
    proposals = []
    for reach in np.maximum(REACHES * max(bgr.shape), 8):
        window = Window(bgr, point - reach, point + reach, SEARCH_SIDE / (2 * reach))
        for merit, figure in _figures_at(window.canvas, window.to_canvas(point)):
            proposals.append((merit + SIZE_CREDIT * np.log2(reach**2), window, figure))
    if not proposals:
        raise InputError("no object stands out at that point: give a box round it, or a mask")
    _, window, figure = max(proposals, key=lambda proposal: proposal[0])
    corner, sides = np.reshape(cv2.boundingRect(mask := window.to_picture(figure)), (2, 2))
    room = HANDLE_ROOM * sides.max()
    box = Box(bgr, corner - room, corner + sides + room, FINE_SIDE)
    return completed(mask, box) if box.canvas.busyness(~box.inside) < CALM else mask


def _figures_at(canvas: Canvas, point: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """Those that hold the point and stay clear of the border, with their merits."""
    distances = np.linalg.norm(canvas.places - point, axis=2)
    seeds, border = distances <= distances.min() + 1, np.ones(canvas.shape, bool)
    border[1:-1, 1:-1] = False
    from_point, from_border = canvas.barriers(seeds), canvas.barriers(border)
    nearer = (from_border - from_point) / (from_border + from_point + SEED_BARRIER)
    figure = np.exp(-from_point / SEED_BARRIER - (distances / SEED_RADIUS) ** 2)

    def merit(mask: np.ndarray) -> float:
        return canvas.objectness(mask, odds) + SIZE_CREDIT * np.log2(mask.sum())

    for _ in range(POINT_ROUNDS):
        odds = canvas.colour_odds(figure, (1 - figure) * (1 - nearer))
        cuts = canvas.cuts(odds + BARRIER_ODDS * nearer, seeds)
        if not (enclosed := [cut for cut in cuts if cut.sum() > LEAST_AREA and not cut[border].any()]):
            return
        if canvas.edge_share(figure := max(enclosed, key=merit)) >= MIN_EDGE_SHARE:
            yield merit(figure), figure
