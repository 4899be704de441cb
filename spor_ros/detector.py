"""A library's objects, found in a frame."""

import math
import os
import time
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from .config import DEFAULT_MIN_SCORE, DEFAULT_MIN_SIZE, MIN_SIZE_RANGE, check_score
from .core.camera import Depth, Pinhole
from .core.detection import Detection, best_first, to_detection
from .core.images import as_bgr
from .errors import InputError
from .library import Library
from .library.loaded import LoadedLibrary
from .recognisers import CURVILINEAR, DEFAULT, PAPER, part_of
from .rigid.competition import compete
from .rigid.frame import Frame
from .rigid.model import Model
from .rigid.search.acceptance import accept, to_log_odds
from .rigid.search.lookalikes import discount_lookalikes
from .rigid.search.stages import effort_for, search
from .space.locating import Location, locate_by_depth, locate_by_span, span_of

REFRESH_PERIOD = 0.25  # seconds between looks at the library's folder


class Detector:
    """Finds the objects of the library in `folder`, which defaults to the config directory's.

    min_score: the threshold for objects that have none of their own in the library.
    min_scores: thresholds by name, which win over both.
    objects: the names to look for; all if empty.
    min_size: the longer side of the smallest object to find, in pixels of a 640x480 frame.
    method: "paper" finds rigid objects by SPOR as it was published, for comparison.
    auto_refresh: whether `detect` picks up changes to the library. If not, call `library.refresh()`.

    The first four are also attributes, which may be changed between frames.
    """

    def __init__(
        self,
        folder: str | os.PathLike | None = None,
        *,
        min_score: float = DEFAULT_MIN_SCORE,
        min_scores: Mapping[str, float] | None = None,
        objects: Collection[str] = (),
        min_size: float = DEFAULT_MIN_SIZE,
        method: str = DEFAULT,
        auto_refresh: bool = True,
    ) -> None:
        if not MIN_SIZE_RANGE[0] <= min_size <= MIN_SIZE_RANGE[1]:
            raise InputError("min_size must be from {} to {}, not {}".format(*MIN_SIZE_RANGE, min_size))
        self.min_score, self.min_scores = min_score, dict(min_scores or {})
        self.objects, self.min_size = objects, min_size
        self.library = LoadedLibrary(Library(folder), method)
        self._next_refresh = -math.inf if auto_refresh else math.inf
        self._refresh_if_due()

    def detect(self, bgr: np.ndarray) -> list[Detection]:
        """Every instance of every object in a BGR or grey picture, best first."""
        # Light correction, colours and edges: once, for all objects.
        frame, models = self.prepare(bgr)
        matches = []
        for name, model in models.items():
            # Search area, interest regions, matching and pose.
            candidates = search(model, frame, effort_for(len(models)))
            # Acceptance, by the probability that a candidate is the object and no known lookalike.
            floor = to_log_odds(self.threshold(name))
            matches += discount_lookalikes(accept(name, model, candidates, floor), frame, floor)
        # No two objects claim the same pixels.
        found = [to_detection(match, frame) for match in compete(matches, frame)]
        return best_first(found + self.detect_others(bgr, frame.grey))

    def detect_others(self, bgr: np.ndarray, grey: bool) -> list[Detection]:
        """The objects that have a pipeline of their own: curvilinear ones, and the paper's method's."""
        found = []
        for recogniser in CURVILINEAR, PAPER:
            if models := self._wanted(grey, recogniser):
                thresholds = {name: self.threshold(name) for name in models}
                found += part_of(recogniser, "recogniser").find(models, as_bgr(bgr), thresholds)
        return found

    def locate(self, detection: Detection, camera: Pinhole, depth: Depth | None = None) -> Location | None:
        """Where a detection is in space: by aligned depth if it has any, else by the object's known width."""
        if depth and (location := locate_by_depth(detection, camera, depth)):
            return location
        taught = self.library.objects.get(detection.name)
        model = self.library.models(recogniser=self.library.method).get(detection.name)
        if not (taught and taught.width and model):
            return None
        return locate_by_span(detection, camera, span_of(model.templates.silhouette[0], taught.width))

    def prepare(self, bgr: np.ndarray) -> tuple[Frame, dict[str, Model]]:
        """The frame, ready to be searched, and the models to search it with."""
        self._refresh_if_due()
        frame = Frame(as_bgr(bgr), self.min_size)
        return frame, self._wanted(frame.grey, DEFAULT)

    def threshold(self, name: str) -> float:
        taught = self.library.objects.get(name)
        own = self.min_scores.get(name, taught.min_score if taught else None)
        return check_score(self.min_score if own is None else own)

    def _wanted(self, grey: bool, recogniser: str) -> dict[str, Any]:
        models = self.library.models(grey, recogniser)
        return {name: model for name, model in models.items() if name in self.objects or not self.objects}

    def _refresh_if_due(self) -> None:
        if time.monotonic() >= self._next_refresh:
            self.library.refresh()
            self._next_refresh = time.monotonic() + REFRESH_PERIOD
