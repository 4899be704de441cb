"""Following an object that is being turned, before there is a model of it."""

import cv2
import numpy as np

from ..core.images import grow
from .figure import EXCLUDED, Picture, Window, depth_in

SIDE = 64  # the object's longer side while it is followed
REACH = 0.5  # how far it may move between frames, in those sides
SLACK, MAX_GROWTH = 3.0, 12  # pixels by which the outline may move: for a unit of log odds, and at all
TRUST = 1.5  # log odds, at most, for having been the object's in the last frame
FIRST_SHARE = 0.6  # of its colours, so that they cannot drift to the hand's or the table's
STEADINESS = 0.5  # the worth of matching the last outline, beside objectness
MIN_OVERLAP, MIN_EDGE_SHARE, MIN_COLOUR_ODDS = 0.5, 0.15, 0.5


class Follower:
    """Shifts the last mask to where its pixels fit best, and cuts the object out again round it."""

    def __init__(self, bgr: np.ndarray, mask: np.ndarray) -> None:
        self._bgr, self._mask = bgr, mask
        window = self._window(bgr)
        self._first = window.canvas.colours[window.shrink(mask) > 127]

    def find(self, bgr: np.ndarray) -> np.ndarray | None:
        """Its mask in the next frame, or None while it is not in sight."""
        if bgr.shape != self._bgr.shape:
            return None
        window = self._window(bgr)
        canvas, last = window.canvas, window.shrink(self._mask) > 127
        if not last.any():
            return None
        before = self._window(self._bgr).canvas
        expected, recent = _shifted(last, before.bgr, canvas.bgr), before.colours[last]

        weights = [
            np.full(len(each), share / len(each))
            for each, share in ((self._first, FIRST_SHARE), (recent, 1 - FIRST_SHARE))
        ]
        depth = depth_in(expected) - depth_in(~expected)
        colour_odds = canvas.colour_odds(
            np.concatenate(weights), depth < -SLACK, np.vstack([self._first, recent])
        )
        near = depth > -MAX_GROWTH
        near_odds = colour_odds * near
        evidence = np.where(near, colour_odds + np.minimum(depth / SLACK, TRUST), EXCLUDED)

        def overlap(mask: np.ndarray) -> float:
            return (mask & expected).sum() / (mask | expected).sum()

        cuts = canvas.cuts(evidence, expected)
        found = max(
            cuts,
            key=lambda cut: canvas.objectness(cut, near_odds) + STEADINESS * overlap(cut),
            default=None,
        )
        if (
            found is None
            or overlap(found) < MIN_OVERLAP
            or canvas.edge_share(found) < MIN_EDGE_SHARE
            or colour_odds[found].mean() < MIN_COLOUR_ODDS
        ):
            return None
        self._bgr, self._mask = bgr, window.to_picture(found)
        return self._mask

    def _window(self, bgr: np.ndarray) -> Window:
        corner, sides = np.reshape(cv2.boundingRect(self._mask), (2, 2))
        margin = REACH * sides.max()
        return Window(Picture(bgr), corner - margin, corner + sides + margin, SIDE / sides.max())


def _shifted(mask: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The mask, moved as the pixels in it and just round it have."""
    stencil = grow(mask.view(np.uint8), 2)
    x, y, width, height = cv2.boundingRect(stencil)
    box = np.s_[y : y + height, x : x + width]
    left, top = cv2.minMaxLoc(cv2.matchTemplate(after, before[box], cv2.TM_SQDIFF, mask=stencil[box]))[2]
    return np.roll(mask, (top - y, left - x), (0, 1))
