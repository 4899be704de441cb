"""Taught curvilinear objects, found in a frame."""

from collections.abc import Mapping

import cv2
import numpy as np

from ..core.detection import Detection
from .descriptor import colours_of, describe
from .model import Model
from .regions import FAINT, Region, find_regions

RIVALRY = 5.0  # for each unit of log density by which a region of another colour lags
TWIN_SPREAD = np.array([0.06, 0.06, 0.3])  # see `colours_of`; shade changes intensity within a frame


def find(models: Mapping[str, Model], bgr: np.ndarray, min_scores: Mapping[str, float]) -> list[Detection]:
    """Every region that some model accepts, best first. `min_scores` has a threshold for each model."""
    regions = find_regions(bgr, FAINT) if models else []
    verdicts = classify(models, describe_all(regions), min_scores)
    size = bgr.shape[1], bgr.shape[0]
    found = [_to_detection(regions[n], name, score, size) for n, (name, score) in verdicts.items()]
    return sorted(found, key=lambda detection: -detection.score)


def describe_all(regions: list[Region]) -> np.ndarray:
    return np.array([describe(region.ribbon) for region in regions])


def classify(
    models: Mapping[str, Model], descriptors: np.ndarray, min_scores: Mapping[str, float]
) -> dict[int, tuple[str, float]]:
    """By row, the name and score of the likeliest class that accepts it. Rejected rows are left out.

    The rows are of one frame.
    """
    verdicts, best = {}, np.full(len(descriptors), -np.inf)
    for name, model in models.items() if len(descriptors) else ():
        densities = model.log_density(descriptors)
        scores = model.score(densities - _rivalry(descriptors, densities) - model.doubt(descriptors))
        for n in np.flatnonzero((scores >= min_scores[name]) & (densities > best)).tolist():
            verdicts[n], best[n] = (name, float(scores[n])), densities[n]
    return verdicts


def _rivalry(descriptors: np.ndarray, densities: np.ndarray) -> np.ndarray:
    """The log density that each region loses to the likeliest, if it is of another colour.

    A model allows for any light, but a frame has only one: a twin looks like the likeliest region.
    """
    colours = colours_of(descriptors)
    unlike = 1 - np.exp(-((colours - colours[densities.argmax()]) ** 2 / TWIN_SPREAD**2).sum(axis=1) / 2)
    return RIVALRY * unlike * (densities.max() - densities)


def warm_up() -> None:
    """Load or compile every kernel, so that the first frame is as quick as the rest."""
    bar = cv2.line(np.zeros((48, 96, 3), np.uint8), (10, 20), (86, 28), (255, 255, 255), 6)
    for region in find_regions(bar):
        describe(region.ribbon)
        _to_detection(region, "", 0, (96, 48))


def _to_detection(region: Region, name: str, score: float, size: tuple[int, int]) -> Detection:
    outline = region.outline
    (left, top), (right, bottom) = np.clip([outline.min(axis=0), outline.max(axis=0)], 0, size).tolist()
    box = left, top, right - left, bottom - top
    return Detection(
        name, score, box, angle=0.0, view=0, pose=np.eye(2, 3), outline=outline, centreline=region.axis
    )
