"""Show a robot a plain object, and it finds it in every frame. This package imports no ROS."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, failed_import

if TYPE_CHECKING:
    from .core.camera import Depth, Pinhole
    from .core.detection import Detection, Location
    from .detector import Detector
    from .library import Library
    from .tracker import Tracker

__all__ = ["Depth", "Detection", "Detector", "InputError", "Library", "Location", "Pinhole", "Tracker"]

# Imported on first use: launch files and `spor --help` should not wait for numba.
_MODULES = {
    "Depth": "core.camera",
    "Detection": "core.detection",
    "Detector": "detector",
    "Library": "library",
    "Location": "core.detection",
    "Pinhole": "core.camera",
    "Tracker": "tracker",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)
    except Exception as error:  # Python would take an AttributeError to mean that we have no such name
        raise ImportError(failed_import(error) or f"{name} cannot be imported: {error}") from error
