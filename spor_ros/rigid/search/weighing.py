"""From cues to evidence: the log odds that a candidate would have in the scenes that gave the weights."""

import numpy as np

from ...core.jit import f32
from .close_cues import CLOSE_CUES, RARITY
from .cues import CUES, TURN
from .weights import BIAS, TABLE

ALL_CUES = CUES + CLOSE_CUES
_COLUMNS = np.array([TABLE.get(cue.name, (0, 0, 0)) for cue in ALL_CUES], f32).T.copy()  # a new cue counts 0
WEIGHTS, USUAL_CUES = _COLUMNS[0], _COLUMNS[1:]
GLANCE_WEIGHTS = np.array([cue.weight for cue in CUES], f32)
FIT_WEIGHTS = WEIGHTS * [cue.aspect not in (RARITY, TURN) for cue in ALL_CUES]
#: In place of the close cues of a candidate that got no close look: those of a usual wrong one.
UNSEEN = USUAL_CUES[0, len(CUES) :]


def at_a_glance(cues: np.ndarray) -> np.ndarray:
    """From the (cues, candidates) values of CUES alone. It only ranks them."""
    return GLANCE_WEIGHTS @ cues[: len(CUES)]


def weigh(cues: np.ndarray) -> np.ndarray:
    """From the (cues, candidates) values of ALL_CUES."""
    return WEIGHTS @ cues + f32(BIAS)


def fit_of(cues: np.ndarray) -> np.ndarray:
    """The same, from only those cues that compare a view with the pixels."""
    return FIT_WEIGHTS @ cues
