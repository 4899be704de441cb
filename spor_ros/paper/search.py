"""Looking for objects in a frame: the published stages, in order."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ..core.images import shrunk_to
from .acceptance import presence
from .bayes import likeliest_classes
from .correlation import mutual_best
from .keypoints import coarse_scales
from .model import Model
from .pose import MIN_MATCHES, fit_pose, has_scale
from .regions import Regions, find_regions, values_at
from .segmentation import Colours, cluster_colours, search_areas

PIXELS = 320 * 240  # the paper's frames; larger ones are shrunk to this
REGIONS = 500  # at each scale, at most; it bounds the time on a frame that is all texture


class Features(NamedTuple):
    """The work on a frame that all objects share."""

    scale: np.ndarray  # from the working picture to the frame, in x and y
    colours: Colours
    regions: Regions


class Hypothesis(NamedTuple):
    probability: float
    view: int
    pose: np.ndarray


def extract(bgr: np.ndarray) -> Features:
    small = shrunk_to(bgr, PIXELS)
    regions = find_regions(coarse_scales(small), np.ones(small.shape[:2], np.uint8), REGIONS)
    return Features(np.divide(bgr.shape[1::-1], small.shape[1::-1]), cluster_colours(small), regions)


def search(model: Model, features: Features) -> Iterator[Hypothesis]:
    """The likeliest pose, if there is any, in each area that has the object's base colour."""
    areas = search_areas(features.colours, model.base_colour)
    numbers = values_at(areas, features.regions.places)
    for number in np.flatnonzero(np.bincount(numbers)[1:] >= MIN_MATCHES) + 1:
        if hypotheses := list(_hypotheses(model, features.regions.take(numbers == number))):
            yield max(hypotheses, key=lambda each: each.probability)


def _hypotheses(model: Model, regions: Regions) -> Iterator[Hypothesis]:
    """One for each training image with which three or more regions agree."""
    seen = np.hstack([regions.places, regions.directions])
    classes = likeliest_classes(model.classifier, regions.patches, model.groups)
    for image, (first, end) in enumerate(zip(model.groups, model.groups[1:])):
        if end - first < MIN_MATCHES:
            continue
        # Matching: naive Bayes and correlation, in parallel.
        by_bayes = np.column_stack([classes[image], np.arange(len(seen))])
        by_correlation = mutual_best(model.windows[first:end], regions.windows)
        by_correlation[:, 0] += first
        is_new = classes[image, by_correlation[:, 1]] != by_correlation[:, 0]
        matches = np.vstack([by_bayes, by_correlation[is_new]])
        # Pose: least squares, again and again without the worst match.
        view, size = int(model.views[image]), model.sizes[image]
        pose, kept = fit_pose(model.anchors[matches[:, 0]], seen[matches[:, 1]], size)
        agreeing = min(len(set(side)) for side in matches[kept].T.tolist())  # no region counts twice
        if agreeing >= MIN_MATCHES and has_scale(pose, size):
            # Acceptance: could so many of the regions in this outline agree by accident?
            outline = cv2.transform(model.templates.silhouette[view][None], pose)[0]
            inside = sum(cv2.pointPolygonTest(outline, each, False) >= 0 for each in regions.places.tolist())
            yield Hypothesis(presence(agreeing, inside), view, pose)
