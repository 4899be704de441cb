"""Why an object was or was not reported in a frame, told from the pipeline's own run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .core.aim import corners_of
from .core.boxes import SAME_THING, overlap
from .core.competition import explains
from .core.match import Match, best_first, to_score
from .core.opinion import Opinion
from .core.recogniser import NEW_SIDE
from .detector import Detector, Run
from .errors import InputError
from .media.drawing import draw
from .media.pictures import read_view
from .media.sheets import Tile
from .space.sizing import testimony

NEAR_MISS = 0.05  # a score above which a candidate is worth discussing, if there is no box
LOW = 0.2  # a threshold below this lets too much through to be advised
SHOWN = 3  # candidates


class Explanation(NamedTuple):
    verdict: str
    tiles: list[Tile]


def explain(detector: Detector, run: Run, name: str, box: Sequence[float] | None = None) -> Explanation:
    """`box` is round the thing in question. Without it, that is the object's best candidate."""
    if name not in run.objects:
        raise InputError(f"{name!r} could not be loaded")
    place = None if box is None else np.ravel(corners_of(box, np.array(run.seen.size)))
    case = _Case(detector, run, name, place)
    return Explanation(case.verdict(), case.tiles())


class _Case:
    def __init__(self, detector: Detector, run: Run, name: str, place: np.ndarray | None) -> None:
        self._run, self._name, self._place = run, name, place
        self._threshold, self._pictures = detector.threshold(name), detector.library.objects[name].pictures
        self._recogniser, model, *_ = run.objects[name]
        self._was_searched = name in run.seen.searches
        if not self._was_searched:  # it was not its turn in the stream; show what a search would have done
            self._recogniser.find({name: model}, run.seen, dict.fromkeys(run.objects, 0.0))
        self._account = self._recogniser.explain(name, model, run.seen, place)

    def verdict(self) -> str:
        if reported := self._best(self._run.tracked):
            return self._why_reported(reported)
        candidate = self._best(self._run.found) or self._best(self._account.candidates)
        if self._place is not None:
            return self._why_lost(candidate) if candidate else self._account.early_loss
        verdict = self._why_lost(candidate) if candidate and candidate.score > NEAR_MISS else None
        if verdict and candidate and candidate.score > LOW:
            return verdict
        verdict = verdict or self._account.early_loss
        return f"{verdict} It may also be absent: a box round it gives a surer answer."

    def tiles(self) -> list[Tile]:
        seen, candidates = self._run.seen, self._account.candidates
        best = [match.to_detection(seen.size) for match in candidates[:SHOWN]]
        nearest = self._best(self._run.tracked) or self._best(candidates)
        return [
            *(Tile(picture, caption) for caption, picture in self._account.pictures.items()),
            Tile(draw(seen.bgr, best), f"Acceptance: the threshold is {self._threshold:.2f}"),
            *self._verifiers_tiles(),
            Tile(read_view(self._pictures[nearest.view if nearest else 0]).bgr, "The nearest taught view"),
            Tile(draw(seen.bgr, self._run.detections), "What was reported"),
        ]

    def _verifiers_tiles(self) -> list[Tile]:
        if not self._run.objects[self._name].verifier:
            return []
        seen, opinions = (
            self._run.seen,
            [each for each in self._run.opinions if each.match.name == self._name],
        )
        asked = [replace(each.match, log_odds=each.log_odds).to_detection(seen.size) for each in opinions]
        return [
            Tile(draw(seen.bgr, asked), "The verifier's scores" if asked else "The verifier was not asked")
        ]

    def _opinion_of(self, match: Match) -> Opinion | None:
        ours = (each for each in self._run.opinions if each.match.name == self._name)
        return next((each for each in ours if overlap(each.match.box, match.box) > SAME_THING), None)

    def _best(self, matches: Sequence[Match], place: np.ndarray | None = None) -> Match | None:
        """This object's best match at `place`, or else at the user's."""
        place = self._place if place is None else place
        ours = (match for match in best_first(list(matches)) if match.name == self._name)
        return next((m for m in ours if place is None or overlap(m.box, place) > SAME_THING), None)

    def _why_reported(self, match: Match) -> str:
        alone = self._best(self._run.standing, match.box)
        strength = f"mostly because {self._recogniser.appraise(match).strength}"
        if match.held:
            voucher = "only because it has been held since an earlier frame, where it was recognised"
        elif match.learnt_view is not None:
            voucher = "because it looks like a view that this stream has taught"
        elif (
            (opinion := self._opinion_of(match))
            and opinion.match.score < self._threshold
            and opinion.gain > 0
        ):
            voucher = f"because the verifier finds it as taught (without it, {opinion.match.score:.2f})"
        elif testimony(match, self._run.objects[self._name].sizes, self._run.seen).log_odds > match.log_odds:
            voucher = "because depth shows a thing of its size there"
        elif match.looked_at:
            voucher = "because a closer look finds its surface and edges as taught"
        elif alone and match.score - alone.score > 0.005:
            voucher = (
                f"{strength}, and it was there in the frame before (this one alone gives {alone.score:.2f})"
            )
        else:
            voucher = strength
        box = "{:.0f},{:.0f},{:.0f},{:.0f}".format(*match.to_detection(self._run.seen.size).box)
        return (
            f"No stage lost {self._name!r}: it is found at {_where(match)}, with score {match.score:.2f}, "
            f"{voucher}. If it is a false alarm, mark it: `spor train` this frame with `--not --box {box}`."
        )

    def _why_lost(self, candidate: Match) -> str:
        run, which = self._run, f"the candidate at {_where(candidate)}"
        if objection := testimony(candidate, run.objects[self._name].sizes, run.seen).objection:
            return f"Depth lost {which}, because {objection}. If it is the object, check its width."
        opinion = self._opinion_of(candidate)
        if opinion and opinion.gain < 0 and to_score(opinion.log_odds) < self._threshold <= candidate.score:
            return (
                f"The verifier lost it, as {which} is unlike the teaching pictures, and falls from "
                f"{opinion.match.score:.2f} to {to_score(opinion.log_odds):.2f}: {NEW_SIDE}."
            )
        if opinion and to_score(opinion.log_odds) >= self._threshold:
            candidate = replace(candidate, log_odds=opinion.log_odds)
        if candidate.score < self._threshold:
            _, weakness, remedy = self._recogniser.appraise(candidate)
            # Only the user can tell a miss from a false alarm, and a better candidate would come in first.
            if opinion:
                weakness += f", and the verifier makes that {to_score(opinion.log_odds):.2f}"
            elif candidate.score > LOW and candidate.score >= max(
                m.score for m in [candidate, *self._account.candidates]
            ):
                remedy += f", or lower its threshold to {candidate.score - 0.005:.2f}"
            return (
                f"Acceptance lost it: {which} scores {candidate.score:.2f} of the {self._threshold:.2f}"
                f" needed, mostly because {weakness}. If that is the object, {remedy}."
            )
        found, verified = (self._best(stage, candidate.box) for stage in (run.found, run.verified))
        if not found and not self._was_searched:
            return f"It was not searched for in this frame, as objects take turns. A search finds {which}."
        if found and (not verified or verified.score < self._threshold):
            if run.objects[self._name].is_marked(found, run.seen):
                return f"A mark lost it, as {which} is more like a thing marked with `--not`: {NEW_SIDE}."
            if not run.objects[self._name].doubt(found, run.seen):
                return f"A closer look lost it, as the surface of {which} is not as taught: {NEW_SIDE}."
            return f"The background lost it, as {which} is like a thing in its pictures: {NEW_SIDE}."
        rivals = (
            each for each in run.standing if each.name != self._name and explains(each, candidate, run.seen)
        )
        winner = next((repr(rival.name) for rival in rivals), "another match")
        return f"Competition lost it, as {winner} explains {which} better: {NEW_SIDE}."


def _where(match: Match) -> str:
    return "{:.0f},{:.0f}".format(*match.centre)
