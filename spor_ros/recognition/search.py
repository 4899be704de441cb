"""Looking for one object in a prepared frame: SPOR's stages, in order."""

from typing import NamedTuple

import numpy as np

from .bayes import describe, propose
from .colour import likelihood_table
from .correlation import correlate, shortlist
from .evidence import measure
from .frame import Frame
from .model import Model
from .pose import refine
from .regions import select_regions

# What each stage passes on for one object. Fixed budgets keep a frame's time steady, whatever it shows.
REGIONS, PROPOSALS, SHORTLIST = 240, 1000, 40


class Candidates(NamedTuple):
    """Fitted poses of one object, not yet judged."""

    views: np.ndarray
    poses: np.ndarray
    cues: np.ndarray  # (cues, candidates)


def search(model: Model, frame: Frame, effort: float = 1.0) -> Candidates:
    """`effort` scales the budgets."""
    pyramid, templates = frame.pyramid, model.templates
    # Search area: the object's colours, against those of this frame.
    likelihood = likelihood_table(model.own_colours, model.surrounding_colours, frame.colours)
    # Interest regions: edges at which those colours end.
    regions = select_regions(frame.edgels, likelihood, round(REGIONS * effort))
    # Matching: naive Bayes proposes poses, and correlation keeps the best.
    patches = describe(pyramid, likelihood, regions)
    views, poses, odds = propose(model.classifier, regions, patches, round(PROPOSALS * effort))
    scores = correlate(pyramid, likelihood, templates, views, poses, odds)
    best = shortlist(views, poses, scores, round(SHORTLIST * effort))
    # Pose: affine fits to the outline.
    views = views[best]
    poses = refine(pyramid, likelihood, templates.outline, views, poses[best])
    return Candidates(views, poses, measure(pyramid, likelihood, templates, views, poses, odds[best]))
