"""How hard to search for each object. Many share one budget, by how much of their colours is in sight."""

from collections.abc import Mapping

import numpy as np

from ...config import FAST, NORMAL, THOROUGH
from ...core.jit import f32
from ...core.observation import Observation
from ..frame import Frame
from ..model import Model

EFFORTS = {FAST: 0.4, NORMAL: 1.0, THOROUGH: 4.0}
USUAL_OBJECTS, MAX_EFFORT = 5, 1.7  # with fewer objects each gets more, and with more, less
USUAL_PIXELS = 640 * 480  # of level 0; with more, a small thing has more rivals, so budgets grow
SMALL_THING = 140  # pixels of level 0
# How much of a small thing's colours the frame has: too little for any search, and enough for a full one.
ABSENT, PRESENT = 0.2, 0.95
LEAST_EFFORT = 0.3  # that finds a tiny thing, which shows few of its colours


def efforts_for(models: Mapping[str, Model], objects: int, seen: Observation) -> dict[str, float]:
    """For those `models` whose turn it is, out of so many `objects`. With a few, each gets a full share."""
    pixels, shares = seen.small.shape[0] * seen.small.shape[1], dict.fromkeys(models, 1.0)
    if objects > USUAL_OBJECTS:
        supply = seen.once(Frame).colours * f32(pixels / SMALL_THING)
        shares = {name: _share(model, supply) for name, model in models.items()}
    claims = objects - len(shares) + sum(shares.values())
    for_number = min(MAX_EFFORT, (USUAL_OBJECTS / max(claims, 1)) ** 0.5)
    full = EFFORTS[seen.effort] * max(pixels / USUAL_PIXELS, 1) ** 0.5 * for_number
    least = min(full, LEAST_EFFORT)
    return {name: max(full * share, least) if share else 0 for name, share in shares.items()}


def _share(model: Model, supply: np.ndarray) -> float:
    """By the intersection of two histograms."""
    supplied = max(float(np.minimum(each.own_colours, supply).sum()) for each in model.casts())
    return min(supplied / PRESENT, 1) ** 2 if supplied > ABSENT else 0
