"""The pipeline's last stage: from a detection, and what was taught of its object, to a box in metres."""

import logging
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from .core.camera import Depth, Pinhole
from .core.competition import in_place_of
from .core.detection import Detection, Location
from .core.match import Match
from .core.observation import Observation
from .core.polygons import mapped
from .errors import InputError
from .library.loaded import LoadedLibrary
from .media.pictures import read_view
from .recognisers import RIGID
from .space.locating import Surface, locate_by_depth, locate_by_span, surface_of
from .space.sizing import testimony
from .space.upright import stand_on_support, stand_up, stand_up_outline, surroundings

MIN_HOLE = 0.01  # share of the object's area; a smaller gap in a mask is a flaw
HOLLOW = 0.25  # share of an outline that is open; with more, the depth inside may be the background's
MAX_SIZE_RATIO = 4  # between depth's measure of an object and the known one; no viewpoint explains more
WELL_COVERED = 0.5  # share of an outline with depth; with less, the readings are often the background's
GUESS_RATIO = 1.6  # by which a guess from the support may differ from the known size
PLAIN = 1.0  # log odds from which a match that depth refuses is worth a warning
CACHED_VIEWS = 1000

log = logging.getLogger(__name__)


class _Holes(NamedTuple):
    polygons: list[np.ndarray]  # in a view's pixels
    openness: float  # their share of all that is inside its outline


class Locator:
    def __init__(self, library: LoadedLibrary) -> None:
        self._library = library
        self._holes = lru_cache(CACHED_VIEWS)(self._read_holes)
        self._refused: set[str] = set()  # the objects that each of the two warnings has named
        self._unplaced: set[str] = set()

    def with_holes(self, detection: Detection) -> Detection:
        """With those of the view that matched."""
        holes, _ = self._holes(detection.name, detection.view, self._library.version)
        return replace(detection, holes=tuple(mapped(hole, detection.pose) for hole in holes))

    def locate(
        self, detection: Detection, camera: Pinhole, depth: Depth | None, up: np.ndarray | None
    ) -> Location | None:
        span = self._span(detection.name)
        if depth:
            surface = surface_of(self._hollowed(detection), camera, depth)
            around = surroundings(detection, camera, depth)
            if not surface or surface.coverage < WELL_COVERED:
                own = surface.points if surface else np.empty((0, 3))
                guess = stand_on_support(camera.rays(detection.outline), own, around, up)
                if guess and _is_plausible(guess, surface, span):
                    return guess
            if surface:
                rough = locate_by_depth(detection, camera, surface.points)
                if span and not self._sizes_agree(detection.name, rough.extent[0], span):
                    return None
                return stand_up(rough, surface, around, up) or rough
        if not span:
            return None
        rough, outline = locate_by_span(detection, camera, span)
        return rough if up is None else stand_up_outline(rough, outline, up)

    def warn_of_misfits(self, found: list[Match], reported: list[Match], seen: Observation) -> None:
        """Once for each object: a wrong width would otherwise hide it without a word."""
        for match in found if seen.depth else ():
            if (
                match.log_odds > PLAIN
                and match.name not in self._refused
                and not in_place_of(match, reported)
            ):
                fitted = self._library.fitted().get(match.name)
                if objection := testimony(match, fitted.sizes if fitted else None, seen).objection:
                    self._refused.add(match.name)
                    log.warning(
                        "A thing that looks like %r is not reported, because %s. "
                        "If it is the object, check depth_scale, and the width.",
                        *(match.name, objection),
                    )

    def _hollowed(self, detection: Detection) -> Detection:
        """Holding knows only the outer outline. A hollow thing's hole is then guessed to be in its middle."""
        _, openness = self._holes(detection.name, detection.view, self._library.version)
        if detection.holes or openness < HOLLOW:
            return detection
        middle = detection.outline.mean(axis=0)
        return replace(detection, holes=(middle + (detection.outline - middle) * openness**0.5,))

    def _span(self, name: str) -> float | None:
        """The object's longest measure, if its width is known."""
        fitted = self._library.fitted().get(name)
        return fitted.sizes.lengths.get(0) if fitted and fitted.sizes else None

    def _sizes_agree(self, name: str, measured: float, known: float) -> bool:
        agree = 1 / MAX_SIZE_RATIO < measured / known < MAX_SIZE_RATIO
        if not agree and name not in self._unplaced:
            self._unplaced.add(name)
            log.warning(
                "Depth makes %r %.2g m long, but its width makes it %.2g m, so it gets no position. "
                "Check depth_scale, and the width.",
                *(name, measured, known),
            )
        return agree

    def _read_holes(self, name: str, view: int, _version: int) -> _Holes:
        taught = self._library.objects.get(name)
        with suppress(InputError, IndexError):  # the library is being changed
            if taught and taught.kind == RIGID:
                return _holes_in(read_view(taught.pictures[view]).mask)
        return _Holes([], 0)


def _is_plausible(guess: Location, surface: Surface | None, span: float | None) -> bool:
    """A thing that is held in the air is nearer than the support says, and smaller."""
    if surface and np.median(surface.points[:, 2]) < guess.centre[2] - guess.extent.max():
        return False
    return not span or 1 / GUESS_RATIO < guess.extent.max() / span < GUESS_RATIO


def _holes_in(mask: np.ndarray) -> _Holes:
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    solid = int(np.count_nonzero(mask))
    inner = (contour for contour, (*_, parent) in zip(contours, hierarchy[0]) if parent >= 0)
    holes = [contour for contour in inner if cv2.contourArea(contour) > MIN_HOLE * solid]
    open_area = sum(map(cv2.contourArea, holes))
    return _Holes([hole[:, 0] + 0.5 for hole in holes], open_area / (open_area + solid))
