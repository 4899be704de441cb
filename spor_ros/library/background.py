"""Pictures of the robot's surroundings without the objects."""

from pathlib import Path

from .files import signature

FOLDER = "_background"  # no object's name gives this folder


class Background:
    def __init__(self, library: Path) -> None:
        self.folder = library / FOLDER

    def signature(self) -> frozenset:
        return signature(self.folder)
