"""Views that a stream has shown, and finding an object anew by them.

A glimpse is a model of one such view. It borrows the taught model's axes, and so needs no
synthesis: it is made in about two milliseconds.
"""

import math
from dataclasses import replace

import cv2
import numpy as np

from ..core.jit import f32
from ..core.match import best_first
from ..core.observation import Observation
from ..core.patches import chained, size_of
from ..core.polygons import box_round, mapped
from ..core.recogniser import Learner, Sighting
from .closeups import Closeups, make_closeups
from .colour import learn_colours, likelihood_table
from .fit.fitting import ANCHOR_BLUR, ANCHORS
from .frame import Frame
from .match import RigidMatch
from .model import Model
from .points import lay
from .portraits import Portraits, aligned, compare, make_portraits
from .search.acceptance import accept
from .search.bayes import REGION_SIZE, classifier_like, describe, join_classifiers
from .search.stages import Candidates, examine, run_stages
from .search.sweeping import ALIGNMENTS, sweep
from .sprites import make_sprite, object_pixels
from .templates import Templates, make_templates, trace_outline
from .trimming import without_ground

COLOUR_SAMPLES = 3000
EFFORT = 3.5  # of the search by learnt views: they are rough, and a small thing has many rivals
LOOKS = 3  # candidates that get a closer look in one search
# The closer look's log odds: a share of the cues' own, and these for fully alike surfaces and edges.
CUE_SHARE, SURFACE_WORTH, EDGE_WORTH, BIAS = 0.33, 4.0, 6.0, -4.8
CONTRAST_COST = 0.5  # for each factor of e between the variances of the two
# Far smaller than it was last seen, a thing shows less of itself, and much else is like it.
SHRINKAGE_COST, FREE_SHRINKAGE = 1.2, 0.4
# Log odds by the cues, below which a candidate gets no look.
HOPELESS_TAUGHT, HOPELESS_LEARNT, HOPELESS_SWEPT = -2.5, -4.5, -7.0


class RigidLearner(Learner[Model, RigidMatch]):
    def glimpse(self, taught: Model, sighting: Sighting) -> Model:
        frame = sighting.seen.once(Frame)
        sprite = make_sprite(without_ground(sighting.view, taught.own_colours, frame.gains), frame.gains)
        own = learn_colours(object_pixels(sprite), np.random.default_rng(0), COLOUR_SAMPLES)
        anchors = trace_outline(sprite, ANCHORS, ANCHOR_BLUR)
        pose = chained(sighting.to_frame, np.linalg.inv(sprite.from_picture))
        placement = (pose / frame.scale[:, None]).astype(f32)
        regions = lay(
            frame.pyramid.levels, anchors[None], ANCHORS, np.zeros(1, int), placement[None], REGION_SIZE
        )
        likelihood = likelihood_table(own, taught.surrounding_colours, frame.colours)
        # Its matches name the teaching picture that the instance was last seen to match, and pose that.
        from_picture = np.linalg.solve(*(np.vstack([each, (0, 0, 1)]) for each in (pose, sighting.pose)))
        templates = make_templates([sprite._replace(from_picture=from_picture)])
        return taught._replace(
            own_colours=own,
            recoloured=np.empty(0),
            classifier=classifier_like(
                taught.classifier, anchors, describe(frame.pyramid, likelihood, regions)
            ),
            templates=templates._replace(picture=np.array([sighting.picture])),
            portraits=make_portraits([sprite]),
            closeups=make_closeups([sprite]),
            last_pose=pose,
        )

    def combine(self, glimpses: list[Model]) -> Model:
        colours = np.array([each.own_colours for each in glimpses])
        return glimpses[-1]._replace(
            own_colours=(colours.mean(axis=0) + colours[-1]) / 2,  # the latest light is the likeliest
            classifier=join_classifiers([each.classifier for each in glimpses]),
            templates=Templates(*map(np.concatenate, zip(*(each.templates for each in glimpses)))),
            portraits=Portraits(*map(np.concatenate, zip(*(each.portraits for each in glimpses)))),
            closeups=Closeups(*map(np.concatenate, zip(*(each.closeups for each in glimpses)))),
        )

    def hopefuls(self, name: str, taught: Model, learnt: Model | None, seen: Observation) -> list[RigidMatch]:
        frame = seen.once(Frame)
        matches = _best(name, taught, seen.searches[name].finalists, frame, HOPELESS_TAUGHT)[:1]
        if learnt:
            best = _best(name, learnt, run_stages(learnt, frame, EFFORT).finalists, frame, HOPELESS_LEARNT)
            last = len(learnt.portraits.masks) - 1
            poses = sweep(learnt.portraits, last, learnt.last_pose, seen) / frame.scale[:, None].astype(f32)
            best += _best(name, learnt, examine(learnt, frame, last, poses), frame, HOPELESS_SWEPT)
            matches += [replace(match, learnt_view=match.template) for match in best]
        return matches

    def look_closer(self, match: RigidMatch, seen: Observation) -> float:
        frame = seen.once(Frame)
        pose = match.placement * frame.scale[:, None]
        surface, edges, contrast = compare(match.model.portraits, match.template, pose, seen, frame.gains)
        likeness = SURFACE_WORTH * surface + EDGE_WORTH * edges - CONTRAST_COST * contrast
        if match.learnt_view is not None:
            shrinkage = math.log((size_of(match.model.last_pose) + 1) / (size_of(pose) + 1))
            likeness -= SHRINKAGE_COST * max(shrinkage - FREE_SHRINKAGE, 0)
        return CUE_SHARE * match.log_odds + likeness + BIAS

    def aligned(self, match: RigidMatch, seen: Observation) -> RigidMatch:
        scale = seen.once(Frame).scale[:, None]
        before = after = match.placement * scale
        for _ in range(ALIGNMENTS):
            after = aligned(match.model.portraits, match.template, after, seen)
        move = chained(after, cv2.invertAffineTransform(before))
        outline = mapped(match.outline, move)
        return replace(
            match,
            box=box_round(outline),
            outline=outline,
            interior=mapped(match.interior, move),
            pose=chained(move, match.pose),
            placement=(after / scale).astype(f32),
        )


def _best(name: str, model: Model, candidates: Candidates, frame: Frame, floor: float) -> list[RigidMatch]:
    """Several may be at one place: the cues cannot tell which turn of a round thing is right."""
    candidates = candidates.warily()
    order = np.argsort(-candidates.evidence, kind="stable")[:LOOKS]
    return best_first(
        [match for n in order for match in accept(name, model, candidates.take([n]), frame, floor)]
    )
