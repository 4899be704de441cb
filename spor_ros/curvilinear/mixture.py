"""The paper's model of one object: a Gaussian mixture over descriptors."""

import warnings
from typing import NamedTuple

import numpy as np

from .descriptor import HUE, TOLERANCES

COMPONENTS = 3
EVERY = slice(None)
STARTS = 3  # of k-means
MARGIN = 6.0  # log density below the samples' median at which a region is as likely something else
TEMPERATURE = 2.0
UNITS = np.array([*TOLERANCES.values()])
ALIKE, UNLIKE = 1.5, 4.0  # distances from a lookalike, in those units
MAX_DOUBT = 6.0  # log odds
PLAIN = 2.2  # log odds, a score of 0.9, from which a region is never doubted


class Mixture(NamedTuple):
    hue: np.ndarray  # the class's mean, from which its hues are measured, so that none wraps round
    weights: np.ndarray  # (components,)
    means: np.ndarray  # (components, numbers)
    variances: np.ndarray
    threshold: np.ndarray  # the log density below which a region is rejected

    def log_density(self, descriptors: np.ndarray, numbers: slice | list[int] = EVERY) -> np.ndarray:
        """For each row of (regions, numbers), or for only some of its numbers."""
        misses = _turned(descriptors, self.hue)[:, None] - self.means
        exponents = (misses**2 / self.variances + np.log(2 * np.pi * self.variances))[..., numbers].sum(
            axis=2
        ) / 2
        return np.logaddexp.reduce(np.log(self.weights) - exponents, axis=1)

    def log_odds(self, descriptors: np.ndarray) -> np.ndarray:
        """Under about the light that was taught."""
        return (self.log_density(descriptors) - self.threshold) / TEMPERATURE

    def doubt(self, descriptor: np.ndarray, lookalikes: np.ndarray) -> float:
        """The log odds that a region loses for being like one of those, in the background."""
        if self.log_odds(descriptor[None])[0] >= PLAIN:
            return 0.0
        misses = (_turned(descriptor[None], self.hue) - _turned(lookalikes, self.hue)) / UNITS
        likeness = (UNLIKE - np.linalg.norm(misses, axis=1).min(initial=UNLIKE)) / (UNLIKE - ALIKE)
        return MAX_DOUBT * min(likeness, 1)


def fit_mixture(descriptors: np.ndarray) -> Mixture:
    """The model of (samples, numbers), which may be just the first numbers of each descriptor."""
    from sklearn.exceptions import ConvergenceWarning  # only teaching pays for the import
    from sklearn.mixture import GaussianMixture

    hue = np.array(np.angle(np.exp(1j * descriptors[:, HUE]).sum()))
    units = UNITS[: descriptors.shape[1]]
    # In units of the tolerances, which are then the least spread of a component.
    mixture = GaussianMixture(COMPONENTS, covariance_type="diag", reg_covar=1, n_init=STARTS, random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # samples that are all alike still give a model
        mixture.fit(_turned(descriptors, hue) / units)
    model = Mixture(
        hue, mixture.weights_, mixture.means_ * units, mixture.covariances_ * units**2, np.array(0)
    )
    return model._replace(threshold=np.array(np.median(model.log_density(descriptors)) - MARGIN))


def _turned(descriptors: np.ndarray, hue: np.ndarray) -> np.ndarray:
    turned = descriptors.copy()
    turned[:, HUE] = (descriptors[:, HUE] - hue + np.pi) % (2 * np.pi) - np.pi
    return turned
