"""What the pipeline may ask of the optional verifier."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from .match import Match
from .observation import Observation

HOPELESS = -2.5  # log odds of a match, below which no opinion is worth its time
MAX_CERTAINTY = (
    2.0  # log odds that an opinion adds above 0 at most: it vouches for the thing, not for its box
)


class Opinion(NamedTuple):
    match: Match  #: as it was asked about
    gain: float  #: log odds for it, or against it
    view: int  #: the teaching picture that is most like it
    pose: np.ndarray  #: 2x3, roughly, from that picture to the frame

    @property
    def log_odds(self) -> float:
        """The match's, with the gain."""
        total, sure = self.match.log_odds + self.gain, max(self.match.log_odds, 0)
        return min(total, sure + MAX_CERTAINTY * math.tanh(max(total - sure, 0) / MAX_CERTAINTY))


class Verifier(Protocol):
    """Of one object, whichever recogniser finds it."""

    def question(self, match: Match, seen: Observation) -> Callable[[], Opinion]:
        """This is quick. The answer is slow, but it no longer needs the frame, and any thread may run it."""
