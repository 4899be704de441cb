"""Acceptance: the probability that a candidate is the object, and one answer for each place."""

import math
from typing import NamedTuple

import numpy as np

from ...core.boxes import boxes_of, overlaps
from ...core.jit import f32, kernel
from ..model import Model
from .evidence import CUES, USUAL_WEIGHTS
from .stages import Candidates

WRONG_OVERLAP, RIGHT_OVERLAP = 0.45, 0.6  # with the true box; candidates in between teach nothing
TRUST_IN_USUAL_WEIGHTS = 500.0  # a ridge penalty: one object's synthetic scenes are easy to overfit
# Real rooms hold better lookalikes than synthesised ones, so a score of 0.5 asks for more here.
EVEN_ODDS, TEMPERATURE = 3.9, 1.5
SAME_INSTANCE = 0.3  # overlap of two boxes
# Beside a better instance, a doubtful one is more often a lookalike than a twin. It loses this much for
# each unit of log odds that it lags, unless it is beyond doubt itself.
RIVALRY, BEYOND_DOUBT = 0.7, 6.0
SAME_BOX = 0.48  # overlap above which candidates vote on the box


class Match(NamedTuple):
    """An instance of an object, in the pixels of the pyramid's level 0."""

    name: str
    model: Model
    log_odds: float
    view: int
    pose: np.ndarray
    box: np.ndarray  # left, top, right, bottom
    odds: float  # of the naive Bayes match that it came from

    @property
    def centre(self) -> np.ndarray:
        return self.pose[:, 2]


def accept(name: str, model: Model, candidates: Candidates, min_log_odds: float) -> list[Match]:
    """The distinct instances among the candidates, best first."""
    views, poses, odds, cues = candidates
    log_odds = model.weights[:-1] @ cues + model.weights[-1]
    log_odds -= RIVALRY * np.maximum(min(log_odds.max(initial=-99), BEYOND_DOUBT) - log_odds, 0)
    best, boxes = _merge(log_odds, boxes_of(model.templates.silhouette, views, poses), min_log_odds)
    return [
        Match(name, model, float(log_odds[n]), int(views[n]), poses[n], box, float(odds[n]))
        for n, box in zip(best, boxes)
    ]


def to_score(log_odds: float) -> float:
    return 1 / (1 + math.exp(min((EVEN_ODDS - log_odds) / TEMPERATURE, 30)))


def to_log_odds(score: float) -> float:
    return EVEN_ODDS + TEMPERATURE * math.log((score + 1e-300) / (1 - score + 1e-300))


@kernel
def _merge(log_odds: np.ndarray, boxes: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """Indices of the best candidate at each place, and boxes averaged over those that agree with it."""
    shared, open_odds = overlaps(boxes, boxes), log_odds.copy()
    best, voted, count = np.empty(len(boxes), np.int64), np.zeros(boxes.shape, f32), 0
    while count < len(boxes) and open_odds.max() > floor:
        n, votes = open_odds.argmax(), 0.0
        for m in range(len(boxes)):
            if m == n or shared[n, m] > SAME_BOX:
                vote = np.exp(min(log_odds[m] - log_odds[n], 0) / 2)
                votes += vote
                for side in range(4):
                    voted[count, side] += (boxes[m, side] - voted[count, side]) * vote / (votes + 1e-30)
            if m == n or shared[n, m] > SAME_INSTANCE:
                open_odds[m] = -1e9
        best[count] = n
        count += 1
    return best[:count], voted[:count]


def fit_weights(
    cues: np.ndarray, true_overlaps: np.ndarray, trust: float = TRUST_IN_USUAL_WEIGHTS
) -> np.ndarray:
    """Logistic regression on (cues, candidates), held near the usual weights and to their signs."""
    from scipy import optimize, special  # only teaching pays for the import

    clear = (true_overlaps < WRONG_OVERLAP) | (true_overlaps > RIGHT_OVERLAP)
    samples, right = cues.T[clear].astype(float), true_overlaps[clear] > RIGHT_OVERLAP
    mean, spread = samples.mean(axis=0), samples.std(axis=0) + 0.02
    samples = np.column_stack([(samples - mean) / spread, np.ones(len(samples))])
    usual = np.append(USUAL_WEIGHTS * spread, 0)
    pull = np.append(np.full(len(CUES), trust), 0.01)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, drift = samples @ weights, weights - usual
        loss = (np.logaddexp(0, log_odds) - right * log_odds).sum() + pull @ drift**2 / 2
        return loss, samples.T @ (special.expit(log_odds) - right) + pull * drift

    signs = [(0 if weight > 0 else None, 0 if weight < 0 else None) for weight in usual]
    fitted = optimize.minimize(loss_and_gradient, usual, jac=True, method="L-BFGS-B", bounds=signs).x
    weights = fitted[:-1] / spread
    return np.append(weights, fitted[-1] - weights @ mean).astype(f32)
