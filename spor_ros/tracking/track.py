"""One instance, from frame to frame."""

import math
from dataclasses import replace

import numpy as np

from ..core.boxes import overlap
from ..core.match import Match
from ..core.observation import Observation
from ..core.patches import chained, turn_about
from ..core.polygons import area_of, inside
from .holding import Hold
from .steadying import Steadier

MAX_COAST = 0.2  # seconds for which it is expected to keep its speed
REACH = 1.0  # how far it may be from where it was expected, in its own sizes
REACH_PER_SECOND = 3.0  # and how that grows while it is hidden
SAME_THING, PART = (
    0.3,
    0.7,
)  # a match is of a held thing if their boxes overlap so, or so much of it is inside
CONTINUITY = 0.4  # log odds for having just been there, so that an object near the threshold does not flicker
PERSISTENCE = 0.7  # share of a track's log odds that one poor frame leaves standing
COLLAPSE = 5.3  # a fall in log odds that blur does not explain: something else is there now

# Log odds that a false find hardly reaches: after a closer look, and without one.
SURE, SURE_AT_A_GLANCE = 1.0, 2.2
CONFIRMATIONS = 2  # frames with such odds, after which it is held for as long as it is in sight
PROOF = 1.8  # log odds in one frame, after which the views of a confirmed instance last
GRACE, MAX_GRACE = 1, 8  # until then: frames of holding that each further recognition earns, and at most
EXPECTED = 1.0  # log odds for being where a confirmed instance has just been lost
NEAR, SIMILAR_SIZE = 1.5, 1.5  # which means within so many of its sizes, and within this factor of its size
MOSTLY = 0.8  # of its outline in the frame; a thing that was lost with less has left, and is not expected
SAME_OUTLINE = 0.8  # overlap of the held box with a sure match's, below which the match corrects it
EDGE_SLACK = 0.04  # and above it, how much clearer the held edge must be than the match's, to be kept
HALF_DOUBT = 1.0  # summed loss of sameness at which a held score is halfway down to the threshold


def is_sure(match: Match, log_odds: float) -> bool:
    return log_odds >= (SURE if match.looked_at else SURE_AT_A_GLANCE)


class Track:
    def __init__(self, number: int, match: Match, seconds: float) -> None:
        self.id, self.seen = number, seconds
        self.match = match  #: as last reported
        self.recognised: Match | None = match  #: as the recogniser gave it then, if it did
        self.hold: Hold | None = None
        self.is_missed = False  #: whether it was confirmed when it was lost, and has not been since
        self.is_proven = False
        self._was_cut_off = False  # whether it was lost with its whole scene, and so may well still be there
        self._velocity = np.zeros(2)
        self._steadier = Steadier()
        self._confirmations, self._grace = 0, -GRACE
        self._vouched, self._doubt = match.log_odds, 0.0  # the best recent log odds, and the doubt since

    @property
    def is_confirmed(self) -> bool:
        return self._confirmations >= CONFIRMATIONS

    def drift(self, seconds: float) -> np.ndarray:
        """How far it should have moved by then."""
        if self.hold:
            return (self.hold.box[:2] + self.hold.box[2:]) / 2 - self.match.centre
        return self._velocity * min(seconds - self.seen, MAX_COAST)

    def distance(self, match: Match, seconds: float) -> float:
        """From where it is expected, in its own sizes."""
        left, top, right, bottom = self.match.box
        miss = match.centre - self.match.centre - self.drift(seconds)
        return float(np.hypot(*miss) / max(right - left, bottom - top, 1))

    def could_be(self, match: Match, seconds: float) -> bool:
        if not self.hold:
            return self.distance(match, seconds) < REACH + REACH_PER_SECOND * (seconds - self.seen)
        return (
            overlap(self.hold.box, match.box) > SAME_THING
            or inside(match.interior, self.hold.outline).mean() > PART
        )

    def expects(self, match: Match) -> float:
        """The log odds that a match gains for being where this instance was lost."""
        if not (self.is_missed and match.looked_at):
            return 0
        return EXPECTED * (self.size_ratio(match) < SIMILAR_SIZE and self.distance(match, self.seen) < NEAR)

    def size_ratio(self, match: Match) -> float:
        """The larger of the two over the smaller."""
        smaller, larger = sorted(area_of(each.outline) + 1 for each in (match, self.match))
        return math.sqrt(larger / smaller)

    def vouch_for(self, log_odds: float) -> float:
        """The log odds of a match that continues this track from the previous frame."""
        if not self.recognised:
            return log_odds
        fall = self.recognised.log_odds - log_odds - CONTINUITY
        return log_odds if fall > COLLAPSE else log_odds + CONTINUITY + PERSISTENCE * max(fall, 0)

    def held_match(self, floor: float) -> Match | None:
        """What holding alone would report, if it may."""
        may_hold = self.is_confirmed or self._grace >= 1
        if not self.hold or not may_hold or self._vouched < floor:
            return None
        base, doubt = min(max(floor, 0), self._vouched), self._doubt + 1 - self.hold.sameness
        last, outline = self.match, self.hold.outline
        zoom = math.sqrt(area_of(outline) / max(area_of(last.outline), 1))
        move = turn_about(last.centre, self.hold.turn, zoom, self.drift(self.seen))
        return replace(
            last,
            log_odds=base + (self._vouched - base) / (1 + doubt / HALF_DOUBT),
            box=self.hold.box,
            outline=outline,
            interior=self.hold.interior,
            pose=chained(move, last.pose),
            held=True,
        )

    def move_to(self, match: Match, own_log_odds: float, seen: Observation, may_hold: bool) -> None:
        """`own_log_odds` are the match's without what the track has lent it."""
        continues = seen.seconds > self.seen
        if match.held and self.hold:
            self.recognised, self._grace = None, self._grace - 1
            self._doubt += 1 - self.hold.sameness
        else:
            self.recognised, self._grace = match, min(self._grace + GRACE, MAX_GRACE)
            # Its odds hold the credit for its place once. After a cut, that counts twice towards trust.
            expected = self.expects(match)
            self._confirmations += is_sure(match, own_log_odds + expected * self._was_cut_off)
            self.is_proven |= own_log_odds - expected >= PROOF
            self.is_missed &= not self.is_confirmed
            self._was_cut_off &= self.is_missed
            self._vouched, self._doubt = max(match.log_odds, SURE * self.is_confirmed), 0
            turn = self.hold.turn if self.hold else None
            if continues:
                match = self._steadier.steadied(match, self.match, turn)
            if may_hold:
                match = self._gripped(match, own_log_odds >= SURE, seen)
        if continues:
            self._velocity = (
                self._velocity + (match.centre - self.match.centre) / (seen.seconds - self.seen)
            ) / 2
        self.match, self.seen = replace(match, track_id=self.id), seen.seconds

    def lose(self, continuous: bool) -> None:
        """Whatever is taken for it later has to earn its trust anew."""
        self.recognised = None
        self._was_cut_off |= not continuous
        self.let_go()

    def let_go(self) -> None:
        has_left = self.hold and self.hold.grip.in_frame < MOSTLY
        is_missed = (self.is_missed or self.is_confirmed) and not has_left
        self.distrust()
        self.hold, self.is_missed = None, is_missed

    def distrust(self) -> None:
        self._confirmations, self._grace = 0, -GRACE
        self.is_missed = self.is_proven = False

    def _gripped(self, match: Match, is_trusted: bool, seen: Observation) -> Match:
        """The match with the outline that is held.

        A sure match corrects a hold that has slipped, and a doubtful one does if its edge is the clearer.
        """
        if not self.hold:
            self.hold = Hold(seen, match.outline)
        elif is_trusted:
            agrees = overlap(self.hold.box, match.box) >= SAME_OUTLINE
            self.hold.correct(seen, match.outline, EDGE_SLACK if agrees else math.inf)
        elif match.looked_at:
            self.hold.correct(seen, match.outline, 0)
        return replace(match, outline=self.hold.outline, box=self.hold.box)
