"""Competition: of two matches that rest on the same pixels, only the better stands."""

import numpy as np

from ..core.boxes import overlaps
from ..core.jit import f32, kernel
from .frame import Frame
from .points import HERE, fetch, lay, probe
from .search.acceptance import Match
from .templates import TEMPLATE_SIZE

POINTS = 32  # of the interior
MAX_SHARED = 0.5  # of a match's points that a better one may explain
SAME_PLACE = 0.75  # of each one's points inside the other; then colour is no excuse
EXPLAINED = 0.2  # a pixel is the better match's if its colour is at least this common there, in proportion


def compete(matches: list[Match], frame: Frame) -> list[Match]:
    """The matches that no better one explains, best first. A thing may stand in front of another."""
    matches = sorted(matches, key=lambda match: -match.log_odds)
    if len(matches) < 2:
        return matches
    boxes = np.array([match.box for match in matches])
    touching = (overlaps(boxes, boxes) > 0).tolist()
    kept: list[int] = []
    for n, match in enumerate(matches):
        if not any(touching[n][better] and _explains(matches[better], match, frame) for better in kept):
            kept.append(n)
    return [matches[n] for n in kept]


def _explains(better: Match, match: Match, frame: Frame) -> bool:
    covered = _covered(match, by=better)
    if np.count_nonzero(covered) <= MAX_SHARED * POINTS:
        return False
    if min(covered.mean(), _covered(better, by=match).mean()) > SAME_PLACE:
        return True
    interior, pyramid = match.model.templates.interior, frame.pyramid
    points = lay(pyramid.levels, interior, POINTS, np.array([match.view]), match.pose[None], TEMPLATE_SIZE)
    bins = fetch(pyramid.bins, probe(points, HERE))[0]
    theirs = better.model.own_colours[bins] >= EXPLAINED * match.model.own_colours[bins]
    return bool((covered & theirs).mean() > MAX_SHARED)


def _covered(match: Match, by: Match) -> np.ndarray:
    """Which of a match's interior points lie inside another's silhouette."""
    return _inside(
        match.model.templates.interior[match.view],
        match.pose,
        by.model.templates.silhouette[by.view],
        by.pose,
    )


@kernel
def _inside(
    points: np.ndarray, pose: np.ndarray, polygon: np.ndarray, polygon_pose: np.ndarray
) -> np.ndarray:
    xs = polygon_pose[0, 0] * polygon[:, 0] + polygon_pose[0, 1] * polygon[:, 1] + polygon_pose[0, 2]
    ys = polygon_pose[1, 0] * polygon[:, 0] + polygon_pose[1, 1] * polygon[:, 1] + polygon_pose[1, 2]
    inside = np.zeros(POINTS, np.bool_)
    for k in range(len(polygon)):  # a ray from a point inside crosses an odd number of sides
        slope = (xs[k - 1] - xs[k]) / (ys[k - 1] - ys[k] + f32(1e-9))
        for i in range(POINTS):
            x = pose[0, 0] * points[0, i] + pose[0, 1] * points[1, i] + pose[0, 2]
            y = pose[1, 0] * points[0, i] + pose[1, 1] * points[1, i] + pose[1, 2]
            inside[i] ^= ((ys[k] > y) != (ys[k - 1] > y)) & (x < xs[k] + slope * (y - ys[k]))
    return inside
