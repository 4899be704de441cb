"""Tracks: which match in this frame is which instance of the last."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.match import Match

MAX_INSTANCES = 20  # of one object in sight, and as many again hidden
MEMORY = 2.0  # seconds for which a hidden instance keeps its id
REACH = 1.0  # how far it may be from where it was expected, in its own sizes
REACH_PER_SECOND = 3.0  # and how that grows while it is hidden
MAX_COAST = 0.2  # seconds for which it is expected to keep its speed
CONTINUITY = 0.4  # log odds for having just been there, so that an object near the threshold does not flicker
PERSISTENCE = 0.7  # share of a track's log odds that one poor frame leaves standing
COLLAPSE = 5.3  # a fall in log odds that blur does not explain: something else is there now


@dataclass
class Track:
    id: int
    match: Match
    seen: float  # seconds
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def drift(self, seconds: float) -> np.ndarray:
        """How far it should have moved by then."""
        return self.velocity * min(seconds - self.seen, MAX_COAST)

    def distance(self, match: Match, seconds: float) -> float:
        """From where it is expected, in its own sizes."""
        left, top, right, bottom = self.match.box
        miss = match.centre - self.match.centre - self.drift(seconds)
        return float(np.hypot(*miss) / max(right - left, bottom - top, 1))

    def vouch_for(self, log_odds: float) -> float:
        """The log odds of a match that continues this track from the previous frame."""
        fall = self.match.log_odds - log_odds - CONTINUITY
        return log_odds if fall > COLLAPSE else log_odds + CONTINUITY + PERSISTENCE * max(fall, 0)

    def move_to(self, match: Match, seconds: float) -> None:
        latest = (match.centre - self.match.centre) / (seconds - self.seen)
        self.velocity = (self.velocity + latest) / 2
        self.match, self.seen = match, seconds


class Tracks:
    def __init__(self) -> None:
        self.all: list[Track] = []
        self._ids = itertools.count(1)

    def update(
        self, matches: list[Match], floors: Mapping[str, float], seconds: float, previous: float
    ) -> list[Track]:
        """The tracks that are in sight, best first.

        A match must reach its object's floor, but an instance seen in the `previous` frame lends it some
        of its own log odds, which carries it through a moment of blur.
        """
        self._forget(seconds)
        ranks: Counter[str] = Counter()
        matches = [m for m in matches if ranks.update([m.name]) or ranks[m.name] <= MAX_INSTANCES]
        pairs = sorted(
            (track.distance(match, seconds) + (match.log_odds < floors[match.name]), t, m)
            for t, track in enumerate(self.all)
            for m, match in enumerate(matches)
            if match.name == track.match.name
        )
        unclaimed = dict(enumerate(matches))
        in_sight: dict[int, Track] = {}
        for _, t, m in pairs:
            track, match = self.all[t], matches[m]
            if t in in_sight or m not in unclaimed:
                continue
            if track.seen == previous:
                match = replace(match, log_odds=track.vouch_for(match.log_odds))
            within_reach = track.distance(match, seconds) < REACH + REACH_PER_SECOND * (seconds - track.seen)
            if within_reach and match.log_odds >= floors[match.name]:
                track.move_to(match, seconds)
                in_sight[t] = track
                del unclaimed[m]

        new = [Track(next(self._ids), m, seconds) for m in unclaimed.values() if m.log_odds >= floors[m.name]]
        self.all += new
        return sorted(list(in_sight.values()) + new, key=lambda track: -track.match.log_odds)

    def _forget(self, seconds: float) -> None:
        room: dict[str, int] = defaultdict(lambda: 2 * MAX_INSTANCES)
        latest, self.all = sorted(self.all, key=lambda track: -track.seen), []
        for track in latest:
            if seconds - track.seen <= MEMORY and room[track.match.name]:
                room[track.match.name] -= 1
                self.all.append(track)
