"""Fitting an instance again, from a pose that the verifier suggests."""

import numpy as np

from ..core.jit import f32
from ..core.observation import Observation
from ..core.patches import chained
from .frame import Frame
from .match import RigidMatch
from .search.acceptance import accept
from .search.stages import follow


def refit(match: RigidMatch, view: int, pose: np.ndarray, seen: Observation) -> RigidMatch | None:
    frame, model = seen.once(Frame), match.model
    for template in np.flatnonzero(model.templates.picture == view)[:1]:
        placement = (
            chained(pose, np.linalg.inv(model.templates.from_picture[template])) / frame.scale[:, None]
        )
        candidates = follow(
            match.model_in(frame), frame, template, placement.astype(f32), match.odds, np.zeros(2)
        )
        return next(iter(accept(match.name, model, candidates, frame, -np.inf)), None)
    return None
