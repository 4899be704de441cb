"""Section 6.2: the least-squares affine pose of three or more matches, with the outliers removed."""

import numpy as np

from ..recognition.jit import f32, kernel
from ..recognition.pose import fit_affine

MIN_MATCHES = 3
# How far a match may be from the pose and agree with it.
PLACE_TOLERANCE = 0.12  # in object sizes
ANGLE_TOLERANCE = np.pi / 4  # one step between rays
SCALE_TOLERANCE = 1.5  # a factor, along any direction


@kernel
def fit_pose(taught: np.ndarray, seen: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """The pose, and the rows that agree with it: none, if fewer than three do.

    `taught` and `seen` have a row for each match: x, y and the region's unit direction. The first is in the
    view's own coordinates, and the second in a frame where the view should be about `size` pixels.
    """
    kept = np.arange(len(taught))
    while len(kept) >= MIN_MATCHES:
        pose = fit_affine(taught[kept], seen[kept])
        worst, worst_error = 0, 0.0
        for n, row in enumerate(kept):
            error = _disagreement(pose, taught[row], seen[row], size)
            if error > worst_error:
                worst, worst_error = n, error
        if worst_error <= 1:
            return pose, kept
        kept = kept[kept != kept[worst]]
    return np.zeros((2, 3), f32), kept[:0]


@kernel
def _disagreement(pose: np.ndarray, taught: np.ndarray, seen: np.ndarray, size: float) -> float:
    """The larger of a match's errors in place and in angle, each as a share of its tolerance."""
    x = pose[0, 0] * taught[0] + pose[0, 1] * taught[1] + pose[0, 2] - seen[0]
    y = pose[1, 0] * taught[0] + pose[1, 1] * taught[1] + pose[1, 2] - seen[1]
    dx, dy = pose[0, 0] * taught[2] + pose[0, 1] * taught[3], pose[1, 0] * taught[2] + pose[1, 1] * taught[3]
    turn = np.arctan2(dx * seen[3] - dy * seen[2], dx * seen[2] + dy * seen[3])
    return max(np.hypot(x, y) / (PLACE_TOLERANCE * size), abs(turn) / ANGLE_TOLERANCE)


def has_scale(pose: np.ndarray, size: float) -> bool:
    """Whether the pose shows the view at about `size`, and neither mirrored nor flattened."""
    (a, b), (c, d) = (pose[:, :2] / size).tolist()
    turned, mirrored = np.hypot(a + d, c - b) / 2, np.hypot(a - d, c + b) / 2
    return bool(turned - mirrored >= 1 / SCALE_TOLERANCE and turned + mirrored <= SCALE_TOLERANCE)
