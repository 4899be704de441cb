"""Keeping only the views that add something: those that no turn or zoom of another one gives."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from .looks import differences

# The share of the object that must differ: for another view, about 12 degrees on, and for another side.
NEW_VIEW, NEW_SIDE = 0.02, 0.05

Item = TypeVar("Item")


class Collection(Generic[Item]):
    """An item for each look. When it is full, the one most like another makes way, so the rest spread out.

    The `known` looks have no items, and always stay.
    """

    def __init__(self, room: int, known: Sequence[np.ndarray] = ()) -> None:
        self.items: list[Item] = []
        self._room, self._known = room, len(known)
        self._looks: list[np.ndarray] = []
        self._gaps = np.empty((0, 0))  # between each two looks
        for look in known:
            self._note(look)

    @property
    def sides(self) -> int:
        """How many of the looks differ much from each other."""
        sides: list[int] = []
        for n, gaps in enumerate(self._gaps):
            if (gaps[sides] > NEW_SIDE).all():
                sides.append(n)
        return len(sides)

    def is_new(self, look: np.ndarray) -> bool:
        bar = self._gaps[self._known :].min(initial=np.inf) if len(self.items) >= self._room else 0
        return bool(differences(look, self._looks).min(initial=np.inf) > max(bar, NEW_VIEW))

    def add(self, look: np.ndarray, item: Item) -> None:
        self.items.append(item)
        self._note(look)
        if len(self.items) > self._room:
            self.drop(int(self._gaps[self._known :].min(axis=1).argmin()))

    def drop(self, index: int) -> None:
        del self.items[index], self._looks[self._known + index]
        for axis in 0, 1:
            self._gaps = np.delete(self._gaps, self._known + index, axis)

    def _note(self, look: np.ndarray) -> None:
        self._gaps = np.pad(self._gaps, (0, 1), constant_values=np.inf)
        self._gaps[-1, :-1] = self._gaps[:-1, -1] = differences(look, self._looks).min(axis=1)
        self._looks.append(look)
