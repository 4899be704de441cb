"""Taught objects on disk."""

from .library import Library
from .loaded import LoadedLibrary
from .taught_object import TaughtObject

__all__ = ["Library", "LoadedLibrary", "TaughtObject"]
