"""What a stream has taught about one object. It never reaches the library."""

import math
from typing import Any

from ..core.collection import Collection
from ..core.looks import look_of
from ..core.recogniser import Learner, Sighting

MAX_VIEWS = 12  # beside the latest
PERIOD = 0.3  # seconds between the sightings that may become views


class Memory:
    def __init__(self, learner: Learner, taught: Any) -> None:
        self.taught = taught
        self._learner = learner
        self._glimpses: Collection[Any] = Collection(MAX_VIEWS)
        self._considered = -math.inf
        self._sighting: Sighting | None = None  # the latest, until it is needed
        self._latest: Any = None  # and then its glimpse
        self._model: Any = None

    @property
    def model(self) -> Any:
        """Of all its views, or None."""
        if self._sighting:
            self._latest, self._sighting = self._learner.glimpse(self.taught, self._sighting), None
        if not self._model and (glimpses := self._glimpses.items + [self._latest] * bool(self._latest)):
            self._model = self._learner.combine(glimpses)
        return self._model

    def note(self, sighting: Sighting) -> None:
        self._sighting, self._model = sighting, None
        # A frame in which something was searched for has had its share of work.
        waited = abs(sighting.seen.seconds - self._considered)
        if waited >= PERIOD * (2 if sighting.seen.searches else 1):
            self._considered, look = sighting.seen.seconds, look_of(sighting.view)
            if self._glimpses.is_new(look):
                self._glimpses.add(look, self._learner.glimpse(self.taught, sighting))

    def drop(self, view: int) -> None:
        """Forget one of the model's views."""
        if view < len(self._glimpses.items):
            self._glimpses.drop(view)
        else:
            self._latest = None
        self._model = None
