"""Why an object was or was not found in a picture: each stage drawn, and the one that lost it named."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .core.boxes import boxes_of, overlaps
from .core.detection import Detection, to_detection
from .core.images import as_bgr
from .cutting.cutout import corners_of
from .detector import Detector
from .errors import InputError
from .media import stage_pictures
from .media.drawing import draw
from .media.pictures import read_view
from .media.sheets import Tile
from .recognisers import CURVILINEAR
from .rigid.frame import SMALLEST_OBJECT, Frame
from .rigid.model import Model
from .rigid.points import ZOOM, X, Y, level_0
from .rigid.search.acceptance import Match, accept, to_score
from .rigid.search.evidence import CUES
from .rigid.search.lookalikes import discount_lookalikes
from .rigid.search.stages import MAX_EFFORT, Stages, effort_for, run_stages, search

SAME_THING = 0.4  # overlap with the user's loose box
LIKELY = 0.5  # likelihood of a pixel that has the object's colour
MIN_COLOURED = 0.08  # share of the box; a thin object fills little of it
MIN_REGIONS = 3
NEAR_MISS = 0.05  # a score above which a candidate is worth discussing, if there is no box
LOW = 0.2  # a threshold below this lets too much through to be advised
SHOWN = 3  # candidates

NEW_LIGHT = "teach a view in this light"
NEW_SIDE = "teach a view from this side"
#: What it means when the cues with these words in their names count against a candidate, and what to do.
WEAKNESSES = {
    ("outline on", "shear", "in place of"): ("its outline differs or is partly hidden", NEW_SIDE),
    ("leaks", "surround"): ("its colour runs on into the background", "teach a view on this background"),
    ("hue", "rim", "lightness", "inside", "corners", "holes"): (
        "its colours differ or are partly hidden",
        NEW_LIGHT,
    ),
    ("shading", "inner", "contrast", "Bayes"): ("its surface looks different", NEW_SIDE),
    ("small",): ("it is too small to check", "move closer, or lower min_size"),
    ("upright",): ("it lies at another angle than it was taught", "teach a view of it lying so"),
}


class Explanation(NamedTuple):
    verdict: str
    tiles: list[Tile]


def explain(
    detector: Detector, image: np.ndarray, name: str, box: Sequence[float] | None = None
) -> Explanation:
    """`box` is where the object really is. Without it, the best candidate is taken for the object."""
    bgr = as_bgr(image)
    place = None if box is None else np.ravel(corners_of(box, np.array(bgr.shape[1::-1])))
    frame, models = detector.prepare(bgr)
    if name not in detector.library.objects:
        raise InputError(f"{name!r} could not be loaded")
    here = [each for each in detector.detect(bgr) if place is None or _overlap(each, place) > SAME_THING]
    if name in models:
        stages = run_stages(models[name], frame, effort_for(len(models)))
        case = _Case(detector, name, models[name], frame, stages, place)
        tiles, why_not = case.tiles(bgr), case.why_not
    else:
        tiles, why_not = _curvilinear(detector, name, bgr, frame.grey, place)
    found = next((each for each in here if each.name == name), None)
    if found:
        x, y = found.centre
        return Explanation(
            f"No stage lost {name!r}: it is found at {x:.0f},{y:.0f}, with score {found.score:.2f}.", tiles
        )
    return Explanation(why_not(here), tiles)


class _Case:
    """A rigid object's search. `place` is the left, top, right and bottom of where it is."""

    def __init__(
        self,
        detector: Detector,
        name: str,
        model: Model,
        frame: Frame,
        stages: Stages,
        place: np.ndarray | None,
    ) -> None:
        self._detector, self._name, self._model = detector, name, model
        self._frame, self._stages = frame, stages
        self._place = None if place is None else (place / np.tile(frame.scale, 2)).astype(np.float32)
        self._likelihood = stages.likelihood[level_0(frame.pyramid, frame.pyramid.bins)]
        self._matches = accept(name, model, stages.finalists, -np.inf)
        self._there = [
            match
            for match in self._matches
            if self._place is None or overlaps(match.box[None], self._place[None]) > SAME_THING
        ]

    def tiles(self, bgr: np.ndarray) -> list[Tile]:
        frame, (views, poses) = self._frame, self._stages.proposals
        best = [
            to_detection(match, frame) for match in discount_lookalikes(self._matches, frame, -np.inf)[:SHOWN]
        ]
        shortlisted = self._stages.shortlisted
        silhouettes = self._model.templates.silhouette[shortlisted.views]
        return [
            Tile(stage_pictures.likelihood(self._likelihood), "Search area: colour likelihood"),
            Tile(stage_pictures.regions(bgr, self._stages.regions, frame.scale), "Interest regions"),
            Tile(
                stage_pictures.dots(bgr, poses[:, :, 2] * frame.scale),
                f"Matching: {len(views)} proposed centres",
            ),
            Tile(
                stage_pictures.outlines(bgr, silhouettes, shortlisted.poses * frame.scale[:, None]),
                f"Pose: the best {len(silhouettes)} by correlation, fitted",
            ),
            Tile(draw(bgr, best), f"Acceptance: the threshold is {self._detector.threshold(self._name):.2f}"),
            Tile(self._taught_view(self._there[0].view if self._there else 0), "The nearest taught view"),
        ]

    def why_not(self, reported: list[Detection]) -> str:
        place, there = self._place, self._there
        if place is not None and (place[2:] - place[:2]).max() < SMALLEST_OBJECT:
            return "It is smaller than the smallest size that is searched: move closer, or lower min_size."
        if there and (place is not None or to_score(there[0].log_odds) > LOW):
            return self._lost_late(there[0], reported)
        if place is not None:
            return self._lost_early(place)
        near_miss = there and to_score(there[0].log_odds) > NEAR_MISS
        verdict = self._lost_late(there[0], reported) if near_miss else self._lost_early(None)
        return f"{verdict} It may also be absent: a box round it gives a surer answer."

    def _lost_early(self, place: np.ndarray | None) -> str:
        left, top, right, bottom = (
            (0, 0, *self._likelihood.shape[::-1]) if place is None else place.astype(int)
        )
        coloured = self._likelihood[top : bottom + 1, left : right + 1] > LIKELY
        if coloured.sum() < MIN_COLOURED * (SMALLEST_OBJECT**2 if place is None else coloured.size):
            return f"The search area lost it, as its taught colours are not in sight: {NEW_LIGHT}."
        x, y = self._stages.regions[[X, Y]] * self._stages.regions[ZOOM]
        if ((x >= left) & (x <= right) & (y >= top) & (y <= bottom)).sum() < MIN_REGIONS:
            return (
                "The interest regions lost it, as its edges are fainter than others: give it more contrast."
            )
        if place is not None:
            proposed = boxes_of(self._model.templates.silhouette, *self._stages.proposals)
            if overlaps(proposed, place[None]).max(initial=0) > SAME_THING:
                return f"The pose fit lost it, as other places fit its taught outlines better: {NEW_SIDE}."
        return f"Matching lost it, as no taught view has its shape: {NEW_SIDE}."

    def _lost_late(self, match: Match, reported: list[Detection]) -> str:
        found, threshold = to_detection(match, self._frame), self._detector.threshold(self._name)
        where = "the candidate at {:.0f},{:.0f}".format(*found.centre)
        if found.score < threshold:
            weakness, remedy = self._weakness(match)
            lower = f", or lower its threshold to {found.score - 0.005:.2f}" * (
                match is self._matches[0] and found.score > LOW
            )
            return (
                f"Acceptance lost it: {where} scores {found.score:.2f} of the {threshold:.2f} needed, mostly "
                f"because {weakness}; {remedy}{lower}."
            )
        if to_score(discount_lookalikes([match], self._frame, -np.inf)[0].log_odds) < threshold:
            return (
                f"The background lost it, as {where} is in its pictures: delete those that show the object."
            )
        corners = match.box * np.tile(self._frame.scale, 2)
        rival = max(reported, key=lambda each: _overlap(each, corners), default=None)
        winner = repr(rival.name) if rival else "another object"
        return f"Competition lost it, as {winner} explains {where} better: {NEW_SIDE}."

    def _weakness(self, match: Match) -> tuple[str, str]:
        """Which cues cost it most, beside those of the object in its own teaching picture."""
        weights, finalists = self._model.weights[:-1], self._stages.finalists
        own = search(self._model, Frame(self._taught_view(match.view), 4 * SMALLEST_OBJECT), MAX_EFFORT).cues
        cues = finalists.cues[:, (finalists.poses == match.pose).all(axis=(1, 2)).argmax()]
        costs = weights * ((own[:, (weights @ own).argmax()] if own.size else 0) - cues)

        def cost(words: tuple[str, ...]) -> float:
            return sum(each for cue, each in zip(CUES, costs) if any(word in cue for word in words))

        return WEAKNESSES[max(WEAKNESSES, key=cost)]

    def _taught_view(self, number: int) -> np.ndarray:
        return read_view(self._detector.library.objects[self._name].pictures[number]).bgr


def _curvilinear(
    detector: Detector, name: str, bgr: np.ndarray, grey: bool, place: np.ndarray | None
) -> tuple:
    from .curvilinear.recogniser import find

    candidates = find({name: detector.library.models(grey, CURVILINEAR)[name]}, bgr, {name: 0})
    there = [each for each in candidates if place is None or _overlap(each, place) > SAME_THING]
    tiles = [
        Tile(stage_pictures.lines(bgr, [each.centreline for each in candidates]), "Curvilinear regions"),
        Tile(
            draw(bgr, candidates[:SHOWN]), f"Classification: the threshold is {detector.threshold(name):.2f}"
        ),
    ]

    def why_not(_reported: list[Detection]) -> str:
        if not there:
            return "Segmentation lost it, as no curvilinear region is there: give it a plainer background."
        return (
            f"Classification lost it: its best region scores {there[0].score:.2f} as {name!r}; {NEW_LIGHT}."
        )

    return tiles, why_not


def _overlap(found: Detection, corners: np.ndarray) -> float:
    return float(overlaps(found.corners[None].astype(np.float32), corners[None].astype(np.float32))[0, 0])
