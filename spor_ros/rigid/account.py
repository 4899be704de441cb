"""A search's stages as pictures, and its evidence in words."""

import numpy as np

from ..core import sketches
from ..core.boxes import SAME_THING, boxes_of, overlaps
from ..core.jit import f32
from ..core.observation import SMALLEST_OBJECT, Observation
from ..core.polygons import mapped
from ..core.recogniser import NEW_LIGHT, NEW_SIDE, Account, Appraisal
from .frame import Frame
from .match import RigidMatch
from .model import Model
from .points import NX, NY, ZOOM, X, Y, level_0
from .search.acceptance import accept
from .search.stages import Stages
from .search.weighing import ALL_CUES, USUAL_CUES, WEIGHTS

LIKELY = 0.5  # likelihood of a pixel that has the object's colour
MIN_COLOURED = 0.08  # share of the box; a thin object fills little of it
MIN_REGIONS = 3
TICK = 3.0  # length of a region's normal as it is drawn, in pixels of its level


def account_of(name: str, model: Model, seen: Observation, place: np.ndarray | None) -> Account:
    frame: Frame = seen.once(Frame)
    stages: Stages = seen.searches[name]
    likelihood = stages.likelihood[level_0(frame.pyramid, frame.pyramid.bins)]
    regions, centres, (views, poses, *_) = stages.regions, stages.proposals[1][:, :, 2], stages.shortlisted
    ticks = np.stack([regions[[X, Y]], regions[[X, Y]] + TICK * regions[[NX, NY]]]) * regions[ZOOM]
    outlines = map(mapped, model.templates.silhouette[views], poses * frame.scale[:, None])
    pictures = {
        "Search area: colour likelihood": sketches.heat(likelihood),
        "Interest regions": sketches.lines(seen.bgr, ticks.transpose(2, 0, 1) * frame.scale),
        f"Matching: {len(centres)} proposed centres": sketches.dots(seen.bgr, centres * frame.scale),
        f"Pose: the best {len(views)} by correlation, fitted": sketches.loops(seen.bgr, outlines),
    }
    place = None if place is None else (place / np.tile(frame.scale, 2)).astype(f32)
    candidates = accept(name, model, stages.finalists, frame, -np.inf)
    if place is not None and (place[2:] - place[:2]).max() < SMALLEST_OBJECT:
        too_small = "It is smaller than the smallest size that is searched: move closer, or lower min_size."
        return Account(pictures, [], too_small)
    return Account(pictures, candidates, _early_loss(model, stages, likelihood, place))


def _early_loss(model: Model, stages: Stages, likelihood: np.ndarray, place: np.ndarray | None) -> str:
    left, top, right, bottom = (0, 0, *likelihood.shape[::-1]) if place is None else place.astype(int)
    coloured = likelihood[top : bottom + 1, left : right + 1] > LIKELY
    if coloured.sum() < MIN_COLOURED * (SMALLEST_OBJECT**2 if place is None else coloured.size):
        return f"The search area lost it, as its taught colours are not in sight: {NEW_LIGHT}."
    x, y = stages.regions[[X, Y]] * stages.regions[ZOOM]
    if ((x >= left) & (x <= right) & (y >= top) & (y <= bottom)).sum() < MIN_REGIONS:
        return "The interest regions lost it, as its edges are fainter than others: give it more contrast."
    if place is not None:
        proposed = boxes_of(model.templates.silhouette, *stages.proposals)
        if overlaps(proposed, place[None]).max(initial=0) > SAME_THING:
            return f"The pose fit lost it, as other places fit its taught outlines better: {NEW_SIDE}."
    return f"Matching lost it, as no taught view has its shape: {NEW_SIDE}."


def appraise(match: RigidMatch) -> Appraisal:
    """The aspect that most beats a usual wrong candidate's, and the one that most lags a right one's."""
    aspects = list(dict.fromkeys(cue.aspect for cue in ALL_CUES))
    leads = WEIGHTS * (match.cues - USUAL_CUES)
    on_wrong, on_right = leads @ [[cue.aspect == aspect for aspect in aspects] for cue in ALL_CUES]
    best, worst = aspects[on_wrong.argmax()], aspects[on_right.argmin()]
    return Appraisal(best.strength, worst.weakness, worst.remedy)
