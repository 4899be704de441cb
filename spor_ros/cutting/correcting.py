"""Adding to a mask, and taking from it, at a user's further points.

A pixel goes to the mark from which it is reached with the least change of colour, so patches end at edges.
"""

import cv2
import numpy as np

from ..errors import InputError
from .figure import Canvas, Picture, Window, border_of, depth_in, main_part

SIDE, ROOM = 160, 0.5  # the longer side of what is corrected, and the margin in such sides
STRIDE = 0.1  # the change of colour that a pixel's way counts as, so that the nearer mark wins on one colour
CORE = 0.7  # of a mask's greatest depth, beyond which it is the object's if no point says where that is


def holds(mask: np.ndarray, point: np.ndarray) -> bool:
    return bool(mask[int(point[1]), int(point[0])])


def patch_at(bgr: np.ndarray, point: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The mask of what belongs with the point, rather than with the surroundings of it and of `mask`."""
    both = cv2.circle(mask.copy(), point.astype(int).tolist(), 1, (255,))
    window = Window.round(Picture(bgr), both, ROOM, SIDE)
    mark = _marks(window, point[None])
    return window.to_picture(_nearer(window.canvas, mark, border_of(mark.shape) & ~mark))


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
    ours, theirs = (canvas.barriers(each) + STRIDE * depth_in(~each) for each in (marks, others))
    return ours < theirs
