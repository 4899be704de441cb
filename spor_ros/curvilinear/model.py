"""All that is fitted to one curvilinear object, and how it judges the regions of a frame."""

from typing import NamedTuple

import numpy as np

from .ambience import ambience_of
from .descriptor import SHAPE, describe
from .light import Tints, lights_near, tints_of
from .mixture import TEMPERATURE, UNITS, Mixture
from .palette import Palettes, clearness, weigh
from .regions import Region

SHAPE_SLACK = 2.0  # log density below the samples' median that a shape may have at no cost
ACCEPTED = 0.35  # the chance that has log odds of 0, as false alarms are rare from there
CERTAIN = 1e-6  # no chance is nearer than this to 0 or 1
LASTING = 0.5  # the chance that the light of the last search still holds


class Appearances(NamedTuple):
    """Of all regions of one frame."""

    descriptors: np.ndarray
    tints: Tints
    prominences: np.ndarray
    ambience: np.ndarray  # of the frame


class Judgement(NamedTuple):
    log_odds: np.ndarray  # of each region
    fits: np.ndarray  # of each region: a log density, by which objects compete for it
    lights: np.ndarray  # (palettes, lights): their chances, by the companions


def appearances_of(regions: list[Region], bgr: np.ndarray) -> Appearances:
    ribbons = [region.ribbon for region in regions]
    return Appearances(
        np.reshape([describe(each) for each in ribbons], (-1, len(UNITS))),
        tints_of(np.reshape([each.colour for each in ribbons], (-1, 3))),
        np.array([each.prominence for each in ribbons]),
        ambience_of(bgr),
    )


class Model(NamedTuple):
    mixture: Mixture
    palettes: Palettes
    ambiences: np.ndarray  # (palettes, 3), of their teaching pictures
    usual_shape: np.ndarray  # the samples' median log density, without their colours
    clear: np.ndarray  # the prominence that halves a region's odds

    def judge(self, seen: Appearances, last_lights: np.ndarray | None = None) -> Judgement:
        """The shape is judged by the mixture, and the colour under each light that the frame may have."""
        lights = np.array([lights_near(seen.ambience - taught) for taught in self.ambiences])
        if last_lights is not None:
            lights += LASTING * (last_lights - lights)
        if not len(seen.descriptors):
            return Judgement(np.empty(0), np.empty(0), lights)
        shapes = self.mixture.log_density(seen.descriptors, SHAPE)
        shapely = np.exp(np.minimum(shapes - self.usual_shape + SHAPE_SLACK, 0) / TEMPERATURE)
        shapely *= clearness(seen.prominences, float(self.clear))
        chances, lights = weigh(self.palettes, seen.tints, shapely, seen.prominences, lights)
        chances = chances.clip(CERTAIN, 1 - CERTAIN)
        log_odds = np.log(chances / (1 - chances) * (1 - ACCEPTED) / ACCEPTED)
        return Judgement(log_odds, log_odds + shapes / TEMPERATURE, lights)
