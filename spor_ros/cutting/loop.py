"""The smooth closed outline that follows edges best and fills a box.

Colour cannot tell a bowl's shaded side from a grey table, but a faint edge still runs between them. The
outline is a radius at each angle round the box's centre, and dynamic programming finds the cheapest.
"""

import cv2
import numpy as np

from .edges import Edges

TURN = 2 * np.pi / 64  # from one angle to the next
ANGLES = np.arange(65) * TURN - 0.75 * np.pi  # clockwise from the top left corner, and back to it
SIDES = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])  # in the order that the outline passes them
GROWTH = 0.022  # from one radius to the next, which is about a pixel
RADII = np.exp(np.arange(-1.6, 0.36, GROWTH))  # in half sides of the box, out to its corners
SLOPES = np.arange(-9, 10)  # how many radii a step to the next angle may go outwards
ORIGINS = (np.arange(len(RADII)) - SLOPES[:, None]).clip(0, len(RADII) - 1)  # of a step, by slope and end

# Costs are in half sides of outline that has no edge.
EDGE_WORTH = 1.15  # just over 1, so that a longer way along strong edges costs no more
EVIDENCE_WORTH = 0.4  # of enclosing a unit of area at a unit of log odds
BEND_COST, SPIKE_COST, DENT_COST = 0.03, 0.03, 0.3  # for a turn's radians, their square, and those of a dent
REACH, SHORT_COST = 0.8, 4.0  # of the way to each side of the box, and for stopping short of that
NEVER = 1e3


def best_loop(edges: Edges, evidence: np.ndarray, centre: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Its mask. `evidence` is each pixel's log odds of being inside, and `half` the box's half sides."""
    offsets = np.stack([np.cos(ANGLES), np.sin(ANGLES)], axis=1)[:, None] * RADII[:, None]
    points = (centre + offsets * half).astype(np.float32)
    xs, ys = cv2.split(points[1:] - 0.5)
    on_rays = cv2.remap(evidence.astype(np.float32), xs, ys, cv2.INTER_LINEAR)
    enclosed = np.cumsum(on_rays * RADII**2 * GROWTH * TURN, axis=1)
    at_ends = NEVER * (abs(offsets[1:]).max(axis=2) > 1) - EVIDENCE_WORTH * enclosed
    costs = (_bare_lengths(edges, points) / half.prod() ** 0.5 + at_ends[:, None]).astype(np.float32)
    shortfalls = (SHORT_COST * np.maximum(REACH - offsets[1:] @ SIDES.T, 0)).astype(np.float32)

    open_path = _cheapest(costs, shortfalls, np.zeros(len(RADII)))
    radii = _cheapest(costs, shortfalls, NEVER * (np.arange(len(RADII)) != open_path[-1]))
    outline = np.rint(16 * (points[np.arange(1, len(ANGLES)), radii] - 0.5)).astype(np.int32)
    return cv2.fillPoly(np.zeros(evidence.shape, np.uint8), [outline], (1,), shift=4) > 0


def _bare_lengths(edges: Edges, points: np.ndarray) -> np.ndarray:
    """(angles, slopes, radii): the pixels of each step that no edge accounts for."""
    starts = points[:-1, ORIGINS]
    steps = points[1:, None] - starts
    strengths = np.mean(
        [edges.along(starts + share * steps, steps) for share in (1 / 6, 1 / 2, 5 / 6)], axis=0
    )
    return np.linalg.norm(steps, axis=3) * (1 - EDGE_WORTH * strengths)


def _cheapest(costs: np.ndarray, shortfalls: np.ndarray, ends: np.ndarray) -> list[int]:
    """The radius at each angle. `ends` is the cost of starting, and of ending, at each radius.

    A state is the count of sides that were passed, the last slope and the radius. To pass a side, the path
    pays its shortfall there, by (angles, radii, sides).
    """
    bends, slopes = _bend_costs(), np.arange(len(SLOPES))[:, None]
    totals = np.full((len(SIDES) + 1, *ORIGINS.shape), NEVER, np.float32)
    totals[0] = ends
    history = []
    for cost, shortfall in zip(costs, shortfalls):
        totals = (totals[:, None] + bends[:, :, None]).min(axis=2)[:, slopes, ORIGINS] + cost
        for side in range(len(SIDES)):
            totals[side + 1] = np.minimum(totals[side + 1], totals[side] + shortfall[:, side])
        history.append(totals)

    radius, passed, bend = int((totals[-1].min(axis=0) + ends).argmin()), len(SIDES), np.zeros(len(SLOPES))
    radii = []
    for totals, shortfall in zip(history[::-1], shortfalls[::-1]):
        slope = (totals[passed, :, radius] + bend).argmin()
        here = totals[:, slope, radius]
        while passed and here[passed] == here[passed - 1] + shortfall[radius, passed - 1]:
            passed -= 1
        radii.append(radius)
        radius, bend = ORIGINS[slope, radius], bends[slope]
    return radii[::-1]


def _bend_costs() -> np.ndarray:
    """By the slope of a step, and that of the step before it."""
    headings = np.arctan(SLOPES * GROWTH / TURN)
    outwards = headings[:, None] - headings - TURN
    costs = BEND_COST * abs(outwards) + SPIKE_COST * outwards**2 + DENT_COST * np.maximum(outwards, 0)
    return costs.astype(np.float32)
