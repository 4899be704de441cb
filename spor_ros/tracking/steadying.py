"""A track's angle, kept from jumping where the thing looks the same at several turns."""

import math
from dataclasses import replace

from ..core.match import Match
from ..core.patches import chained, turn_about

JUMP = math.radians(10)  # in one frame, beyond what the pixels' motion shows
STILL = math.radians(0.3)  # a turn of the pixels that may be only noise
ROUND = 0.5  # symmetry above which a pose says nothing of the angle
PATIENCE = 8  # frames for which a thing without symmetry must insist on a jump


class Steadier:
    def __init__(self) -> None:
        self._offset = 0.0  # from the recogniser's angle to the reported one
        self._insisted = 0

    def steadied(self, match: Match, last: Match, turn: float | None) -> Match:
        """`turn` is how the thing's pixels have turned since the `last` match, if that is known."""
        if match.centreline is not None or (turn is None and not match.symmetry):
            self._offset = 0
            return match
        expected = last.angle + (turn if turn and abs(turn) > STILL else 0)
        miss = math.remainder(expected - match.angle, math.tau)
        if match.symmetry > ROUND or abs(math.remainder(miss - self._offset, math.tau)) > JUMP:
            self._offset = miss
        if match.symmetry <= ROUND and abs(miss) <= JUMP:
            self._offset = 0
        self._insisted = self._insisted + 1 if self._offset and not match.symmetry else 0
        if self._insisted > PATIENCE:
            self._offset = 0
        return replace(match, pose=chained(turn_about(match.centre, self._offset), match.pose))
