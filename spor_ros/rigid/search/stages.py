"""Looking for one object in a prepared frame: SPOR's stages, in order."""

from typing import NamedTuple

import numpy as np

from ...core.jit import f32
from ..colour import likelihood_table
from ..frame import Frame
from ..model import Model
from .bayes import describe, propose
from .correlation import correlate, shortlist
from .cues import USUAL_WEIGHTS
from .evidence import measure
from .pose import FINE, ROUGH, refine
from .regions import select_regions

# What each stage passes on for one object. Fixed budgets keep a frame's time steady, whatever it shows.
REGIONS, PROPOSALS, SHORTLIST, FINALISTS = 200, 400, 60, 12
USUAL_OBJECTS, MAX_EFFORT = 5, 1.7  # with fewer objects each gets more, and with more, less
NUDGES = 0.15 * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])  # in object sizes
INHERITED_ODDS = 4.0  # at most: an old naive Bayes match must not vouch for whatever is there now


class Candidates(NamedTuple):
    """Fitted poses of one object, not yet judged."""

    views: np.ndarray
    poses: np.ndarray
    odds: np.ndarray  # of the naive Bayes matches that they came from
    cues: np.ndarray  # (cues, candidates)

    def take(self, rows: list[int]) -> "Candidates":
        return Candidates(self.views[rows], self.poses[rows], self.odds[rows], self.cues[:, rows])


class Stages(NamedTuple):
    """What each stage of a search passed on."""

    likelihood: np.ndarray
    regions: np.ndarray
    proposals: tuple[np.ndarray, np.ndarray]  # views and poses
    shortlisted: Candidates
    finalists: Candidates


def search(model: Model, frame: Frame, effort: float = 1.0) -> Candidates:
    return run_stages(model, frame, effort).finalists


def run_stages(model: Model, frame: Frame, effort: float) -> Stages:
    """`effort` scales the budgets."""
    # Search area: the object's colours, against those of this frame.
    likelihood = likelihood_table(model.own_colours, model.surrounding_colours, frame.colours)
    # Interest regions: edges that have those colours on one side.
    regions = select_regions(frame.edgels_for(model.expected), likelihood, round(REGIONS * effort))
    # Matching: naive Bayes proposes poses, and correlation keeps the best.
    patches = describe(frame.pyramid, likelihood, regions)
    views, poses, odds = propose(model.classifier, regions, patches, round(PROPOSALS * effort))
    scores = correlate(frame.pyramid, likelihood, model.templates, views, poses, odds)
    best = shortlist(views, poses, scores, round(SHORTLIST * effort))
    # Pose: a rough affine fit to the outline for many, and a fine one for those with the best evidence.
    rough = _fit(model, frame, likelihood, views[best], poses[best], odds[best], ROUGH)
    best = shortlist(rough.views, rough.poses, USUAL_WEIGHTS @ rough.cues, round(FINALISTS * effort))
    fine = _fit(model, frame, likelihood, rough.views[best], rough.poses[best], rough.odds[best], FINE)
    return Stages(likelihood, regions, (views, poses), rough, fine)


def follow(
    model: Model, frame: Frame, view: int, pose: np.ndarray, odds: float, drift: np.ndarray
) -> Candidates:
    """Fit a known pose again, from where it was and from round where it should be after its `drift`."""
    likelihood = likelihood_table(model.own_colours, model.surrounding_colours, frame.colours)
    poses = np.repeat(pose[None], len(NUDGES) + 1, axis=0)
    poses[1:, :, 2] += drift + NUDGES @ pose[:, :2].T
    views, all_odds = np.full(len(poses), view), np.full(len(poses), min(odds, INHERITED_ODDS), f32)
    return _fit(model, frame, likelihood, views, poses, all_odds, np.vstack([ROUGH, FINE]))


def examine(model: Model, frame: Frame, view: int, poses: np.ndarray) -> Candidates:
    """Poses that were found by other means, with their cues."""
    likelihood = likelihood_table(model.own_colours, model.surrounding_colours, frame.colours)
    views, odds = np.full(len(poses), view), np.full(len(poses), INHERITED_ODDS, f32)
    return _fit(model, frame, likelihood, views, poses, odds, FINE[:0])


def _fit(
    model: Model,
    frame: Frame,
    likelihood: np.ndarray,
    views: np.ndarray,
    poses: np.ndarray,
    odds: np.ndarray,
    passes: np.ndarray,
) -> Candidates:
    poses = refine(frame.pyramid, likelihood, model.templates.outline, views, poses, passes)
    cues = measure(frame.pyramid, likelihood, model.templates, views, poses, odds)
    return Candidates(views, poses, odds, cues)


def evidence_of(model: Model, candidates: Candidates) -> np.ndarray:
    """Each one's log odds, as they would be in the synthesised scenes."""
    return model.weights[:-1] @ candidates.cues + model.weights[-1]


def join(parts: list[Candidates]) -> Candidates:
    views, poses, odds, cues = zip(*parts)
    return Candidates(np.concatenate(views), np.concatenate(poses), np.concatenate(odds), np.hstack(cues))


def effort_for(objects: int) -> float:
    """How hard to search for each of so many objects."""
    return min(MAX_EFFORT, (USUAL_OBJECTS / max(objects, 1)) ** 0.5)
