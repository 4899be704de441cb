"""A stream's questions to the verifier. They are few, and each answer comes in a later frame."""

from collections.abc import Collection, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from ..core.boxes import overlap
from ..core.match import Match, best_first
from ..core.observation import Observation
from ..core.opinion import HOPELESS, Opinion
from ..core.recogniser import Fitted
from .track import SAME_THING, Track

QUESTIONS_PER_FRAME = 1 / 20  # one costs as much as several frames
MAX_SAVED = 4  # questions
RESERVE = 2  # of those, which are kept for new tracks
PROMISING = 2.0  # log odds under the threshold, within which a match without a track is worth a question
# Gains in log odds. A stream has many chances to err, and a side that was never taught may lose about 3.
YES, NO = 2.0, -4.5
FRESH = 1.0  # seconds for which a yes counts, and after which any place may be asked about again
LASTING = 3.0  # seconds for which a no counts

_THREAD = ThreadPoolExecutor(1, "verifier")  # it starts with the first question


@dataclass
class Verdict:
    opinion: Opinion
    seconds: float  #: when it came
    floor: float  #: the threshold then
    box: np.ndarray  #: where the thing was last matched

    @property
    def accepts(self) -> bool:
        return self.opinion.gain >= YES and self.opinion.log_odds >= self.floor

    @property
    def refutes(self) -> bool:
        return self.opinion.gain <= NO and self.opinion.log_odds < self.floor

    def is_about(self, match: Match) -> bool:
        return match.name == self.opinion.match.name and overlap(self.box, match.box) > SAME_THING


class Referee:
    """Unless it is `live`, the next frame waits for each answer, so that a replay is repeatable."""

    def __init__(self, live: bool) -> None:
        self.verdicts: list[Verdict] = []
        self.approved: set[Track] = set()  #: by a yes, or by a lasting view, which has had one
        self._live = live
        self._asked: Future[Opinion] | None = None
        self._is_wanted = False  # whether the answer will still be about this scene
        self._saved = float(MAX_SAVED)

    def hear(
        self, seconds: float, continuous: bool, objects: Mapping[str, Fitted], floors: Mapping[str, float]
    ) -> Verdict | None:
        """Begin a frame. Returns the answer that has come since the last, if one has."""
        self._saved = min(self._saved + QUESTIONS_PER_FRAME, MAX_SAVED)
        self._is_wanted &= continuous

        def stands(opinion: Opinion) -> bool:
            fitted = objects.get(opinion.match.name)
            return continuous and fitted is not None and fitted.model is opinion.match.model

        self.verdicts = [
            each
            for each in self.verdicts
            if stands(each.opinion) and seconds - each.seconds < (LASTING if each.refutes else FRESH)
        ]
        if not (self._asked and self._asked.done()):
            return None
        asked, self._asked = self._asked, None
        if not (self._is_wanted and stands(opinion := asked.result())):
            return None
        verdict = Verdict(opinion, seconds, floors[opinion.match.name], opinion.match.box)
        self.verdicts = [verdict, *(each for each in self.verdicts if not each.is_about(opinion.match))]
        return verdict

    def hopeful(self, objects: Mapping[str, Fitted], tracks: list[Track]) -> set[str]:
        """The objects whose weak matches may be asked about in this frame, or have been accepted."""
        names = self.accepted(tracks)
        if self._may_ask(RESERVE):
            names.update(objects)
        elif self._may_ask():
            names.update(track.match.name for track in tracks if track not in self.approved)
        return {name for name in names if objects[name].verifier}

    def accepted(self, tracks: list[Track]) -> set[str]:
        """The objects that were accepted in a place where no track is confirmed yet."""
        return {
            each.opinion.match.name
            for each in self.verdicts
            if each.accepts and not any(track.is_confirmed and each.is_about(track.match) for track in tracks)
        }

    def ask(
        self,
        matches: Collection[Match],
        tracks: list[Track],
        seen: Observation,
        objects: Mapping[str, Fitted],
        floors: Mapping[str, float],
    ) -> None:
        """About the best match that is new or doubtful, if the budget allows."""
        for match in best_first(list(matches)) if self._may_ask() else ():
            verifier = objects[match.name].verifier
            if verifier and self._deserves(match, tracks, seen.seconds, floors[match.name]):
                self._asked, self._is_wanted = _THREAD.submit(verifier.question(match, seen)), True
                self._saved -= 1
                if not self._live:
                    self._asked.result()
                return

    def raised(self, match: Match) -> Match:
        """With what a yes adds. That takes the place of a closer look."""
        if verdict := self.verdict_on(match):
            verdict.box = match.box
            if verdict.accepts and not self._is_known(verdict):
                return replace(match, log_odds=match.log_odds + verdict.opinion.gain, looked_at=True)
        return match

    def lowered(self, match: Match) -> Match:
        """With what a no takes away. It says nothing of a side that only a learnt view shows."""
        if match.learnt_view is None and (verdict := self.verdict_on(match)) and verdict.refutes:
            return replace(match, log_odds=match.log_odds + verdict.opinion.gain)
        return match

    def verdict_on(self, match: Match) -> Verdict | None:
        return next((each for each in self.verdicts if each.is_about(match)), None)

    def _is_known(self, verdict: Verdict) -> bool:
        """Whether a track there needs no help. A weak match that was raised would replace its better box."""
        return any(
            verdict.is_about(track.match) and (track.is_confirmed or track.match.learnt_view is not None)
            for track in self.approved
        )

    def _may_ask(self, reserve: int = 0) -> bool:
        return not self._asked and self._saved >= reserve + 1

    def _deserves(self, match: Match, tracks: list[Track], seconds: float, floor: float) -> bool:
        verdict = self.verdict_on(match)
        if match.log_odds < HOPELESS or (verdict and seconds - verdict.seconds < FRESH):
            return False
        there = [track for track in tracks if overlap(track.match.box, match.box) > SAME_THING]
        if own := [track for track in there if track.match.name == match.name]:
            return self.approved.isdisjoint(own)
        if self.approved.intersection(there):
            return False
        return match.log_odds >= floor or (match.log_odds >= floor - PROMISING and self._may_ask(RESERVE))
