"""From a few views to a model, by way of synthesised samples."""

import itertools
from collections.abc import Iterable

import numpy as np

from ..core.images import as_seen, grow
from ..core.view import View
from ..errors import InputError
from .ambience import ambience_of
from .descriptor import SHAPE, colours_of, describe
from .light import squared_misses, tints_of
from .mixture import UNITS, fit_mixture
from .model import Model, appearances_of
from .palette import CLEAR, join, palette_of
from .regions import FAINT, find_regions
from .ribbon import Ribbon
from .synthesis import Strand, make_strand, synthesise

SCENES = 160
MIN_SAMPLES = 12  # four for each component
MAX_PALETTES = 6  # each costs a search some time
FAINTER = 0.4  # the share of its usual prominence at which a faint object, such as a pen, is doubted
MASK_SLACK = 3  # pixels by which a drawn mask may miss its object
HARMLESS = -3.0  # log odds that no useful threshold lets through
SURE = 3.2  # log odds from which a region of the background is the object: few lookalikes reach it
SAME_COLOUR = np.array([0.12, 0.12, 0.6])  # see `colours_of`; shade changes intensity within a frame


def fit_model(views: list[View], grey: bool = False) -> Model:
    views = [View(as_seen(view.bgr, grey), view.mask) for view in views]
    strands = [make_strand(view) for view in views]
    samples = _samples_of(strands, grey)
    descriptors = np.array([describe(each) for each in samples])
    mixture, varied = fit_mixture(descriptors), _most_varied(strands)
    return Model(
        mixture,
        join([palette_of(strands[n].colour, _other_ribbons(views[n])) for n in varied]),
        ambiences=np.array([ambience_of(views[n].bgr) for n in varied]),
        usual_shape=np.array(np.median(mixture.log_density(descriptors, SHAPE))),
        clear=np.array(min(FAINTER * np.median([each.prominence for each in samples]), CLEAR)),
    )


def _samples_of(strands: list[Strand], grey: bool) -> list[Ribbon]:
    """Each sample is measured by the stages that will search frames, so it has the same errors."""
    random, samples = np.random.default_rng(0), []
    for strand in itertools.islice(itertools.cycle(strands), max(SCENES, len(strands))):
        bgr, alpha = synthesise(strand, random)
        for region in find_regions(as_seen(bgr, grey), FAINT):
            if region.share_on(alpha) > 0.5:
                samples.append(region.ribbon)
                break
    if len(samples) < MIN_SAMPLES:
        raise InputError("the object is too faint or too patterned to be followed along its length")
    return samples


def _most_varied(strands: list[Strand]) -> list[int]:
    """The indices of a few strands. Each is the least like those before it in colour."""
    tints = tints_of(np.array([strand.colour for strand in strands]))
    misses, chosen = squared_misses(tints, tints), [0]
    while len(chosen) < min(len(strands), MAX_PALETTES):
        nearest = misses[chosen].min(axis=0)
        nearest[chosen] = -1
        chosen.append(int(nearest.argmax()))
    return chosen


def _other_ribbons(view: View) -> list[Ribbon]:
    own = grow(view.mask, MASK_SLACK) > 0
    return [region.ribbon for region in find_regions(view.bgr, FAINT) if region.share_on(own) < 0.5]


def fit_lookalikes(model: Model, background: Iterable[np.ndarray], grey: bool) -> np.ndarray:
    """The descriptors of what nearly passes for the object, in BGR pictures that may show it too."""
    descriptors = np.empty((0, len(UNITS)))
    for bgr in background:
        frame = as_seen(bgr, grey)
        seen = appearances_of(find_regions(frame, FAINT), frame)
        descriptors = np.vstack([descriptors, seen.descriptors[model.judge(seen).log_odds > HARMLESS]])
    colours, lookalikes = colours_of(descriptors) / SAME_COLOUR, np.ones(len(descriptors), bool)
    for own in colours[model.mixture.log_odds(descriptors) >= SURE]:
        lookalikes &= np.linalg.norm(colours - own, axis=1) > 1  # or it may be its other parts and bends
    return descriptors[lookalikes]
