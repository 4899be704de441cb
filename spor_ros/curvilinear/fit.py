"""From a few views to a model, by way of synthesised samples."""

import itertools
from collections.abc import Iterable

import numpy as np

from ..core.images import as_seen
from ..core.view import View
from ..errors import InputError
from .classification import TWIN_SPREAD
from .descriptor import colours_of, describe
from .model import UNITS, Model, fit_mixture
from .regions import FAINT, find_regions
from .synthesis import make_strand, synthesise

SCENES = 160
HARMLESS = -3.0  # log odds that no useful threshold lets through
SURE = 3.2  # log odds from which a region of the background is the object: few lookalikes reach it
SAME_COLOUR = 2.0  # in units of TWIN_SPREAD
MIN_SAMPLES = 12  # four for each component


def fit_model(views: list[View], grey: bool = False) -> Model:
    """Each sample is measured by the stages that will search frames, so it has the same errors."""
    random, samples = np.random.default_rng(0), []
    for strand in itertools.islice(itertools.cycle(map(make_strand, views)), max(SCENES, len(views))):
        bgr, alpha = synthesise(strand, random)
        for region in find_regions(as_seen(bgr, grey), FAINT):
            if region.share_on(alpha) > 0.5:
                samples.append(describe(region.ribbon))
                break
    if len(samples) < MIN_SAMPLES:
        raise InputError("the object is too faint or too patterned to be followed along its length")
    return fit_mixture(np.array(samples))


def fit_lookalikes(model: Model, background: Iterable[np.ndarray], grey: bool) -> np.ndarray:
    """The descriptors of what nearly passes for the object, in BGR pictures that may show it too."""
    regions = (each for bgr in background for each in find_regions(as_seen(bgr, grey), FAINT))
    descriptors = np.reshape([describe(region.ribbon) for region in regions], (-1, len(UNITS)))
    log_odds, colours = model.log_odds(model.log_density(descriptors)), colours_of(descriptors) / TWIN_SPREAD
    lookalikes = log_odds > HARMLESS
    for own in colours[log_odds >= SURE]:  # whatever has its colour may be its other parts and bends
        lookalikes &= np.linalg.norm(colours - own, axis=1) > SAME_COLOUR
    return descriptors[lookalikes]
