"""Adding to a mask, and taking from it, at a user's further points.

A pixel goes to the mark from which it is reached across the fewest edges.
"""

from contextlib import suppress

import cv2
import numpy as np

from ..core.aim import corners_of
from ..errors import InputError
from .box import cut_in_box
from .figure import Canvas, Picture, Window, border_of, cheapest_ways, depth_in, main_part, neighbours

SIDE, ROOM = 160, 0.5  # the longer side of what is corrected, and the margin in such sides
WALL_POWER = 4  # of an edge's strength, so that many hints of an edge do not add up to one
STRIDE = 0.01  # the cost of a step without any, so that the nearer mark wins on one colour
LOOSENESS = 0.15  # of the box round a mask and a further point, on each side
CORE = 0.7  # of a mask's greatest depth, beyond which it is the object's if no point says where that is


def holds(mask: np.ndarray, point: np.ndarray) -> bool:
    return bool(mask[int(point[1]), int(point[0])])


def patch_at(bgr: np.ndarray, point: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The mask of what belongs with the point, rather than with the surroundings of it and of `mask`."""
    both = cv2.circle(mask.copy(), point.astype(int).tolist(), 1, (255,))
    window = Window.round(Picture(bgr), both, ROOM, SIDE)
    mark = _marks(window, point[None])
    patch = window.to_picture(_nearer(window.canvas, mark, border_of(mark.shape) & ~mark))
    # A patch leaks through any gap in an edge, which a cut of the whole object closes.
    x, y, width, height = cv2.boundingRect(both)
    margin = LOOSENESS * np.array([width, height])
    box = [*((x, y) - margin), *((width, height) + 2 * margin)]
    low, high = corners_of(box, np.array(bgr.shape[1::-1]))
    with suppress(InputError):
        if holds(whole := cut_in_box(Picture(bgr), low, high, None).mask, point):
            return patch & whole
    return patch & cv2.rectangle(np.zeros_like(patch), low.tolist(), high.tolist(), (255,), cv2.FILLED)


def without(bgr: np.ndarray, mask: np.ndarray, outside: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The mask, less what belongs with the (n, 2) points `outside` rather than with those `inside`."""
    if not (wrong := [point for point in outside if holds(mask, point)]):
        return mask
    window = Window.round(Picture(bgr), mask, ROOM, SIDE)
    figure, unwanted = window.shrink(mask) > 127, _marks(window, np.array(wrong))
    if len(inside):
        wanted = _marks(window, inside)
    else:
        depth = depth_in(figure) * depth_in(~unwanted) ** 0.5  # its thickest part, away from the marks
        wanted = depth > CORE * depth.max()
    if (wanted & unwanted).any() or not wanted.any():
        raise InputError("a point that is outside the object lies too close to one that is on it")
    kept = figure & ~_nearer(window.canvas, unwanted, wanted)
    crumbs = kept.copy()  # what hung on only by the part that went
    while (part := main_part(crumbs, wanted)).any():
        crumbs &= ~part
    return mask & window.to_picture(kept & ~crumbs)


def _marks(window: Window, points: np.ndarray) -> np.ndarray:
    return np.any([window.canvas.distances(window.to_canvas(point)) <= 1 for point in points], axis=0)


def _nearer(canvas: Canvas, marks: np.ndarray, others: np.ndarray) -> np.ndarray:
    walls = canvas.edges.strongest().ravel() ** WALL_POWER
    costs = walls[np.array(neighbours(canvas.shape))].mean(axis=0) + STRIDE
    return cheapest_ways(marks, costs) < cheapest_ways(others, costs)
