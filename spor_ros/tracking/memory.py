"""What a stream has taught about one object. It never reaches the library.

Only a proven instance leaves lasting views. Any other leaves one on trial, which bridges a moment out of
sight and can prove nothing. So a false find cannot become a memory that confirms itself.
"""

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
        # By whether it was proven, the latest sighting, which becomes a glimpse only when it is needed.
        self._latest: dict[bool, Any] = {}
        self._model: Any = None

    @property
    def model(self) -> Any:
        """Of all its views, or None."""
        if not self._model and (self._glimpses.items or self._latest):
            for proven, latest in self._latest.items():
                if isinstance(latest, Sighting):
                    self._latest[proven] = self._learner.glimpse(self.taught, latest)
            self._model = self._learner.combine([*self._glimpses.items, *self._latest.values()])
        return self._model

    def is_on_trial(self, view: int | None) -> bool:
        """Whether that view of the model is. It is always the last."""
        return False in self._latest and view == len(self._glimpses.items) + len(self._latest) - 1

    def note(self, sighting: Sighting, proven: bool) -> None:
        self._latest = {True: sighting} if proven else self._latest | {False: sighting}
        self._model = None
        # A frame in which something was searched for has had its share of work.
        waited = abs(sighting.seen.seconds - self._considered)
        if proven and waited >= PERIOD * (2 if sighting.seen.searches else 1):
            self._considered, look = sighting.seen.seconds, look_of(sighting.view)
            if self._glimpses.is_new(look):
                self._glimpses.add(look, self._learner.glimpse(self.taught, sighting))

    def end_trial(self) -> None:
        if self._latest.pop(False, None):
            self._model = None

    def drop(self, view: int) -> None:
        """Forget one of the model's views."""
        if view < len(self._glimpses.items):
            self._glimpses.drop(view)
        else:
            del self._latest[[*self._latest][view - len(self._glimpses.items)]]
        self._model = None
