"""How the hot loops are compiled."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numba.core import event

from ..cache import user_cache

#: Kernels spell out their float32 constants: a bare literal would make the whole expression float64.
f32: Any = np.float32
u32: Any = np.uint32  # an unsigned index spares numba its test for negative ones
ZERO, HALF, ONE, TWO = f32(0), f32(0.5), f32(1), f32(2)

_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
_SETTINGS: Any = numba.config
# numba's cache misses changes to a function that is called from another file, and whether bounds are
# checked. So each version of the code has folders of its own.
_FOLDER = user_cache() / ("checked_kernels" if _SETTINGS.BOUNDSCHECK else "kernels")

#: For a few lines of arithmetic that kernels share.
inline: Callable[[Callable], Callable] = numba.njit(**_OPTIONS | _INLINED)


def kernel(function: Callable) -> Callable:
    """Compile on first use, and keep the result on disk where the user's cache can be written."""
    others_folder, _SETTINGS.CACHE_DIR = _SETTINGS.CACHE_DIR, str(_FOLDER)
    try:
        return numba.njit(cache=_can_keep_kernels(), nogil=True, **_OPTIONS)(function)
    finally:
        _SETTINGS.CACHE_DIR = others_folder


def _can_keep_kernels() -> bool:
    """Told to cache where it cannot, numba raises, or falls back on a folder in which kernels go stale."""
    with suppress(OSError):
        _FOLDER.mkdir(parents=True, exist_ok=True)
    return os.access(_FOLDER, os.W_OK)


class _Announcer(event.Listener):
    """Explains the wait, the first time that one of our kernels is not in the cache."""

    announced = False

    def on_start(self, started: event.Event) -> None:
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("spor_ros"):
            self.announced = True
            always = f"at every start, as {user_cache().parent} is read-only (XDG_CACHE_HOME moves it)"
            logging.getLogger(__name__).warning(
                "Compiling for this machine. It takes about a minute, %s.",
                "once" if _can_keep_kernels() else always,
            )

    def on_end(self, ended: event.Event) -> None:
        """numba asks for both methods."""


event.register("numba:compile", _Announcer())
