"""Taught objects on disk. Only fitting and loading their models imports numba."""

from .library import Library
from .taught_object import TaughtObject

__all__ = ["Library", "TaughtObject"]
