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

    def colour_shares(self, points: np.ndarray, seen: Observation) -> np.ndarray:
        frame = seen.once(Frame)
        return self.model_in(frame).own_colours[frame.bins_at(points)]

    def model_in(self, frame: Frame) -> Model:
        """Under the cast that best explains the colours where it is expected."""
        if not len(self.model.recoloured):
            return self.model
        bins = frame.bins_at(self.interior + self.drift)
        return max(self.model.casts(), key=lambda model: model.own_colours[bins].sum())
