"""Which object each region of a frame is, if any."""

from collections.abc import Mapping

import numpy as np

from .model import Judgement


def classify(judged: Mapping[str, Judgement], floors: Mapping[str, float]) -> dict[int, str]:
    """By region, the name of the likeliest object that accepts it. Rejected regions are left out."""
    names: dict[int, str] = {}
    for name, judgement in judged.items():
        for n in np.flatnonzero(judgement.log_odds >= floors[name]).tolist():
            if n not in names or judgement.fits[n] > judged[names[n]].fits[n]:
                names[n] = name
    return names
