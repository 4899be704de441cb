"""How the hot loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from ..cache import user_cache

#: Kernels spell out their float32 constants: a bare literal would make the whole expression float64.
f32: Any = np.float32
ZERO, HALF, ONE, TWO = f32(0), f32(0.5), f32(1), f32(2)

_OPTIONS = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}

#: For a few lines of arithmetic that kernels share.
inline: Callable[[Callable], Callable] = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


def kernel(function: Callable) -> Callable:
    """Compile on first use, and keep the result on disk.

    numba misses changes to a function that is called from another file, so each version of the code
    has a cache folder of its own.
    """
    settings: Any = numba.config
    others_folder, settings.CACHE_DIR = settings.CACHE_DIR, str(user_cache() / "kernels")
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    finally:
        settings.CACHE_DIR = others_folder
