"""Section 4.2: matches by correlation, which hold in both directions."""

import numpy as np


def mutual_best(taught: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """(matches, 2) rows of the taught and seen windows that correlate more with each other than with any."""
    correlations = taught @ seen.T
    best_seen, best_taught = correlations.argmax(axis=1), correlations.argmax(axis=0)
    (mutual,) = np.nonzero(best_taught[best_seen] == np.arange(len(taught)))
    return np.column_stack([mutual, best_seen[mutual]])
