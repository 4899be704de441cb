"""Looking for one object in a prepared frame: SPOR's stages, in order."""

import math
from typing import NamedTuple

import numpy as np

from ...core.jit import f32
from ..closeups import CROP, surface_of
from ..colour import likelihood_table
from ..frame import Frame
from ..model import Model
from .bayes import describe, propose
from .correlation import correlate, shortlist
from .effort import MAX_EFFORT
from .evidence import measure, measure_closely
from .pose import FINE, ROUGH, refine
from .regions import select_regions
from .weighing import ALL_CUES, UNSEEN, at_a_glance, weigh

# What each stage passes on for one object. Fixed budgets keep a frame's time steady, whatever it shows.
REGIONS, PROPOSALS, SHORTLIST, FINALISTS, LOOKS = 200, 400, 60, 12, 5
HOPELESS = -1.0  # evidence at a glance, below which a close look would be wasted
LEAST_LOOKS = 2
GLANCE_OFFSET = f32(3.1)  # a glance has no bias; less this, it is a little kinder than a close look
LUCK = 0.4  # evidence that the best wrong candidate gains, for each factor of e beyond the most usual effort
PLAINLY = 3.0  # evidence at which no further cast is tried
NUDGES = 0.15 * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])  # in object sizes
INHERITED_ODDS = 4.0  # at most: an old naive Bayes match must not vouch for whatever is there now


class Candidates(NamedTuple):
    """Fitted poses of one object, not yet judged."""

    views: np.ndarray
    poses: np.ndarray
    odds: np.ndarray  # of the naive Bayes matches that they came from
    cues: np.ndarray  # (cues, candidates)

    evidence: np.ndarray  # from those cues: at a glance until the close ones are added

    def take(self, rows: list[int] | np.ndarray) -> "Candidates":
        return Candidates(
            self.views[rows], self.poses[rows], self.odds[rows], self.cues[:, rows], self.evidence[rows]
        )

    def warily(self) -> "Candidates":
        """With no more evidence than a glance allows.

        A close look forgives a pose that sits on only a part, which a stream would then hold and learn.
        """
        return self._replace(evidence=np.minimum(self.evidence, at_a_glance(self.cues) - GLANCE_OFFSET))


NOTHING = Candidates(
    np.empty(0, int),
    np.empty((0, 2, 3), f32),
    np.empty(0, f32),
    np.empty((len(ALL_CUES), 0), f32),
    np.empty(0, f32),
)


class Stages(NamedTuple):
    """What each stage of a search passed on."""

    likelihood: np.ndarray
    regions: np.ndarray
    proposals: tuple[np.ndarray, np.ndarray]  # views and poses
    shortlisted: Candidates
    finalists: Candidates


def search(model: Model, frame: Frame, effort: float = 1.0) -> Candidates:
    return run_stages(model, frame, effort).finalists


def run_stages(model: Model, frame: Frame, effort: float, free: np.ndarray | None = None) -> Stages:
    """`effort` scales the budgets. `free` marks the edgels to start from, if not all.

    An object whose light is unknown is sought under one cast after another, until it is plainly found.
    One histogram that is wide enough for them all would fit the clutter too.
    """
    runs = [_run_once(model, frame, effort, free)]
    if not len(model.recoloured):
        return runs[0]
    for recoloured in model.casts()[1:]:
        if _best_evidence(runs[-1]) < PLAINLY:
            runs.append(_run_once(recoloured, frame, effort, free))
    return max(runs, key=_best_evidence)._replace(finalists=join([run.finalists for run in runs]))


def _best_evidence(stages: Stages) -> float:
    return stages.finalists.evidence.max(initial=-np.inf)


def _run_once(model: Model, frame: Frame, effort: float, free: np.ndarray | None) -> Stages:
    # Search area: the object's colours, against those of this frame.
    likelihood = likelihood_table(model.own_colours, model.surrounding_colours, frame.colours)
    if not effort:
        return Stages(likelihood, np.empty((8, 0), f32), NOTHING[:2], NOTHING, NOTHING)
    # Interest regions: edges that have those colours on one side.
    edgels = frame.edgels_for(model.expected)
    if free is not None:
        edgels = edgels._replace(weights=edgels.weights * free)
    regions = select_regions(edgels, likelihood, round(REGIONS * effort))
    # Matching: naive Bayes proposes poses, and correlation keeps the best.
    patches = describe(frame.pyramid, likelihood, regions)
    views, poses, odds = propose(model.classifier, regions, patches, round(PROPOSALS * effort))
    scores = correlate(frame.pyramid, likelihood, model.templates, views, poses, odds)
    best = shortlist(views, poses, scores, round(SHORTLIST * effort))
    # Pose: a rough affine fit to the outline for many, and a fine one for those with the best evidence.
    rough = _fit(model, frame, likelihood, views[best], poses[best], odds[best], ROUGH)
    best = shortlist(rough.views, rough.poses, rough.evidence, round(FINALISTS * effort))
    fine = _fit(model, frame, likelihood, rough.views[best], rough.poses[best], rough.odds[best], FINE)
    # Acceptance has more cues for the best of those, which are compared pixel by pixel.
    finalists = _looked_at(model, frame, likelihood, fine, max(round(LOOKS * effort), LEAST_LOOKS))
    evidence = finalists.evidence - LUCK * math.log(max(effort / MAX_EFFORT, 1))
    return Stages(likelihood, regions, (views, poses), rough, finalists._replace(evidence=evidence))


def follow(
    model: Model, frame: Frame, view: int, pose: np.ndarray, odds: float, drift: np.ndarray
) -> Candidates:
    """Fit a known pose again, from where it was and from round where it should be after its `drift`."""
    likelihood = likelihood_table(model.own_colours, model.surrounding_colours, frame.colours)
    poses = np.repeat(pose[None], len(NUDGES) + 1, axis=0)
    poses[1:, :, 2] += drift + NUDGES @ pose[:, :2].T
    views, all_odds = np.full(len(poses), view), np.full(len(poses), min(odds, INHERITED_ODDS), f32)
    fitted = _fit(model, frame, likelihood, views, poses, all_odds, np.vstack([ROUGH, FINE]))
    return _looked_at(model, frame, likelihood, fitted, LEAST_LOOKS)


def try_poses(model: Model, frame: Frame, places: list[tuple[np.ndarray, np.ndarray, float]]) -> Candidates:
    """The best fits at each place, from rough guesses: views, their poses, and one naive Bayes odds."""
    likelihood, found = likelihood_table(model.own_colours, model.surrounding_colours, frame.colours), []
    for views, poses, odds in places:
        all_odds = np.full(len(poses), min(odds, INHERITED_ODDS), f32)
        rough = _fit(model, frame, likelihood, views, poses, all_odds, ROUGH)
        best = np.argsort(-rough.evidence)[:LOOKS]
        fine = _fit(model, frame, likelihood, views[best], rough.poses[best], all_odds[best], FINE)
        found.append(_looked_at(model, frame, likelihood, fine, 2 * LEAST_LOOKS))
    return join(found)


def examine(model: Model, frame: Frame, view: int, poses: np.ndarray) -> Candidates:
    """Poses that were found by other means, with their cues."""
    likelihood = likelihood_table(model.own_colours, model.surrounding_colours, frame.colours)
    views, odds = np.full(len(poses), view), np.full(len(poses), INHERITED_ODDS, f32)
    fitted = _fit(model, frame, likelihood, views, poses, odds, FINE[:0])
    return _looked_at(model, frame, likelihood, fitted, LOOKS, -np.inf)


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
    return Candidates(views, poses, odds, cues, at_a_glance(cues))


def _looked_at(
    model: Model,
    frame: Frame,
    likelihood: np.ndarray,
    fitted: Candidates,
    looks: int,
    hopeless: float = HOPELESS,
) -> Candidates:
    """With the close cues added. They are measured for the best few, and the others get poor ones."""
    views, poses, _, cues, glances = fitted
    close = np.repeat(UNSEEN[:, None], len(views), axis=1)
    best = shortlist(views, poses, glances, looks)
    if len(best := best[glances[best] > hopeless]):
        to_frame = poses[best, :, :2] @ model.closeups.to_view[views[best]]
        to_frame[:, :, 2] += poses[best, :, 2]
        close[:, best] = measure_closely(
            *(surface_of(frame.crops(to_frame, CROP)), likelihood, frame.colours, model.own_colours),
            *(model.closeups, views[best]),
        )
    cues = np.concatenate([cues, close])
    return fitted._replace(cues=cues, evidence=weigh(cues))


def join(parts: list[Candidates]) -> Candidates:
    if len(parts) == 1:
        return parts[0]
    views, poses, odds, cues, evidence = zip(*parts)
    return Candidates(
        np.concatenate(views),
        np.concatenate(poses),
        np.concatenate(odds),
        np.hstack(cues),
        np.concatenate(evidence),
    )
