"""An instance of a rigid object."""

from dataclasses import dataclass

import numpy as np

from ..core.match import Match
from ..core.observation import Observation
from .frame import Frame
from .model import Model


@dataclass(frozen=True, eq=False, kw_only=True)
class RigidMatch(Match):
    model: Model
    template: int  #: the model's view, which may be a learnt one
    placement: np.ndarray  #: the pose as the search knows it: see points.py
    odds: float  #: of the naive Bayes match that it came from
    cues: np.ndarray
    fit: float  #: how well the object fits the pixels there, to compare with a twin

    def colour_shares(self, points: np.ndarray, seen: Observation) -> np.ndarray:
        return self.model.own_colours[seen.once(Frame).bins_at(points)]
