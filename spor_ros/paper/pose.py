"""Section 6.2: the least-squares affine pose of three or more matches, with the outliers removed."""

import numpy as np

from ..core.jit import ONE, f32, inline, kernel
from ..core.linear import solve

MIN_MATCHES = 3
# How far a match may be from the pose and agree with it.
PLACE_TOLERANCE = 0.12  # in object sizes
ANGLE_TOLERANCE = np.pi / 4  # one step between rays
_TOLERATED_TURN = f32(1 - np.cos(ANGLE_TOLERANCE))
SCALE_TOLERANCE = 1.5  # a factor, along any direction
DAMPING = 1e-5  # points in a line still give an answer


@kernel
def fit_affine(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The 2x3 map that takes points nearest to their targets. Both have x and y as their first columns."""
    system = DAMPING * np.eye(3, 5)
    for n in range(len(sources)):
        terms = sources[n, 0], sources[n, 1], ONE, targets[n, 0], targets[n, 1]
        for row in range(3):
            for column in range(5):
                system[row, column] += terms[row] * terms[column]
    solve(system)
    return system[:, 3:].T.copy().astype(f32)


@inline
def _disagreement(pose: np.ndarray, taught: np.ndarray, seen: np.ndarray, n: int, reach: float) -> float:
    """The larger of match `n`'s squared errors in place and in angle, where 1 is just tolerated."""
    x = pose[0, 0] * taught[n, 0] + pose[0, 1] * taught[n, 1] + pose[0, 2] - seen[n, 0]
    y = pose[1, 0] * taught[n, 0] + pose[1, 1] * taught[n, 1] + pose[1, 2] - seen[n, 1]
    dx = pose[0, 0] * taught[n, 2] + pose[0, 1] * taught[n, 3]
    dy = pose[1, 0] * taught[n, 2] + pose[1, 1] * taught[n, 3]
    cosine = (dx * seen[n, 2] + dy * seen[n, 3]) / np.sqrt(dx * dx + dy * dy + f32(1e-9))
    return max((x * x + y * y) / (reach * reach), (ONE - cosine) / _TOLERATED_TURN)


@kernel
def fit_pose(taught: np.ndarray, seen: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """The pose, and the rows that agree with it: none, if fewer than three do.

    `taught` and `seen` have a row for each match: x, y and the region's unit direction. The first is in the
    view's own coordinates, and the second in a frame where the view should be about `size` pixels.
    """
    taught, seen, rows, errors = taught.copy(), seen.copy(), np.arange(len(seen)), np.empty(len(seen), f32)
    for count in range(len(rows), MIN_MATCHES - 1, -1):
        pose = fit_affine(taught[:count], seen[:count])
        for n in range(count):
            errors[n] = _disagreement(pose, taught, seen, n, f32(PLACE_TOLERANCE * size))
        worst, last = errors[:count].argmax(), count - 1
        if errors[worst] <= ONE:
            return pose, rows[:count]
        rows[worst] = rows[last]
        for k in range(4):
            taught[worst, k], seen[worst, k] = taught[last, k], seen[last, k]
    return np.zeros((2, 3), f32), rows[:0]


def has_scale(pose: np.ndarray, size: float) -> bool:
    """Whether the pose shows the view at about `size`, and neither mirrored nor flattened."""
    (a, b), (c, d) = (pose[:, :2] / size).tolist()
    turned, mirrored = np.hypot(a + d, c - b) / 2, np.hypot(a - d, c + b) / 2
    return bool(turned - mirrored >= 1 / SCALE_TOLERANCE and turned + mirrored <= SCALE_TOLERANCE)
