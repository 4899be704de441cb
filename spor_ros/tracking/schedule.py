"""Whose turn it is to be searched for. Absent objects share one budget, however many they are."""

import math
from collections.abc import Collection, Mapping

from ..core.recogniser import Fitted

SEARCHES_PER_SECOND = 100  # of single objects; with more than 15, each waits longer than its period
SETTLED_PATIENCE = 3.0  # periods that an object waits while all its instances are held
RECALLS_PER_SECOND = 20  # searches by learnt views, which cost three times as much
RECALL_TIME = 0.01  # seconds that one of them may take, if frames do not wait


class Schedule:
    def __init__(self) -> None:
        self._searched: dict[str, float] = {}  # when each object last was
        self._recalled: dict[str, float] = {}
        self._recalls = 0.0  # that the budget has in hand

    def due(
        self, objects: Mapping[str, Fitted], settled: Collection[str], seconds: float, interval: float
    ) -> set[str]:
        """This frame's share of the objects: those that cannot wait for the next, and the longest waiting."""
        due: set[str] = set()
        for recogniser in {fitted.recogniser for fitted in objects.values()}:
            names, period = (
                [n for n in objects if objects[n].recogniser is recogniser],
                recogniser.search_period,
            )
            if interval >= period:  # nothing is known of what happened in between
                due.update(names)
                continue
            patience = {name: period * (SETTLED_PATIENCE if name in settled else 1) for name in names}
            deadlines = {name: self._searched.get(name, -math.inf) + patience[name] for name in names}
            count = sum(deadline < seconds + interval for deadline in deadlines.values())
            if recogniser.shares_search:
                due.update(names if count else ())
            else:
                # An even share in each frame: objects that came due together would stay together.
                share = sum(interval / each for each in patience.values())
                count = min(
                    max(count, int(share)), math.ceil(share), max(int(SEARCHES_PER_SECOND * interval), 1)
                )
                due.update(sorted(names, key=deadlines.__getitem__)[:count])
        self._searched = {n: seconds if n in due else self._searched.get(n, -math.inf) for n in objects}
        return due

    def recalls(
        self, wanted: Collection[str], urgent: Collection[str], seconds: float, interval: float
    ) -> set[str]:
        """Which of the `wanted` objects are sought by their learnt views too. The `urgent` go first."""
        earned = RECALLS_PER_SECOND * min(interval, 1)
        self._recalls = min(self._recalls + earned, max(earned, 1))
        queue = sorted(wanted, key=lambda name: (name not in urgent, self._recalled.get(name, -math.inf)))
        chosen = queue[: max(int(self._recalls + 1e-6), 0)]
        self._recalls -= len(chosen)
        self._recalled.update(dict.fromkeys(chosen, seconds))
        return set(chosen)

    def charge(self, seconds: float) -> None:
        """For a recall that took so long. A slow machine makes fewer, and keeps time for its frames."""
        self._recalls -= min(max(seconds / RECALL_TIME - 1, 0), RECALLS_PER_SECOND)
