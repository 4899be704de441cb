"""A stream's closer look at doubtful matches: a track that starts wrongly would be held, and learnt."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from ..core.match import Match, best_first
from ..core.observation import Observation
from ..core.recogniser import Fitted, Learner
from ..space.sizing import testimony
from .holding import Hold
from .memory import Memory
from .track import PROOF, Track, is_sure

MAX_LOOKS = 4  # at one object's matches in a frame
LENIENCE = 0.2  # log odds by which a match may keep more than the look gives it, which misses new sides
RIVALRY = 1.0  # log odds: beside a confirmed instance, a doubtful one is more often a lookalike than a twin
MAX_GROWTH = 2.0  # factor by which a thing's size may change while it is out of sight
PLAIN = 1.0  # log odds above the threshold at which a match needs no help
CLEAR_EDGE = 0.58  # round what only the look finds: a bare wall has the surface of many plain things
ON_TRIAL = PROOF - 0.2  # the most log odds that a view on trial can give
DEPTH_SHARE = 0.5  # of depth's support that counts here, as a stream tries many more candidates
MAX_DOUBT = 1.0  # log odds: what the background has silenced, no look brings back


class SecondLook:
    """At one object, in one frame. `memory` is given if it is its turn to be searched."""

    def __init__(
        self, name: str, fitted: Fitted, tracks: list[Track], memory: Memory | None, seen: Observation
    ) -> None:
        self._name, self._fitted, self._tracks, self._memory, self._seen = name, fitted, tracks, memory, seen
        self._learner = cast(Learner, fitted.recogniser.learner)
        self._confirmed = [track for track in tracks if track.hold and track.is_confirmed]

    def verify(self, matches: list[Match], floor: float) -> list[Match]:
        """The matches, judged anew where they are doubtful, and more if an instance may be missing."""
        doubtful = [m for m in best_first(matches) if not (is_sure(m, m.log_odds) or self._is_held(m))]
        matches = [self._judged(match) if match in doubtful[:MAX_LOOKS] else match for match in matches]
        plain = sum(match.log_odds >= floor + PLAIN for match in matches)
        if self._name in self._seen.searches and plain < max(len(self._tracks), 1):
            matches += [match for match in self._hopefuls() if self._passes(match, floor)]
        return matches

    def _judged(self, match: Match) -> Match:
        looked = self._looked_at(match, self._by_depth(match))
        if looked.log_odds > match.log_odds:
            return looked
        return replace(match, log_odds=min(match.log_odds, looked.log_odds + LENIENCE))

    def _hopefuls(self) -> Iterator[Match]:
        """They may find what is missing, or prove and correct what is held, but add no further instance."""
        is_missing, learnt = (
            len(self._confirmed) < max(len(self._tracks), 1),
            self._memory and self._memory.model,
        )
        for match in self._learner.hopefuls(self._name, self._fitted.model, learnt, self._seen):
            is_wanted = not self._is_on_trial(match) if self._is_held(match) else is_missing
            if not is_wanted or (by_depth := self._by_depth(match)) <= -MAX_DOUBT:
                continue
            if self._fitted.doubt(match, self._seen) < MAX_DOUBT:
                yield self._looked_at(match, by_depth)

    def _by_depth(self, match: Match) -> float:
        return testimony(match, self._fitted.sizes, self._seen).log_odds

    def _passes(self, match: Match, floor: float) -> bool:
        if match.log_odds + max((track.expects(match) for track in self._tracks), default=0) < floor:
            return False
        return Hold(self._seen, match.outline).edge >= CLEAR_EDGE

    def _looked_at(self, match: Match, by_depth: float) -> Match:
        log_odds = match.log_odds
        if not match.looked_at:
            log_odds = self._learner.look_closer(match, self._seen) + min(by_depth, DEPTH_SHARE * by_depth)
        if self._is_another(match):
            log_odds -= RIVALRY
        if self._is_on_trial(match):
            log_odds = min(log_odds, ON_TRIAL)
        return replace(match, log_odds=log_odds, looked_at=True)

    def _is_another(self, match: Match) -> bool:
        """Whether there are trusted instances, held or just lost, and it can be none of them."""
        missed = [track for track in self._tracks if track.is_missed]
        may_be_back = any(track.size_ratio(match) < MAX_GROWTH for track in missed)
        return bool(self._confirmed or missed) and not (may_be_back or self._is_held(match))

    def _is_held(self, match: Match) -> bool:
        return any(track.could_be(match, self._seen.seconds) for track in self._confirmed)

    def _is_on_trial(self, match: Match) -> bool:
        return self._memory is not None and self._memory.is_on_trial(match.learnt_view)
