"""Small linear systems inside kernels, where LAPACK would cost more than the work."""

import numpy as np

from .jit import ONE, ZERO, kernel


@kernel
def solve(system: np.ndarray) -> None:
    """Solve a positive definite (n, n + answers) system in place, leaving the answers in its last columns."""
    size, columns = system.shape
    for i in range(size):
        scale = ONE / system[i, i]
        for k in range(i, columns):
            system[i, k] *= scale
        for j in range(size):
            factor = system[j, i] if j != i else ZERO
            for k in range(i, columns):
                system[j, k] -= factor * system[i, k]
