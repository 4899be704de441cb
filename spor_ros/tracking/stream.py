"""The past of a stream."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from ..core.match import Match
from ..core.observation import Observation
from ..core.recogniser import Fitted
from .past import Past, Plan
from .schedule import Schedule
from .tracks import Tracks

BENEFIT_OF_DOUBT = 2.0  # log odds below the threshold at which a known instance may still be followed
THUMBNAIL = 20, 15
CUT = 0.25  # mean change in the logarithms of a thumbnail, which motion hardly makes


class Stream(Past):
    def __init__(self) -> None:
        self._tracks, self._schedule = Tracks(), Schedule()
        self._layout: tuple = ()
        self._thumbnail = np.zeros((*THUMBNAIL[::-1], 3), np.float32)
        self._previous = -math.inf  # the time of the frame that this one continues

    def plan(self, seen: Observation, objects: Mapping[str, Fitted], floors: Mapping[str, float]) -> Plan:
        self._note_breaks(seen)
        due = self._schedule.due(objects, seen.seconds, seen.seconds - self._previous)
        tracks = [t for t in self._tracks.all if t.seen == self._previous and t.match.name in objects]
        known = [replace(track.match, drift=track.drift(seen.seconds)) for track in tracks]
        due |= {match.name for match in known if match.model is not objects[match.name].model}
        lowered = {match.name: floors[match.name] - BENEFIT_OF_DOUBT for match in known}
        return Plan(objects, {**floors, **lowered}, due, known)

    def replan(self, plan: Plan, found: list[Match]) -> Plan | None:
        sure = Counter(
            each.name for each in found if each.log_odds >= plan.floors[each.name] + BENEFIT_OF_DOUBT
        )
        slipped = set(Counter(match.name for match in plan.known) - sure) - set(plan.due)
        known = [match for match in plan.known if match.name in slipped]
        return plan._replace(due=slipped, known=known) if slipped else None

    def track(self, matches: list[Match], seen: Observation, floors: Mapping[str, float]) -> list[Match]:
        in_sight = self._tracks.update(matches, floors, seen.seconds, self._previous)
        self._previous = seen.seconds
        return [replace(track.match, track_id=track.id) for track in in_sight]

    def _note_breaks(self, seen: Observation) -> None:
        """After a cut nothing is followed. If time steps back or the size changes, the tracks end too."""
        layout = seen.bgr.shape, seen.small.shape
        thumbnail = np.log(cv2.resize(seen.small, THUMBNAIL, interpolation=cv2.INTER_AREA) + np.float32(12))
        change = thumbnail - self._thumbnail
        afresh = seen.seconds <= self._previous or layout != self._layout
        if afresh:
            self._tracks.all.clear()
        if afresh or abs(change - change.mean(axis=(0, 1))).mean() > CUT:
            self._previous = -math.inf
        self._layout, self._thumbnail = layout, thumbnail
