"""Whose turn it is to be searched for."""

import math
from collections.abc import Mapping

from ..core.recogniser import Fitted


class Schedule:
    def __init__(self) -> None:
        self._searched: dict[str, float] = {}  # when each object last was

    def due(self, objects: Mapping[str, Fitted], seconds: float, interval: float) -> set[str]:
        """This frame's share of the objects: those that cannot wait for the next, and the longest waiting."""
        waited = {name: seconds - self._searched.get(name, -math.inf) for name in objects}
        due: set[str] = set()
        for recogniser in {fitted.recogniser for fitted in objects.values()}:
            queue = [name for name in objects if objects[name].recogniser is recogniser]
            queue.sort(key=lambda name: -waited[name])
            period = recogniser.search_period
            count = sum(waited[name] + interval > period or interval >= period for name in queue)
            if recogniser.shares_search:
                due.update(queue if count else ())
            else:
                due.update(queue[: max(count, int(len(queue) * min(interval / period, 1)))])
        self._searched = {name: seconds if name in due else self._searched[name] for name in objects}
        return due
