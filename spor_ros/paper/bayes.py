"""Sections 4.1 and 5: PCA to 40, and a Gaussian naive Bayes class for each taught region."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.jit import f32
from ..rigid.search.bayes import class_means

COMPONENTS = 40
PCA_SAMPLES = 20_000  # more would only take longer
MIN_VARIANCE = 0.1  # grey levels squared; rounding to bytes leaves that much


class Classifier(NamedTuple):
    centre: np.ndarray  # (100,) the mean patch
    projection: np.ndarray  # (components, 100) principal axes
    weights: np.ndarray  # (classes, 2 * components) on the components, then on their squares
    biases: np.ndarray  # (classes,)


def fit_classifier(patches: np.ndarray, labels: np.ndarray) -> Classifier:
    """Maximum likelihood, from (samples, 100) patches. The labels count from 0 and miss no number.

    scikit-learn's GaussianNB gives the same, but passes over all samples for each of thousands of classes.
    """
    from sklearn.decomposition import PCA  # only teaching pays for the import

    pca = PCA(COMPONENTS, svd_solver="full").fit(patches[:: 1 + len(patches) // PCA_SAMPLES])
    components, counts = (patches - pca.mean_) @ pca.components_.T, np.bincount(labels)
    means = class_means(components, labels, len(counts))
    variances = class_means((components - means[labels]) ** 2, labels, len(counts)) + MIN_VARIANCE
    weights = np.hstack([means / variances, -0.5 / variances])
    biases = np.log(counts / len(labels)) - (means**2 / variances + np.log(variances)).sum(axis=1) / 2
    return Classifier(*(each.astype(f32) for each in (pca.mean_, pca.components_, weights, biases)))


def likeliest_classes(classifier: Classifier, patches: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each patch's class within each group, as (groups, patches). `groups` has their starts, then the end."""
    components = classifier.projection @ (patches - classifier.centre).T
    odds = np.vstack([components, components**2]).T @ classifier.weights.T + classifier.biases
    return np.array(
        [
            first + odds[:, first:end].argmax(axis=1) if first < end else np.full(len(patches), first)
            for first, end in pairwise(groups)
        ]
    )
