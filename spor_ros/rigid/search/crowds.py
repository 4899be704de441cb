"""Searching a frame for several objects, and going on for as long as that finds more instances."""

from collections.abc import Mapping

import numpy as np

from ...core.boxes import overlaps
from ...core.competition import compete
from ...core.jit import f32
from ...core.observation import Observation
from ..frame import Frame
from ..match import RigidMatch
from ..model import Model
from .acceptance import SAME_INSTANCE, accept
from .stages import Candidates, join, run_stages
from .twins import in_place_of_twins, shares_colours

MAX_INSTANCES = 20  # of one object
CROWD = 2  # things of an object's colours that may use up one search; one alone leaves room for the next
MAX_ROUNDS = 8  # after the first
LIKELY = -0.5  # log odds from which a match counts as a thing, whatever the user's threshold


class Crowd:
    """The candidates of each object in one frame."""

    def __init__(self, seen: Observation, models: Mapping[str, Model], floors: Mapping[str, float]) -> None:
        self._seen, self._frame, self._models, self._floors = seen, seen.once(Frame), models, floors
        self._candidates: dict[str, list[Candidates]] = {name: [] for name in models}
        self._followed: set[str] = set()
        self._matches: dict[str, list[RigidMatch]] = {}

    def follow(self, name: str, candidates: Candidates) -> None:
        """Add those of a known instance."""
        self._followed.add(name)
        self._add(name, candidates)

    def _add(self, name: str, candidates: Candidates) -> None:
        self._candidates[name].append(candidates)
        self._matches.pop(name, None)

    def matches(self) -> list[RigidMatch]:
        """Those above their floors, and the likely ones too."""
        for name, candidates in self._candidates.items():
            if candidates and name not in self._matches:
                joined = join(candidates).warily() if name in self._followed else join(candidates)
                found = accept(name, self._models[name], joined, self._frame, min(self._floors[name], LIKELY))
                self._matches[name] = found[:MAX_INSTANCES]
        return [match for name in self._models for match in self._matches.get(name, ())]

    def search(self, efforts: Mapping[str, float]) -> None:
        """For these objects. What each round finds is left out of the next, whose budgets go to the rest."""
        for name, effort in efforts.items():
            self._seen.searches[name] = run_stages(self._models[name], self._frame, effort)
            self._add(name, self._seen.searches[name].finalists)
        efforts = {name: effort for name, effort in efforts.items() if effort}
        things: list[RigidMatch] = []
        kin = dict.fromkeys(efforts, 0)
        for _ in range(MAX_ROUNDS if efforts else 0):
            if not (new := self._things_beside(things)):
                break
            things += new
            free = None
            for name, alike in shares_colours(
                {name: self._models[name] for name in efforts}, new, self._frame
            ):
                kin[name] += len(alike)
                if twins := in_place_of_twins(
                    self._models[name], self._frame, [m for m in alike if m.name != name]
                ):
                    self._add_searched(name, twins)
                if kin[name] >= CROWD and sum(thing.name == name for thing in things) < MAX_INSTANCES:
                    if free is None:
                        free = self._frame.edgels_outside([thing.outline for thing in things])
                    stages = run_stages(self._models[name], self._frame, efforts[name], free)
                    self._add_searched(name, stages.finalists)

    def _add_searched(self, name: str, candidates: Candidates) -> None:
        stages = self._seen.searches[name]
        self._seen.searches[name] = stages._replace(finalists=join([stages.finalists, candidates]))
        self._add(name, candidates)

    def _things_beside(self, known: list[RigidMatch]) -> list[RigidMatch]:
        likely = compete([match for match in self.matches() if match.log_odds > LIKELY], self._seen)
        if not (known and likely):
            return likely
        boxes, known_boxes = (np.array([match.box for match in each], f32) for each in (likely, known))
        return [
            match
            for match, shared in zip(likely, overlaps(boxes, known_boxes))
            if shared.max() < SAME_INSTANCE
        ]
