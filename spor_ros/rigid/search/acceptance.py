"""Acceptance: the probability that a candidate is the object, and one answer for each place."""

import numpy as np

from ...core.boxes import boxes_of, overlaps
from ...core.jit import f32, kernel
from ...core.match import INTERIOR_POINTS
from ...core.polygons import mapped
from ..frame import Frame
from ..match import RigidMatch
from ..model import Model
from .stages import Candidates

# Real rooms hold better lookalikes than staged ones, so a score of 0.5 asks for more here.
EVEN_ODDS, TEMPERATURE = 0.9, 1.5
SAME_INSTANCE = 0.3  # overlap of two boxes
SAME_BOX = 0.48  # overlap above which candidates vote on the box
NO_FLOOR = -1e3  # kernels are compiled without infinities
VOTE_SOFTNESS = 2.0  # log odds behind the best at which a vote counts 1/e


def accept(name: str, model: Model, candidates: Candidates, frame: Frame, floor: float) -> list[RigidMatch]:
    """The distinct instances among the candidates whose log odds are above `floor`, best first."""
    views, poses, odds, cues, evidence = candidates
    templates = model.templates
    least = EVEN_ODDS + TEMPERATURE * max(floor, NO_FLOOR)
    if evidence.max(initial=-np.inf) <= least:
        return []
    best, boxes = merge(evidence, boxes_of(templates.silhouette, views, poses), least)
    return [
        RigidMatch(
            name=name,
            model=model,
            log_odds=(float(evidence[n]) - EVEN_ODDS) / TEMPERATURE,
            box=(box.reshape(2, 2) * frame.scale).ravel(),
            outline=mapped(templates.silhouette[view], pose),
            interior=mapped(templates.interior[view, :2, :INTERIOR_POINTS].T, pose),
            view=int(templates.picture[view]),
            symmetry=float(templates.symmetry[view]),
            template=view,
            pose=pose @ templates.from_picture[view],
            placement=poses[n],
            odds=float(odds[n]),
            cues=cues[:, n],
        )
        for n, box, view, pose in zip(best, boxes, views[best].tolist(), poses[best] * frame.scale[:, None])
    ]


@kernel
def merge(log_odds: np.ndarray, boxes: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """Indices of the best candidate at each place, and boxes averaged over those that agree with it."""
    shared, taken = overlaps(boxes, boxes), np.zeros(len(boxes), np.bool_)
    best, voted, count = np.empty(len(boxes), np.int64), np.zeros(boxes.shape, f32), 0
    for _ in range(len(boxes)):
        n = -1
        for m in range(len(boxes)):
            if not taken[m] and (n < 0 or log_odds[m] > log_odds[n]):
                n = m
        if n < 0 or log_odds[n] <= floor:
            break
        votes = 0.0
        for m in range(len(boxes)):
            if m == n or shared[n, m] > SAME_BOX:
                vote = np.exp(min(log_odds[m] - log_odds[n], 0) / VOTE_SOFTNESS)
                votes += vote
                for side in range(4):
                    voted[count, side] += (boxes[m, side] - voted[count, side]) * vote / (votes + 1e-30)
            taken[m] |= m == n or shared[n, m] > SAME_INSTANCE
        best[count] = n
        count += 1
    return best[:count], voted[:count]
