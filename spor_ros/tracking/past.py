"""What the pipeline asks of earlier frames, and the answers for a picture that has none."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ..core.match import Match
from ..core.observation import Observation
from ..core.opinion import HOPELESS, Opinion
from ..core.recogniser import Fitted
from ..verifier.review import review


class Plan(NamedTuple):
    """The recognisers' work in one frame."""

    objects: Mapping[str, Fitted]
    floors: Mapping[str, float]  #: the least log odds of a match that is worth passing on
    due: Collection[str]  #: the objects to search for
    known: Sequence[Match] = ()  #: the instances to follow
    hopeful: Collection[str] = ()  #: the objects whose weaker matches the verifier may raise

    def least(self, name: str) -> float:
        """The log odds from which a match is worth finding."""
        return min(self.floors[name], HOPELESS) if name in self.hopeful else self.floors[name]


class Past:
    def plan(self, seen: Observation, objects: Mapping[str, Fitted], floors: Mapping[str, float]) -> Plan:
        return Plan(
            objects, floors, due=objects, hopeful={name for name in objects if objects[name].verifier}
        )

    def replan(self, plan: Plan, found: list[Match]) -> Plan | None:
        """More work, if following has lost an instance."""
        return None

    def consult(
        self, matches: list[Match], disputed: Collection[Match], seen: Observation, plan: Plan
    ) -> tuple[list[Match], list[Opinion]]:
        """The matches after the verifier's opinions, and those. It is not asked about the `disputed`."""
        return review(matches, disputed, seen, plan.objects) if plan.hopeful else (matches, [])

    def verify(self, matches: list[Match], seen: Observation, floors: Mapping[str, float]) -> list[Match]:
        """The matches after a closer look, and any more that it finds."""
        return matches

    def track(self, matches: list[Match], seen: Observation, floors: Mapping[str, float]) -> list[Match]:
        """The matches to report."""
        return matches


NO_PAST = Past()
