"""Tracks: which match in this frame is which instance of the last."""

import itertools
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from ..core.competition import compete
from ..core.match import Match
from ..core.observation import Observation
from .track import Track

MAX_INSTANCES = 20  # of one object in sight, and as many again hidden
MAX_HOLDS = 8  # of all objects; further instances are only followed by their recogniser
WORTH_HOLDING = -1.0  # log odds, whatever the threshold
MEMORY = 2.0  # seconds for which a hidden instance keeps its id


class Tracks:
    def __init__(self) -> None:
        self.all: list[Track] = []
        self.in_sight: list[Track] = []  #: in the last frame, best first
        self._ids = itertools.count(1)

    @property
    def expected(self) -> list[Track]:
        """Those in sight, and those that are missed. A doubtful find that has gone is not looked for."""
        return [track for track in self.all if track.is_missed or track in self.in_sight]

    def clear(self) -> None:
        self.all, self.in_sight = [], []

    def update(
        self,
        matches: list[Match],
        seen: Observation,
        floors: Mapping[str, float],
        holdable: Collection[str],
        continuous: bool,
    ) -> None:
        """Continue, start and end tracks, from this frame's matches, which come best first.

        A match must reach its object's floor. In a `continuous` stream a track lends it some of its own log
        odds, which carries it through a moment of blur. Without a match, a track may be held.
        """
        self._forget(seen.seconds)
        claims: dict[Match, tuple[Track | None, float]] = {}  # with each one's own log odds
        for track, match, own_log_odds in self._pair(matches, seen.seconds, floors, continuous):
            claims[match] = track, own_log_odds
        claimed = {track for track, _ in claims.values()}
        for track in self.in_sight:
            floor = floors[track.match.name]
            if track not in claimed and (held := track.held_match(floor)):
                claims[held] = track, held.log_odds

        standing = compete(list(claims), seen) if any(match.held for match in claims) else list(claims)
        before, self.in_sight, counts = self.in_sight, [], Counter[str]()
        for match in sorted(standing, key=lambda match: -match.log_odds):
            counts[match.name] += 1
            if counts[match.name] > MAX_INSTANCES:
                continue
            track, own_log_odds = claims[match]
            if not track:
                self.all.append(track := Track(next(self._ids), match, seen.seconds))
            room = match.log_odds > WORTH_HOLDING and sum(bool(each.hold) for each in self.all) < MAX_HOLDS
            track.move_to(match, own_log_odds, seen, match.name in holdable and (room or bool(track.hold)))
            self.in_sight.append(track)
        for track in before:
            if track not in self.in_sight:
                track.lose(continuous)

    def _pair(
        self, matches: list[Match], seconds: float, floors: Mapping[str, float], continuous: bool
    ) -> list[tuple[Track | None, Match, float]]:
        """The matches that pass, each with its track if it has one, and with its own log odds."""
        options = sorted(
            # A held track knows where its thing is, so it chooses first.
            (not track.hold, track.distance(match, seconds) + (match.log_odds < floors[match.name]), t, m)
            for t, track in enumerate(self.all)
            for m, match in enumerate(matches)
            if match.name == track.match.name and track.could_be(match, seconds)
        )
        pairs: dict[int, tuple[Track | None, Match, float]] = {}
        taken, repeats = set(), set()
        for *_, t, m in options:
            track, match = self.all[t], matches[m]
            if track.hold:
                repeats.add(m)
            own = match.log_odds + track.expects(match)
            log_odds = track.vouch_for(own) if continuous else own
            if t not in taken and m not in pairs and log_odds >= floors[match.name]:
                pairs[m] = track, replace(match, log_odds=log_odds), own
                taken.add(t)
        new = (match for m, match in enumerate(matches) if m not in pairs and m not in repeats)
        return [
            *pairs.values(),
            *((None, each, each.log_odds) for each in new if each.log_odds >= floors[each.name]),
        ]

    def _forget(self, seconds: float) -> None:
        counts: Counter[str] = Counter()
        latest, self.all = sorted(self.all, key=lambda track: -track.seen), []
        for track in latest:
            counts[track.match.name] += 1
            if seconds - track.seen <= MEMORY and counts[track.match.name] <= 2 * MAX_INSTANCES:
                self.all.append(track)
