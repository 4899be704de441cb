"""Process-wide settings, made by the command and the nodes but never by the API."""

import atexit
import gc
import os

import cv2
import numpy as np
from threadpoolctl import threadpool_limits


def use_threads(count: int) -> None:
    """Set the process up for work on frames."""
    limit_threads(count)
    keep_freed_memory()


def limit_threads(count: int) -> None:
    """Hold OpenCV and BLAS to `count` threads. Our numba kernels never start any."""
    cv2.setNumThreads(count)
    threadpool_limits(count)
    os.environ["OPENBLAS_NUM_THREADS"] = str(count)  # for SciPy's copy, which loads later


def keep_freed_memory() -> None:
    """Make glibc reuse frame-sized blocks. Faulting them in afresh can take longer than detection.

    It keeps blocks up to the size of the largest that it has had back, to a limit of 32 MB.
    """
    np.empty(31 << 20, np.uint8)


def collect_garbage_seldom() -> None:
    """For a short run. Python would spend a sixth of it searching numba's and SciPy's objects for cycles."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
