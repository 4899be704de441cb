"""Competition: of two matches that rest on the same pixels, only the better stands."""

import numpy as np

from .boxes import SAME_THING, overlap, overlaps
from .match import Found, Match, best_first
from .observation import Observation
from .polygons import inside

MAX_SHARED = 0.5  # of a match's points that a better one may explain
SAME_PLACE = 0.75  # of each one's points inside the other; then colour is no excuse
EXPLAINED = 0.2  # a pixel is the better match's if its colour is at least this common there, in proportion


def compete(matches: list[Found], seen: Observation) -> list[Found]:
    """The matches that no better one explains, best first. A thing may stand in front of another."""
    matches = best_first(matches)
    if len(matches) < 2:
        return matches
    boxes = np.array([match.box for match in matches], np.float32)
    touching = (overlaps(boxes, boxes) > 0).tolist()
    kept: list[int] = []
    for n, match in enumerate(matches):
        if not any(touching[n][better] and explains(matches[better], match, seen) for better in kept):
            kept.append(n)
    return [matches[n] for n in kept]


def explains(better: Match, match: Match, seen: Observation) -> bool:
    """Whether most of a match's pixels belong to the `better` one."""
    covered = inside(match.interior, better.outline)
    if (share := np.count_nonzero(covered) / len(covered)) <= MAX_SHARED:
        return False
    if min(share, inside(better.interior, match.outline).mean()) > SAME_PLACE:
        return True
    theirs, ours = (each.colour_shares(match.interior, seen) for each in (better, match))
    return bool((covered & (theirs >= EXPLAINED * ours)).mean() > MAX_SHARED)


def in_place_of(match: Match, others: list[Found]) -> list[Found]:
    """Those that are of the same thing, best first."""
    return best_first([each for each in others if overlap(each.box, match.box) > SAME_THING])


def warm_up() -> None:
    """Load or compile the kernels, which would otherwise wait for the first frame with two matches."""
    overlaps(*np.zeros((2, 1, 4), np.float32))
    inside(*np.zeros((2, 1, 2), np.float32))
