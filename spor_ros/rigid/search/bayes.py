"""Matching by PCA and naive Bayes: which part of which view is a region, and so where is the object?"""

from typing import NamedTuple

import numpy as np

from ...core.jit import ONE, f32, kernel
from ..colour import likeness, minus, unpack
from ..points import NX, NY, ZOOM, X, Y, along_normal, fetch, fetch_likelihood, probe
from ..pyramid import Pyramid, alignment
from .ranking import strongest

REGION_SIZE = 16.0  # root of the object's area, in the pixels of the level where its regions are matched
SIDE = 8  # samples along each side of a patch
SPACING = 1.8  # so that a patch spans most of the object
INWARD = 3.5  # more of a patch lies on the object than on whatever is behind it
_STEPS = (np.arange(SIDE) - (SIDE - 1) / 2) * SPACING
PATCH = np.array([(along + INWARD, across) for along in _STEPS for across in _STEPS], f32)
JUST_INSIDE = along_normal(2)
CHANNELS = LIKELIHOOD, LIGHTNESS, SAMENESS, STRAIGHT_EDGE, SLANTED_EDGE = tuple(range(5))
HALF_STEP = f32(25)  # a step in lightness that counts half

COMPONENTS = 28
COVARIANCE_SAMPLES = 6000
MIN_GROUPS, CLASSES_PER_GROUP = 4, 8  # with one or two views, parts of a view compete in place of views
FAIRNESS = f32(0.5)  # how far a region's odds are measured from its own best, so that no region takes all
ONE_PATCH_TRUST = 0.8  # a class that is known from one patch lies nearer to clutter than that patch does
ONE_PATCH_GROUP = 18
MIN_LOG_ODDS = -8.0


class Classifier(NamedTuple):
    """Gaussian classes with one shared variance. A class is a place on a view's outline."""

    projection: np.ndarray  # (components, features): whitened principal axes
    clutter: np.ndarray  # (components,): the mean of all other regions, from which classes are measured
    means: np.ndarray  # (classes, components)
    biases: np.ndarray  # (classes,): makes a product with a mean the log odds against clutter
    views: np.ndarray  # (classes,)
    placements: np.ndarray  # (classes, 2, 3): the view's pose, with the region at the origin facing along x
    groups: np.ndarray  # each group's first class, then their total; a region has one match in a group


@kernel
def describe(pyramid: Pyramid, likelihood: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """A patch round each region, turned to its normal: (features, regions)."""
    pixels = probe(regions, PATCH)
    colours, edges = fetch(pyramid.colours, pixels), fetch(pyramid.edges, pixels)
    likely = fetch_likelihood(pyramid.bins, likelihood, pixels)
    inside = fetch(pyramid.colours, probe(regions, JUST_INSIDE))
    count = regions.shape[1]
    patches = np.empty((len(CHANNELS), len(PATCH), count), f32)
    for k in range(len(PATCH)):
        for i in range(count):
            step = minus(unpack(colours[k, i]), unpack(inside[0, i]))
            patches[LIKELIHOOD, k, i] = likely[k, i]
            patches[LIGHTNESS, k, i] = step[0] / (abs(step[0]) + HALF_STEP)
            patches[SAMENESS, k, i] = likeness(step, ONE)
        for i in range(count):
            nx, ny = regions[NX, i], regions[NY, i]
            patches[STRAIGHT_EDGE, k, i] = alignment(edges[k, i], nx, ny)
            patches[SLANTED_EDGE, k, i] = alignment(edges[k, i], nx - ny, nx + ny) * f32(0.5)
    return patches.reshape(len(CHANNELS) * len(PATCH), count)


def propose(
    classifier: Classifier, regions: np.ndarray, patches: np.ndarray, budget: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The view, pose and log odds of the best matches between regions and classes."""
    products = classifier.means @ (classifier.projection @ patches)
    odds, winners = _best_in_groups(products, classifier.biases, classifier.groups)
    return _best_poses(odds, winners, classifier.views, classifier.placements, regions, budget)


@kernel
def _best_in_groups(
    products: np.ndarray, biases: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The best log odds and the class that has them, each as (groups, regions)."""
    odds = np.full((len(groups) - 1, products.shape[1]), -1e9, f32)
    winners = np.zeros(odds.shape, np.int32)
    for group in range(len(odds)):
        for label in range(np.uint64(groups[group]), np.uint64(groups[group + 1])):
            bias = biases[label]
            for i in range(products.shape[1]):
                value, best, winner = products[label, i] + bias, odds[group, i], winners[group, i]
                winners[group, i] = max(winner, np.int32(label * (value > best)))  # no branch, as labels rise
                odds[group, i] = max(value, best)
    return odds, winners


@kernel
def _best_poses(
    odds: np.ndarray,
    winners: np.ndarray,
    views: np.ndarray,
    placements: np.ndarray,
    regions: np.ndarray,
    budget: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The views, poses and log odds of the best `budget` among the (groups, regions) matches."""
    groups, count = odds.shape
    best, ranks = odds[0].copy(), np.empty(groups * count, f32)
    for group in range(groups):
        for i in range(count):
            best[i] = max(best[i], odds[group, i])
    for group in range(groups):
        for i in range(count):
            ranks[np.uint64(group * count + i)] = odds[group, i] - FAIRNESS * best[i]

    chosen = strongest(ranks, budget, MIN_LOG_ODDS)
    matched, poses = np.empty(len(chosen), np.int64), np.empty((len(chosen), 2, 3), f32)
    matched_odds = np.empty(len(chosen), f32)
    for n in range(len(chosen)):
        row, at = divmod(np.uint32(chosen[n]), np.uint32(count))
        label, zoom = winners[row, at], regions[ZOOM, at]
        nx, ny = regions[NX, at] * zoom, regions[NY, at] * zoom
        for k in range(3):
            poses[n, 0, k] = nx * placements[label, 0, k] - ny * placements[label, 1, k]
            poses[n, 1, k] = ny * placements[label, 0, k] + nx * placements[label, 1, k]
        poses[n, 0, 2] += regions[X, at] * zoom
        poses[n, 1, 2] += regions[Y, at] * zoom
        matched[n], matched_odds[n] = views[label], odds[row, at]
    return matched, poses, matched_odds


def fit_classifier(
    anchors: np.ndarray, patches: np.ndarray, labels: np.ndarray, clutter: np.ndarray, mirrored: bool
) -> Classifier:
    """Fit a class to each of the (views, 4, count) outline points in `anchors`.

    `patches` (samples, features) show the anchors that `labels` number; `clutter` shows other regions.
    With `mirrored`, each view also stands for its mirror image, which is often how the far side looks.
    """
    from scipy import linalg  # only teaching pays for the import

    views = np.repeat(np.arange(len(anchors)), anchors.shape[2])
    placements = _placements(anchors)

    means = class_means(patches, labels, len(views))
    step = max(1, len(labels) // COVARIANCE_SAMPLES)
    centre = clutter.mean(axis=0)
    noise = _covariance(patches[::step] - means[labels[::step]]) + _covariance(clutter - centre)
    noise = (noise + _mirror(_mirror(noise).T)) / 4
    noise += np.trace(noise) / len(noise) * np.eye(len(noise), dtype=f32)  # real scenes vary in more ways

    groups = views
    if mirrored:
        means = np.vstack([means, _mirror(means)])
        placements = np.vstack([placements, placements * [[1], [-1]]])
        views, groups = np.tile(views, 2), np.concatenate([views, views + len(anchors)])
    if groups[-1] < MIN_GROUPS:
        groups = np.arange(len(views)) // CLASSES_PER_GROUP

    means -= centre
    _, axes = linalg.eigh(means.T @ means, noise, subset_by_index=(len(noise) - COMPONENTS, len(noise) - 1))
    return _classifier(axes.T, centre @ axes, means @ axes, views, placements, groups)


def classifier_like(fitted: Classifier, anchors: np.ndarray, patches: np.ndarray) -> Classifier:
    """For one view's (4, count) anchors, from one patch of each. It borrows the axes of a `fitted` one."""
    means, views = (fitted.projection @ patches).T - fitted.clutter, np.zeros(anchors.shape[1], int)
    groups = np.arange(len(views)) // ONE_PATCH_GROUP
    return _classifier(
        fitted.projection, fitted.clutter, ONE_PATCH_TRUST * means, views, _placements(anchors[None]), groups
    )


def join_classifiers(parts: list[Classifier]) -> Classifier:
    """Those of single views, which share their axes."""
    views = np.repeat(np.arange(len(parts)), [len(part.views) for part in parts])
    sizes = np.concatenate([np.diff(part.groups) for part in parts])
    return parts[0]._replace(
        means=np.vstack([part.means for part in parts]),
        biases=np.concatenate([part.biases for part in parts]),
        views=views,
        placements=np.vstack([part.placements for part in parts]),
        groups=np.append(0, sizes.cumsum()),
    )


def _classifier(
    projection: np.ndarray,
    clutter: np.ndarray,
    means: np.ndarray,
    views: np.ndarray,
    placements: np.ndarray,
    groups: np.ndarray,
) -> Classifier:
    """`groups` has a number for each class."""
    return Classifier(
        projection=np.ascontiguousarray(projection, f32),
        clutter=clutter.astype(f32),
        means=np.ascontiguousarray(means, f32),
        biases=(-means @ clutter - (means**2).sum(axis=1) / 2).astype(f32),
        views=views,
        placements=np.ascontiguousarray(placements * REGION_SIZE, f32),
        groups=np.flatnonzero(np.diff(groups, prepend=-1, append=-1)),
    )


def _placements(anchors: np.ndarray) -> np.ndarray:
    x, y, nx, ny = anchors.transpose(1, 0, 2).reshape(4, -1)
    return np.stack([nx, ny, -nx * x - ny * y, -ny, nx, ny * x - nx * y], axis=1).reshape(-1, 2, 3)


def class_means(samples: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """The mean of the (samples, features) that have each label."""
    from scipy import sparse

    shares = (1 / np.bincount(labels)[labels]).astype(f32)
    return sparse.csr_matrix((shares, (labels, np.arange(len(labels)))), (classes, len(labels))) @ samples


def _covariance(deviations: np.ndarray) -> np.ndarray:
    return deviations.T @ deviations / f32(len(deviations))


def _mirror(patches: np.ndarray) -> np.ndarray:
    """(samples, features) as they would be if the picture were mirrored about each region's normal."""
    mirrored = patches.reshape(-1, len(CHANNELS), SIDE, SIDE)[..., ::-1].copy()
    mirrored[:, SLANTED_EDGE] *= -ONE
    return mirrored.reshape(patches.shape)
