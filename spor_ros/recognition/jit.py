"""How the hot loops are compiled."""

import logging
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import event

from ..cache import user_cache

#: Kernels spell out their float32 constants: a bare literal would make the whole expression float64.
f32: Any = np.float32
ZERO, HALF, ONE, TWO = f32(0), f32(0.5), f32(1), f32(2)

_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}

#: For a few lines of arithmetic that kernels share.
inline: Callable[[Callable], Callable] = numba.njit(**_OPTIONS | _INLINED)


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


class _Announcer(event.Listener):
    """Explains the wait, the first time that one of our kernels is not in the cache."""

    announced = False

    def on_start(self, started: event.Event) -> None:
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("spor_ros"):
            self.announced = True
            logging.getLogger(__name__).warning("Compiling for this machine. It takes about 20 s, once.")

    def on_end(self, ended: event.Event) -> None:
        """numba asks for both methods."""


event.register("numba:compile", _Announcer())
