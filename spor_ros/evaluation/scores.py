"""One object's precision and recall over all the pictures, and the threshold that balances them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .matching import OVERLAPS, RIGHT, WRONG, Guess, Target

RECALLS = np.linspace(0, 1, 101)  # where COCO reads the curve


class Tally(NamedTuple):
    """What a threshold gives."""

    right: int
    wrong: int
    labels: int

    @property
    def precision(self) -> float | None:
        return self.right / (self.right + self.wrong) if self.right + self.wrong else None

    @property
    def recall(self) -> float | None:
        return self.right / self.labels if self.labels else None

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.right + self.wrong + self.labels, 1)


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies)))


class Scores:
    """`threshold` is the one in use. An object without labels has no AP and no suggestion.

    The suggested threshold has the best F1, or the best recall of those that reach `min_precision`.
    """

    def __init__(
        self,
        name: str,
        threshold: float,
        guesses: list[Guess],
        targets: list[Target],
        min_precision: float | None = None,
    ) -> None:
        self.name, self.threshold, self.targets = name, threshold, targets
        self.guesses = sorted(guesses, key=lambda guess: -guess.score)
        self._negated_scores = -np.array([guess.score for guess in self.guesses])  # rising, for bisection
        outcomes = np.frombuffer(b"".join(guess.outcomes for guess in self.guesses), np.uint8)
        outcomes = outcomes.reshape(-1, len(OVERLAPS)).T
        # For each overlap, the counts among the best 0, 1, 2... guesses.
        self._right, self._wrong = (
            np.pad(outcomes == kind, ((0, 0), (1, 0))).cumsum(axis=1) for kind in (RIGHT, WRONG)
        )
        #: The best precision at each of RECALLS or beyond, for each of OVERLAPS.
        self.curves = np.array([*map(self._curve, self._right, self._wrong)])
        self.ap = float(self.curves.mean()) if targets else None
        self.ap50 = float(self.curves[0].mean()) if targets else None
        self.suggested = self._suggest(min_precision)

    def at(self, threshold: float) -> Tally:
        count = np.searchsorted(self._negated_scores, -threshold, side="right")
        return Tally(int(self._right[0, count]), int(self._wrong[0, count]), len(self.targets))

    def misses(self) -> list[Target]:
        """Worst first: the lowest score, and then the largest."""
        missed = [target for target in self.targets if target.score < self.threshold]
        return sorted(missed, key=lambda target: (target.score, -target.box[2] * target.box[3]))

    def false_alarms(self) -> list[Guess]:
        """Worst first: the highest score."""
        return [each for each in self.guesses if each.score >= self.threshold and each.outcomes[0] == WRONG]

    def _curve(self, right: np.ndarray, wrong: np.ndarray) -> np.ndarray:
        precision = np.append(right / np.maximum(right + wrong, 1), 0)
        envelope = np.maximum.accumulate(precision[::-1])[::-1]
        return envelope[np.searchsorted(right / max(len(self.targets), 1), RECALLS)]

    def _suggest(self, min_precision: float | None) -> float | None:
        """The threshold in use if none is better, else a short number well inside the best range."""

        def merit(threshold: float) -> tuple[float, int]:
            tally = self.at(threshold)
            if min_precision is None:
                return tally.f1, -tally.wrong
            return tally.right * ((tally.precision or 0) >= min_precision), -tally.wrong

        highest = max((each.score for each in self.targets if each.score >= 0), key=merit, default=np.inf)
        if not merit(highest)[0]:
            return None
        if merit(self.threshold) >= merit(highest):
            return self.threshold
        wrong = (guess.score for guess in self.guesses if guess.outcomes[0] == WRONG)
        lowest = next((score for score in wrong if score < highest), 0)
        short_forms = (round((lowest + highest) / 2, digits) for digits in range(2, 17))
        return next((each for each in short_forms if lowest < each <= highest), highest)
