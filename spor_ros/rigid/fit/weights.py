"""How much each cue counts for one object."""

import numpy as np

from ...core.jit import f32
from ..search.cues import CUES, USUAL_WEIGHTS

WRONG_OVERLAP, RIGHT_OVERLAP = 0.45, 0.6  # with the true box; candidates in between teach nothing
TRUST_IN_USUAL_WEIGHTS = 500.0  # a ridge penalty: one object's synthetic scenes are easy to overfit
BIAS_PULL = 0.01  # the same for the bias, which is all but free
LEAST_SPREAD = 0.02  # of a cue, so that one which never varies is not magnified


def fit_weights(
    cues: np.ndarray, true_overlaps: np.ndarray, trust: float = TRUST_IN_USUAL_WEIGHTS
) -> np.ndarray:
    """Logistic regression on (cues, candidates), held near the usual weights and to their signs."""
    from scipy import optimize, special  # only teaching pays for the import

    clear = (true_overlaps < WRONG_OVERLAP) | (true_overlaps > RIGHT_OVERLAP)
    samples, right = cues.T[clear].astype(float), true_overlaps[clear] > RIGHT_OVERLAP
    mean, spread = samples.mean(axis=0), samples.std(axis=0) + LEAST_SPREAD
    samples = np.column_stack([(samples - mean) / spread, np.ones(len(samples))])
    usual = np.append(USUAL_WEIGHTS * spread, 0)
    pull = np.append(np.full(len(CUES), trust), BIAS_PULL)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, drift = samples @ weights, weights - usual
        loss = (np.logaddexp(0, log_odds) - right * log_odds).sum() + pull @ drift**2 / 2
        return loss, samples.T @ (special.expit(log_odds) - right) + pull * drift

    signs = [(0 if weight > 0 else None, 0 if weight < 0 else None) for weight in usual]
    fitted = optimize.minimize(loss_and_gradient, usual, jac=True, method="L-BFGS-B", bounds=signs).x
    weights = fitted[:-1] / spread
    return np.append(weights, fitted[-1] - weights @ mean).astype(f32)


def usual_cues(cues: np.ndarray, true_overlaps: np.ndarray) -> np.ndarray:
    """(2, cues): the means of the wrong candidates, and of the right ones."""
    groups = np.array([true_overlaps < WRONG_OVERLAP, true_overlaps > RIGHT_OVERLAP], f32)
    return groups @ cues.T / np.maximum(groups.sum(axis=1, keepdims=True), 1)
