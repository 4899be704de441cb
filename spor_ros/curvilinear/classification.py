"""Which object each region of a frame is, if any."""

from collections.abc import Mapping

import numpy as np

from .descriptor import colours_of, describe
from .model import Model
from .regions import Region

RIVALRY = 5.0  # for each unit of log density by which a region of another colour lags
TWIN_SPREAD = np.array([0.06, 0.06, 0.3])  # see `colours_of`; shade changes intensity within a frame


def describe_all(regions: list[Region]) -> np.ndarray:
    return np.array([describe(region.ribbon) for region in regions])


def classify(
    models: Mapping[str, Model], descriptors: np.ndarray, floors: Mapping[str, float]
) -> dict[int, tuple[str, float]]:
    """By row, the name and log odds of the likeliest class that accepts it. Rejected rows are left out.

    The rows are of one frame.
    """
    verdicts, best = {}, np.full(len(descriptors), -np.inf)
    for name, model in models.items() if len(descriptors) else ():
        densities = model.log_density(descriptors)
        log_odds = model.log_odds(densities - _rivalry(descriptors, densities))
        for n in np.flatnonzero((log_odds >= floors[name]) & (densities > best)).tolist():
            verdicts[n], best[n] = (name, float(log_odds[n])), densities[n]
    return verdicts


def _rivalry(descriptors: np.ndarray, densities: np.ndarray) -> np.ndarray:
    """The log density that each region loses to the likeliest, if it is of another colour.

    A model allows for any light, but a frame has only one: a twin looks like the likeliest region.
    """
    colours = colours_of(descriptors)
    unlike = 1 - np.exp(-((colours - colours[densities.argmax()]) ** 2 / TWIN_SPREAD**2).sum(axis=1) / 2)
    return RIVALRY * unlike * (densities.max() - densities)
