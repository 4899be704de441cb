"""Detection in a stream: stable ids, and less work for each frame."""

import itertools
import math
from dataclasses import replace

import numpy as np

from .core.detection import Detection, best_first, to_detection
from .detector import Detector
from .rigid.competition import compete
from .rigid.frame import Frame
from .rigid.model import Model
from .rigid.search.acceptance import Match, accept, to_log_odds
from .rigid.search.lookalikes import discount_lookalikes
from .rigid.search.stages import effort_for, follow, join, search
from .tracking.tracks import MAX_INSTANCES, Placed, Track, Tracks

SEARCH_PERIOD = 0.15  # seconds in which every object is searched for once
BENEFIT_OF_DOUBT = 3.0  # log odds below the threshold at which a known instance may still be followed


class Tracker:
    """Follows known instances from their last pose, and spreads the search for new ones over frames."""

    def __init__(self, detector: Detector) -> None:
        self.detector = detector
        ids = itertools.count(1)
        self._tracks, self._other_tracks = Tracks[Match](ids), Tracks[Placed](ids)
        self._frame: Frame | None = None
        self._previous = -math.inf
        self._searched: dict[str, float] = {}

    def update(self, bgr: np.ndarray, seconds: float) -> list[Detection]:
        """The instances in sight in this frame, best first. Tracks start afresh unless time moves on."""
        frame, models = self.detector.prepare(bgr)
        last, self._frame = self._frame or frame, frame
        if seconds <= self._previous or (frame.size, *frame.scale) != (last.size, *last.scale):
            self._tracks.all.clear()
            self._other_tracks.all.clear()
        if seconds <= self._previous or not frame.resembles(last):
            self._previous = -math.inf  # nothing is followed, and everything is searched for

        floors = {name: to_log_odds(self.detector.threshold(name)) for name in models}
        due, effort = self._due(list(models), seconds), effort_for(len(models))
        matches = []
        for name, model in models.items():
            seen = [t for t in self._tracks.all if t.match.name == name and t.seen == self._previous]
            # A pose cannot be followed with a model that has just been fitted anew.
            known = [track for track in seen if track.match.model is model]
            searching = name in due or len(known) < len(seen)
            matches += self._find(name, model, frame, known, seconds, floors[name], effort * searching)

        in_sight = self._tracks.update(compete(matches, frame), floors, seconds, self._previous)
        found = [to_detection(track.match, frame, track.id) for track in in_sight]
        found += self._identify(self.detector.detect_others(bgr, frame.grey), seconds)
        self._previous = seconds
        return best_first(found)

    def _identify(self, detections: list[Detection], seconds: float) -> list[Detection]:
        floors = {detection.name: -math.inf for detection in detections}
        tracks = self._other_tracks.update([*map(Placed.of, detections)], floors, seconds, self._previous)
        return [replace(track.match.detection, track_id=track.id) for track in tracks]

    def _due(self, names: list[str], seconds: float) -> list[str]:
        """This frame's share of the objects: those that cannot wait for the next, and the longest waiting."""
        interval = seconds - self._previous
        if interval >= SEARCH_PERIOD:  # nothing is known about what happened in between
            due = names
        else:
            waited = {name: seconds - self._searched.get(name, -math.inf) for name in names}
            queue = sorted(names, key=lambda name: -waited[name])
            share = int(len(names) * interval / SEARCH_PERIOD)
            due = [
                name
                for place, name in enumerate(queue)
                if place < share or waited[name] + interval > SEARCH_PERIOD
            ]
        self._searched = {name: seconds if name in due else self._searched[name] for name in names}
        return due

    def _find(
        self,
        name: str,
        model: Model,
        frame: Frame,
        known: list[Track[Match]],
        seconds: float,
        floor: float,
        effort: float,
    ) -> list[Match]:
        """Follow the `known` instances, and search with `effort`, or in full if one of them slips."""

        def judge() -> list[Match]:
            lowest = floor - BENEFIT_OF_DOUBT * bool(known)
            return discount_lookalikes(accept(name, model, join(candidates), lowest), frame, lowest)

        candidates = [
            follow(model, frame, t.match.view, t.match.pose, t.match.odds, t.drift(seconds)) for t in known
        ]
        matches = judge() if known else []
        if sum(match.log_odds >= floor for match in matches) < len(known):
            effort = max(effort, 1)
        if not effort:
            return matches
        candidates.append(search(model, frame, effort))
        return judge()[:MAX_INSTANCES]
