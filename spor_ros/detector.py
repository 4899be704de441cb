"""A library's objects, found in a frame: the one pipeline."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .config import (
    AUTO,
    DEFAULT_MIN_SCORE,
    DEFAULT_MIN_SIZE,
    EFFORTS,
    MIN_SIZE_RANGE,
    NORMAL,
    check_score,
    spellings_of,
)
from .core import competition
from .core.camera import Depth, Pinhole, check_geometry
from .core.detection import Detection, Location
from .core.images import as_bgr
from .core.match import Match, best_first, to_log_odds
from .core.observation import Observation
from .core.opinion import Opinion
from .core.recogniser import Fitted, Recogniser
from .core.rotations import as_direction
from .errors import InputError
from .library import Library
from .library.loaded import LoadedLibrary
from .locator import Locator
from .recognisers import DEFAULT, RIGID, check_choice, recogniser_for
from .space import sizing
from .tracking.past import NO_PAST, Past, Plan

REFRESH_PERIOD = 0.25  # seconds between looks at the library's folder
DISPUTED = 1.0  # log odds lost to depth or a lookalike, which know what the verifier cannot see
NEAR_MISS = 0.7  # log odds that a closer look may make up


class Run(NamedTuple):
    """What each stage passed on for one frame."""

    seen: Observation
    objects: dict[str, Fitted]
    found: list[Match]
    opinions: list[Opinion]  #: of the verifier
    verified: list[Match]
    standing: list[Match]
    tracked: list[Match]
    detections: list[Detection]


class Detector:
    """Finds the objects of the library in `folder`, which defaults to the config directory's.

    min_score: the threshold for objects that have none of their own in the library.
    min_scores: thresholds by name, which win over both.
    objects: the names to look for; all if empty.
    min_size: the longer side of the smallest object to find, in pixels of a 640x480 frame.
    effort: "fast", "normal" or "thorough": how much time the search may take.
    method: "paper" finds rigid objects by SPOR as it was published, for comparison.
    verifier: "auto" uses the pretrained verifier if it is installed, and "off" never does.
    auto_refresh: whether `detect` picks up changes to the library. If not, call `library.refresh()`.

    The first five are also attributes, which may be changed between frames.
    """

    def __init__(
        self,
        folder: str | os.PathLike | None = None,
        *,
        min_score: float = DEFAULT_MIN_SCORE,
        min_scores: Mapping[str, float] | None = None,
        objects: Collection[str] = (),
        min_size: float = DEFAULT_MIN_SIZE,
        effort: str = NORMAL,
        method: str = DEFAULT,
        verifier: str = AUTO,
        auto_refresh: bool = True,
    ) -> None:
        if not MIN_SIZE_RANGE[0] <= min_size <= MIN_SIZE_RANGE[1]:
            raise InputError("min_size must be from {} to {}, not {}".format(*MIN_SIZE_RANGE, min_size))
        self.min_score, self.min_scores = min_score, dict(min_scores or {})
        self.objects, self.min_size = objects, min_size
        self.effort = check_choice("effort", effort, EFFORTS)
        self.library = LoadedLibrary(Library(folder), method, verifier)
        self._locator = Locator(self.library)
        self._next_refresh = -math.inf if auto_refresh else math.inf
        competition.warm_up()
        self._refresh_if_due()

    def detect(
        self,
        bgr: np.ndarray,
        camera: Pinhole | None = None,
        depth: Depth | None = None,
        up: ArrayLike | None = None,
    ) -> list[Detection]:
        """Every instance of every object in a BGR or grey picture, best first."""
        return self.run(self.observe(bgr, 0, camera, depth, up)).detections

    def observe(
        self,
        bgr: np.ndarray,
        seconds: float = 0,
        camera: Pinhole | None = None,
        depth: Depth | None = None,
        up: ArrayLike | None = None,
    ) -> Observation:
        bgr, effort = as_bgr(bgr), check_choice("effort", self.effort, EFFORTS)
        check_geometry(camera, depth, bgr.shape[:2])
        return Observation(bgr, seconds, camera, depth, self.min_size, as_direction(up), effort)

    def run(self, seen: Observation, past: Past = NO_PAST) -> Run:
        """The pipeline, for a single picture or for a stream's next frame."""
        objects = self._wanted(seen.grey)
        floors = {name: to_log_odds(self.threshold(name)) for name in objects}
        plan = past.plan(seen, objects, floors)
        # Find: each recogniser searches for the objects that are due, and follows the known instances.
        found = _find(seen, plan)
        if slipped := past.replan(plan, found):
            found = [match for match in found if match.name not in slipped.due] + _find(seen, slipped)
        # Verify: depth, the known lookalikes and the verifier have their say, and a stream looks closer.
        weighed, disputed = _weigh(found, seen, plan)
        judged, opinions = past.consult(weighed, disputed, seen, plan)
        verified = past.verify([m for m in judged if m.log_odds >= plan.floors[m.name]], seen, floors)
        # Compete: no two matches claim the same pixels.
        standing = competition.compete(verified, seen)
        # Track: in a stream, matches continue the instances of earlier frames.
        tracked = past.track(standing, seen, floors)
        # Locate: pixels become metres, if the camera is known.
        detections = [self._report(match, seen) for match in best_first(tracked)]
        self._locator.warn_of_misfits(found, tracked, seen)
        return Run(seen, objects, found, opinions, verified, standing, tracked, detections)

    def locate(
        self, detection: Detection, camera: Pinhole, depth: Depth | None = None, up: ArrayLike | None = None
    ) -> Location | None:
        """Where a detection is in space: by aligned depth if it has any, else by the object's known width.

        `up` points against gravity in the optical frame. Without it, the surface under the object tells.
        """
        return self._locator.locate(detection, camera, depth, as_direction(up))

    def warm_up(self) -> None:
        """Compile now what the first object to be taught would need, so that it costs no frames."""
        recogniser_for(RIGID).warm_up()
        sizing.warm_up()

    def threshold(self, name: str) -> float:
        taught = self.library.objects.get(name)
        given = (
            self.min_scores[key] for key in self.min_scores if name in spellings_of(key, self.library.objects)
        )
        own = self.min_scores.get(name, next(given, taught.min_score if taught else None))
        return check_score(self.min_score if own is None else own)

    def _wanted(self, grey: bool) -> dict[str, Fitted]:
        self._refresh_if_due()
        fitted = self.library.fitted(grey)
        wanted = {name for given in self.objects for name in spellings_of(given, fitted)}
        return {name: each for name, each in fitted.items() if name in wanted or not self.objects}

    def _report(self, match: Match, seen: Observation) -> Detection:
        detection = match.to_detection(seen.size)
        if not match.held and match.learnt_view is None:  # else no taught view lies over it
            detection = self._locator.with_holes(detection)
        if not seen.camera:
            return detection
        return replace(detection, location=self.locate(detection, seen.camera, seen.depth, seen.up))

    def _refresh_if_due(self) -> None:
        if time.monotonic() >= self._next_refresh:
            self.library.refresh()
            self._next_refresh = time.monotonic() + REFRESH_PERIOD


def _find(seen: Observation, plan: Plan) -> list[Match]:
    names: dict[Recogniser, list[str]] = defaultdict(list)
    for name, fitted in plan.objects.items():
        names[fitted.recogniser].append(name)
    matches = []
    for recogniser, own in names.items():
        models = {name: plan.objects[name].model for name in own if name in plan.due}
        known = [match for match in plan.known if match.name in own]
        # With depth, a weaker match may yet pass.
        floors = {
            name: plan.least(name) - sizing.most_support(plan.objects[name].sizes, seen) for name in own
        }
        if models or known:
            matches += recogniser.find(models, seen, floors, known)
    return matches


def _weigh(matches: list[Match], seen: Observation, plan: Plan) -> tuple[list[Match], set[Match]]:
    """The matches that may still pass, and those among them that no second opinion may help."""
    passed, disputed = [], set()
    for match in matches:
        fitted, floor = plan.objects[match.name], plan.least(match.name)
        weighed = _with_depth(match, fitted, seen, plan.floors[match.name])
        if weighed.log_odds >= floor and (doubt := fitted.doubt(match, seen)):
            weighed = replace(weighed, log_odds=weighed.log_odds - doubt)
        if weighed.log_odds >= floor:
            passed.append(weighed)
        if weighed.log_odds < match.log_odds - DISPUTED:
            disputed.add(weighed)
    return passed, disputed


def _with_depth(match: Match, fitted: Fitted, seen: Observation, floor: float) -> Match:
    """Many things have the right size, so a match that needs depth's support must pass a closer look."""
    if not (by_depth := sizing.testimony(match, fitted.sizes, seen).log_odds):
        return match
    learner = fitted.recogniser.learner
    if learner and floor - by_depth - NEAR_MISS < match.log_odds < floor and by_depth > 0:
        match = replace(match, log_odds=learner.look_closer(match, seen), looked_at=True)
    return replace(match, log_odds=match.log_odds + by_depth)
