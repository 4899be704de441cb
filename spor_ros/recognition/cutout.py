"""Cutting an object out of a picture, from a loose box or one point."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ..errors import InputError
from .figure import EXCLUDED, Canvas, Window

CUT_SIDE = 80  # the box's longer side while it is cut
CONTEXT = 0.3  # of the box, on each side, from which the background's colours are learnt
ROUNDS = 3
CENTRE_ODDS = 1.0, -0.6  # log odds of the object at the middle of the box and of its sides
USUAL_REACH = 0.8, 0.93  # how far an object goes from the middle towards each side
MIN_SHARE = 0.02  # of the box; less is a speck, not what the user meant
MIN_EDGE_SHARE = 0.1

SEARCH_SIDE = 72  # of each window round a point
REACHES = 2.0 ** -np.arange(0.5, 5)  # of those windows, in the picture's longer sides
SEED_BARRIER = 25.0  # a summed change of colour within which pixels start as the object
SIZE_CREDIT = 0.04  # objectness for each doubling of area: a click on a label means the bottle
LOOSENESS = 0.1  # of the box that is drawn round what the point finds, on each side


def cut_out(
    bgr: np.ndarray, box: Sequence[float] | None = None, point: Sequence[float] | None = None
) -> np.ndarray:
    """The mask of the object at `point`, or else in the middle of a loose box or of the picture."""
    size = np.array(bgr.shape[1::-1])
    if point is not None:
        return _cut_at(bgr, point_in(point, size))
    low, high = corners_of(box, size)
    margin = CONTEXT * (high - low)
    window = Window(bgr, low - margin, high + margin, CUT_SIDE / (high - low).max())
    # Where the box reaches the picture's border, a strip of it stands for the background.
    low, high = np.clip(window.to_canvas(np.array([low, high])), 2, np.subtract(window.canvas.shape[::-1], 2))
    figure = _figure_in(window.canvas, low, high)
    if figure.sum() < MIN_SHARE * np.prod(high - low) or window.canvas.edge_share(figure) < MIN_EDGE_SHARE:
        raise InputError("no object stands out from its background: give a box closely round it, or a mask")
    return window.to_picture(figure)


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


def _figure_in(canvas: Canvas, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    offsets = (canvas.places - (low + high) / 2) / np.maximum((high - low) / 2, 1)
    inside, away = abs(offsets).max(axis=2) < 1, (offsets**2).sum(axis=2)
    prior, focus = CENTRE_ODDS[0] + (CENTRE_ODDS[1] - CENTRE_ODDS[0]) * away, inside * np.exp(-away)

    def merit(mask: np.ndarray) -> float:
        reach = np.append(offsets[mask].max(axis=0), -offsets[mask].min(axis=0))
        short, over = np.maximum(USUAL_REACH[0] - reach, 0), np.maximum(reach - USUAL_REACH[1], 0)
        return canvas.objectness(mask) - short.mean() - over.sum()

    # It starts as what lies in the middle, behind edges as seen from outside.
    barriers = canvas.barriers(~inside)
    figure = np.minimum(barriers / (np.percentile(barriers[inside], 70) + 1), 1) * focus**3
    for _ in range(ROUNDS):
        ground = np.where(inside, (1 - figure) * np.minimum(away, 1), 1)
        evidence = np.where(inside, canvas.colour_odds(figure * focus, ground) + prior, EXCLUDED)
        figure = max(canvas.cuts(evidence, focus), key=merit, default=np.zeros_like(inside))
    return figure


def _cut_at(bgr: np.ndarray, point: np.ndarray) -> np.ndarray:
    """The object's size is unknown, so windows of every size put regions forward."""
    best = max(_regions_at(bgr, point), key=lambda region: region[0], default=None)
    if best is None:
        raise InputError("no object stands out at that point: give a box round it, or a mask")
    mask = best[1].to_picture(best[2])
    if not REFINE:
        return mask
    corner, sides = np.reshape(cv2.boundingRect(mask), (2, 2))
    return cut_out(bgr, [*(corner - LOOSENESS * sides), *(sides * (1 + 2 * LOOSENESS))])


REFINE = 1
BARRIER_ODDS = 1.0
PR = 2


def _regions_at(bgr: np.ndarray, point: np.ndarray) -> Iterator[tuple[float, Window, np.ndarray]]:
    for reach in np.maximum(REACHES * max(bgr.shape), 8):
        window = Window(bgr, point - reach, point + reach, zoom := SEARCH_SIDE / (2 * reach))
        canvas = window.canvas
        distances = np.linalg.norm(canvas.places - window.to_canvas(point), axis=2)
        seeds, border = distances <= distances.min() + 1, np.ones(canvas.shape, bool)
        border[1:-1, 1:-1] = False
        from_point, from_border = canvas.barriers(seeds), canvas.barriers(border)
        nearer = (from_border - from_point) / (from_border + from_point + SEED_BARRIER)
        figure = np.exp(-from_point / SEED_BARRIER - (4 * distances / SEARCH_SIDE) ** 2)
        for _ in range(PR):
            evidence = canvas.colour_odds(figure, (1 - figure) * (1 - nearer)) + BARRIER_ODDS * nearer
            enclosed = [
                cut for cut in canvas.cuts(evidence, seeds) if not cut[border].any() and cut.sum() > 100
            ]
            if not enclosed:
                break
            figure = max(enclosed, key=lambda cut: canvas.objectness(cut) + SIZE_CREDIT * np.log2(cut.sum()))
            if canvas.edge_share(figure) >= MIN_EDGE_SHARE:
                yield (
                    canvas.objectness(figure) + SIZE_CREDIT * np.log2(figure.sum() / zoom**2),
                    window,
                    figure,
                )
