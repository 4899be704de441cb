"""Sightings in one fixed frame, fused into the things that they are of."""

import itertools
import math
from collections import Counter, deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..core.detection import Location
from .places import Place

CONFIRMATIONS = 3  # sightings before a thing is remembered, or is believed to have moved
PROBATION = 5.0  # seconds within which the next of those must come
FUSED = 30  # the latest sightings that give its box
MIN_REACH = 0.05  # metres from its place within which a sighting is of it, besides half its size
DEVIATIONS = 2.5  # and so many of the sighting's own
INSPECTION_PERIOD = 0.2  # seconds between looks at the place of a thing that is not in sight
EMPTY_FOR = 1.0  # seconds for which that place must stay empty
ODOMETRY_TRUSTED = 30.0  # seconds over which odometry drifts less than localisation jumps
MAX_PER_NAME, MAX_THINGS = 20, 200


class Sight(NamedTuple):
    name: str
    score: float
    location: Location
    track_id: int | None = None
    whole: bool = True  #: false if the frame's border cuts it, which spoils its box


class Known(NamedTuple):
    """A remembered thing. Its id is the location's `instance`."""

    name: str
    score: float
    location: Location
    seen: float  #: seconds


@dataclass(eq=False)
class _Thing:
    latest: Sight
    box: Location
    seen: float
    by_odometry: np.ndarray  # its centre if odometry has not drifted since
    id: int | None = None  # once it is confirmed
    count: int = 0
    boxes: deque[Location] = field(default_factory=lambda: deque(maxlen=FUSED))
    strays: list[Location] = field(default_factory=list)  # the latest sightings, while they are elsewhere
    inspected: float = -math.inf
    empty_since: float = math.inf
    gone: bool = False  # it is forgotten, but for its id, in case it turns up elsewhere

    def distance(self, location: Location) -> float:
        """In reaches, so it is the same place up to 1."""
        deviation = math.sqrt(max(location.covariance.trace(), self.box.covariance.trace()))
        reach = MIN_REACH + self.box.extent[:2].min() / 2 + DEVIATIONS * deviation
        return min(math.dist(location.centre, each) for each in (self.box.centre, self.by_odometry)) / reach

    def see(self, sight: Sight, seconds: float) -> None:
        location = sight.location
        self.strays = [*self.strays, location] if self.distance(location) > 1 else []
        by_map, by_odometry = (math.dist(location.centre, at) for at in (self.box.centre, self.by_odometry))
        if len(self.strays) >= CONFIRMATIONS or by_odometry < by_map - MIN_REACH:
            self.boxes.clear()
            self.strays = []
        if sight.whole and not self.strays:
            self.boxes.append(location)
        self.box = _most_typical(self.boxes) if self.boxes else self.box if self.strays else location
        self.latest, self.seen, self.by_odometry = sight, seconds, self.box.centre
        self.count, self.empty_since, self.gone = self.count + 1, math.inf, False

    def miss(self, place: Place, seconds: float) -> None:
        self.empty_since = min(self.empty_since, seconds) if place is Place.EMPTY else math.inf
        self.inspected, self.gone = seconds, seconds - self.empty_since >= EMPTY_FOR


class Memory:
    def __init__(self) -> None:
        self._things: list[_Thing] = []
        self._ids = itertools.count(1)
        self._previous = -math.inf  # the last frame's time

    def known(self) -> list[Known]:
        """The last seen first, and of those the longest known."""
        things = sorted((each for each in self._things if each.id and not each.gone), key=_recency)
        return [Known(t.latest.name, t.latest.score, replace(t.box, instance=t.id), t.seen) for t in things]

    def forget(self, but: Collection[str] = ()) -> None:
        self._things = [thing for thing in self._things if thing.latest.name in but]

    def update(
        self, sights: Sequence[Sight], seconds: float, inspect: Callable[[Location], Place]
    ) -> list[int | None]:
        """Take in one frame. Returns each sight's instance, if it is remembered."""
        owners = self._pair(sights)
        for number, sight in enumerate(sights):
            owners[number] = owners.get(number) or self._add(sight, seconds)
            owners[number].see(sight, seconds)
        for thing in owners.values():
            if not thing.id and thing.count >= CONFIRMATIONS:
                thing.id = self._take_over(thing, inspect) or next(self._ids)
        for thing in self._things:
            if (
                thing.id
                and not thing.gone
                and seconds - max(thing.seen, thing.inspected) >= INSPECTION_PERIOD
            ):
                thing.miss(inspect(thing.box), seconds)
        self._prune(seconds)
        self._previous = seconds
        return [owners[number].id for number in range(len(sights))]

    def shift(self, transform: np.ndarray, frame: str, since: float = -math.inf) -> None:
        """Move the things that were seen `since` then by a 4x4 map. The others may have moved so, or not."""
        for thing in self._things:
            thing.by_odometry = transform[:3, :3] @ thing.by_odometry + transform[:3, 3]
            if thing.seen >= since:
                thing.box, thing.strays = thing.box.transformed(transform, frame), []
                thing.boxes = deque([thing.box] * len(thing.boxes), FUSED)  # it stands for them all

    def _pair(self, sights: Sequence[Sight]) -> dict[int, _Thing]:
        """By the number of the sight: the thing in whose place it is, or whose track it continues."""
        pairs = []
        for (number, sight), thing in itertools.product(enumerate(sights), self._things):
            if sight.name == thing.latest.name:
                distance = thing.distance(sight.location)
                # After a gap, a track may have passed to a twin that the camera has turned to.
                tracked = bool(sight.track_id) and thing.seen == self._previous
                tracked &= sight.track_id == thing.latest.track_id
                if distance <= 1 or tracked:
                    pairs.append((distance > 1, not thing.id, distance - tracked, number, thing))
        owners: dict[int, _Thing] = {}
        for *_, number, thing in sorted(pairs, key=lambda pair: pair[:3]):
            if number not in owners and thing not in owners.values():
                owners[number] = thing
        return owners

    def _add(self, sight: Sight, seconds: float) -> _Thing:
        self._things.append(_Thing(sight, sight.location, seconds, sight.location.centre))
        return self._things[-1]

    def _take_over(self, new: _Thing, inspect: Callable[[Location], Place]) -> int | None:
        """The id of a thing of that name which has left its place, as it is likely the same one."""
        for old in sorted(self._things, key=_recency):
            missing = old.id and old.latest.name == new.latest.name and old.seen < new.seen
            if missing and (old.gone or inspect(old.box) in (Place.EMPTY, Place.UNKNOWN)):
                self._things.remove(old)
                return old.id
        return None

    def _prune(self, seconds: float) -> None:
        counts: Counter[str] = Counter()
        kept = []
        for thing in sorted(self._things, key=lambda each: (each.gone, _recency(each))):
            counts[thing.latest.name] += 1
            if counts[thing.latest.name] <= MAX_PER_NAME and (thing.id or seconds - thing.seen < PROBATION):
                kept.append(thing)
        self._things = kept[:MAX_THINGS]


def _recency(thing: _Thing) -> tuple[float, int]:
    return -thing.seen, thing.id or 0


def _most_typical(boxes: Sequence[Location]) -> Location:
    """One that was really seen, so that its place, size and turn belong together."""
    measures = np.array([(box.centre, box.extent) for box in boxes]).reshape(len(boxes), -1)
    median = np.sort(measures, axis=0)[len(boxes) // 2]
    return boxes[int(((measures - median) ** 2).sum(axis=1).argmin())]
