"""Cutting an object out of a picture, from a loose box or one point."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ..errors import InputError
from .figure import EXCLUDED, Canvas, Window, depth_in, main_part

FINE_SIDE, COARSE_SIDE = 140, 80  # the box's longer side while it is cut
PLAIN = 0.04  # busyness round the box, at most
MIDDLE = 0.66  # of the way from the box's centre to its sides: what GrabCut starts from on a plain ground
CORE = 0.5  # of a figure's greatest depth, beyond which GrabCut is sure of it
CONTEXT = 0.3  # of the box, on each side, from which the background's colours are learnt
BOX_ROUNDS, POINT_ROUNDS = 3, 2  # of learning the colours and cutting again
CENTRE_ODDS, ODDS_FALL, CORNER_ODDS = 1.0, 1.6, -1.2  # an object is likeliest in the middle of its box
MIN_REACH, MAX_REACH = 0.78, 0.9  # how far it usually goes from there towards each side
SHORT_COST, OVER_COST = 1.0, 2.0
GROUND_BARRIER = 60.0  # a summed change of colour behind which pixels of the box hardly count as background
MIN_SHARE = 0.02  # of the box; less is a speck, not what the user meant
MIN_EDGE_SHARE = 0.1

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
    fine = _Box(bgr, low, high, FINE_SIDE)
    # GrabCut is exact on a plain ground. In clutter it shrinks to nothing, unless it starts from a figure.
    if fine.canvas.busyness(~fine.inside) < PLAIN:
        figure = _grab_cut(fine, np.linalg.norm(fine.offsets, axis=2) < MIDDLE)
        if fine.stands_out(figure):
            return fine.to_picture(figure)
    coarse = _Box(bgr, low, high, COARSE_SIDE)
    if not coarse.stands_out(figure := _figure_in_clutter(coarse)):
        raise InputError("no object stands out from its background: give a box closely round it, or a mask")
    return _completed(coarse.to_picture(figure), fine)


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


class _Box(Window):
    """A box with its surroundings, at `side` pixels for its longer side."""

    def __init__(self, bgr: np.ndarray, low: np.ndarray, high: np.ndarray, side: int) -> None:
        margin = CONTEXT * (high - low)
        super().__init__(bgr, low - margin, high + margin, side / (high - low).max())
        # Where the box reaches the picture's border, a strip of it stands for the background.
        low, high = np.clip(self.to_canvas(np.array([low, high])), 2, np.subtract(self.canvas.shape[::-1], 2))
        self.offsets = (self.canvas.places - (low + high) / 2) / np.maximum(
            (high - low) / 2, 1
        )  # -1 to 1 in it
        self.inside = abs(self.offsets).max(axis=2) < 1

    def stands_out(self, figure: np.ndarray) -> bool:
        return (
            figure.sum() > MIN_SHARE * self.inside.sum() and self.canvas.edge_share(figure) > MIN_EDGE_SHARE
        )


def _completed(mask: np.ndarray, box: _Box) -> np.ndarray:
    """With the handles and other fine parts that a coarse cut leaves out."""
    depth = depth_in(figure := box.shrink(mask) > 127)
    return box.to_picture(figure | _grab_cut(box, figure, sure=depth > CORE * depth.max()))


def _grab_cut(box: _Box, likely: np.ndarray, sure: np.ndarray | bool = False) -> np.ndarray:
    labels = np.select([sure, likely, box.inside], [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD]).astype(
        np.uint8
    )
    ground_model, figure_model = np.zeros((2, 1, 65))
    cv2.setRNGSeed(0)
    cv2.grabCut(
        box.canvas.bgr, labels, (0, 0, 0, 0), ground_model, figure_model, BOX_ROUNDS, cv2.GC_INIT_WITH_MASK
    )
    return main_part(labels & 1 > 0, likely)


def _figure_in_clutter(box: _Box) -> np.ndarray:
    canvas, offsets, inside = box.canvas, box.offsets, box.inside
    away = (offsets**2).sum(axis=2)
    prior, focus = np.maximum(CENTRE_ODDS - ODDS_FALL * away, CORNER_ODDS), inside * np.exp(-away)

    def merit(mask: np.ndarray) -> float:
        reach = np.append(offsets[mask].max(axis=0), -offsets[mask].min(axis=0))
        short, over = np.maximum(MIN_REACH - reach, 0), np.maximum(reach - MAX_REACH, 0)
        return canvas.objectness(mask, odds * inside) - SHORT_COST * short.mean() - OVER_COST * over.mean()

    # It starts as what lies in the middle, behind edges as seen from outside.
    barriers = canvas.barriers(~inside)
    figure = np.minimum(barriers / (np.percentile(barriers[inside], 70) + 1), 1) * focus**3
    open_ground = np.minimum(away, 1) * np.exp(-barriers / GROUND_BARRIER)
    for _ in range(BOX_ROUNDS):
        odds = canvas.colour_odds(figure * focus, np.where(inside, (1 - figure) * open_ground, 1))
        cuts = canvas.cuts(np.where(inside, odds + prior, EXCLUDED), focus)
        figure = max(cuts, key=merit, default=np.zeros_like(inside))
    return figure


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
    box = _Box(bgr, corner - room, corner + sides + room, FINE_SIDE)
    return _completed(mask, box) if box.canvas.busyness(~box.inside) < CALM else mask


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
