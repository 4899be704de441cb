"""How like its object's teaching pictures a match is, and how the likest lies on it."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..core.match import Match
from ..core.observation import Observation
from ..core.opinion import Opinion, Verifier
from ..core.patches import chained
from .patches import PATCH, Layout, cut_patches, square_of
from .references import Descriptions, References, describe

if TYPE_CHECKING:
    from .network import Network

# Log odds for parts and a whole that are fully like a view's, and for a whole that is fully like a decoy's.
# benchmark/verifier_weights.py fits them without labels, and prints this line.
PART_WORTH, WHOLE_WORTH, DECOY_COST, BIAS = 17.1, 14.7, 8.5, -13.0
MAX_GAIN = 8.0  # log odds either way, which are approached and never reached
SOFTNESS = 0.05  # likeness behind a part's best partner at which another counts 1/e
OUTLIER = 0.7  # patches by which a part may miss the fit and weigh half
ROUNDS = 5


class Likeness(NamedTuple):
    parts: float  # a cosine, as is the next
    whole: float
    row: int  # of the picture whose parts are likest
    pairs: np.ndarray  # by its parts and those shown


class NetworkVerifier(Verifier):
    def __init__(self, network: "Network", references: References) -> None:
        self._network, self._references = network, references

    def question(self, match: Match, seen: Observation) -> Callable[[], Opinion]:
        layout = self._references.layout(match.view)
        patches = cut_patches(square_of(seen.bgr, match.pose, layout), layout)
        return lambda: self._opinion(match, layout, describe(self._network, patches, layout))

    def _opinion(self, match: Match, layout: Layout, shown: Descriptions) -> Opinion:
        ours, decoy = likenesses(self._references, shown)
        log_odds = PART_WORTH * ours.parts + WHOLE_WORTH * ours.whole - DECOY_COST * decoy.whole + BIAS
        # It gains no more than its lead over a decoy is worth, so what is as like a decoy gains nothing.
        lead = PART_WORTH * (ours.parts - decoy.parts) + WHOLE_WORTH * (ours.whole - decoy.whole)
        gain = min(MAX_GAIN * math.tanh(log_odds / MAX_GAIN), max(lead, 0))
        pose = chained(match.pose, _lay_over(self._references.layout(ours.row), layout, ours.pairs))
        return Opinion(match, gain, ours.row, pose)


def likenesses(references: References, shown: Descriptions) -> tuple[Likeness, Likeness]:
    """To the teaching pictures, and to the decoys."""
    return _likest(references.views, shown), _likest(references.decoys, shown)


def _likest(known: Descriptions, shown: Descriptions) -> Likeness:
    """Each known part takes the likest of those shown, wherever it is, so a new side costs little."""
    pairs = known.likeness(shown.parts)
    by_row = (known.weights * pairs.max(axis=2)).sum(axis=1)
    row = int(by_row.argmax())
    return Likeness(float(by_row[row]), float((known.wholes @ shown.wholes).max()), row, pairs[row])


def _lay_over(ours: Layout, theirs: Layout, likeness: np.ndarray) -> np.ndarray:
    """The 2x3 shift, turn and zoom that takes most of our parts to their partners."""
    best = likeness.max(axis=1)
    shares = np.exp((likeness - best[:, None]) / SOFTNESS)
    parts, partners = ours.centres, shares @ theirs.centres / shares.sum(axis=1)
    trust = weights = ours.weights * best.clip(1e-3) ** 2
    for _ in range(ROUNDS):  # least squares in complex numbers, with less weight each time for the outliers
        weights = weights / weights.sum()
        offsets = parts - weights @ parts
        turn = weights @ (partners * offsets.conj()) / (weights @ abs(offsets) ** 2)
        shift = weights @ (partners - turn * parts)
        misses = abs(turn * parts + shift - partners) / (theirs.to_picture[0, 0] * PATCH)
        weights = trust / (1 + (misses / OUTLIER) ** 2)
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
