"""From a few views to a model, by way of synthesised samples."""

import itertools

import numpy as np

from ..errors import InputError
from ..recognition.images import without_colour
from ..recognition.sprites import View
from .descriptor import describe
from .model import Model, fit_mixture
from .regions import FAINT, find_regions
from .synthesis import make_strand, synthesise

SCENES = 160
MIN_SAMPLES = 12  # four for each component


def fit_model(views: list[View], grey: bool = False) -> Model:
    """Each sample is measured by the stages that will search frames, so it has the same errors."""
    random, samples = np.random.default_rng(0), []
    for strand in itertools.islice(itertools.cycle(map(make_strand, views)), max(SCENES, len(views))):
        bgr, alpha = synthesise(strand, random)
        for region in find_regions(without_colour(bgr) if grey else bgr, FAINT):
            if region.share_on(alpha) > 0.5:
                samples.append(describe(region.ribbon))
                break
    if len(samples) < MIN_SAMPLES:
        raise InputError("the object is too faint or too patterned to be followed along its length")
    return fit_mixture(np.array(samples))
