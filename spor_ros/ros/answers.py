"""Whether an object is in sight: the answer that the client and the find/NAME services give alike."""

import time
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from vision_msgs.msg import Detection2D, Detection2DArray, Detection3DArray

from ..core.detection import Location
from ..media.detection_messages import location_of
from .clocks import SAME_CLOCK, seconds_of

IN_FLIGHT = 2  # frames that a detector may hold: one in work and one waiting
PAIRED = 30  # latest messages among which a detection and its box must meet


class Outcome(Enum):
    """The values are the exit codes of `spor find`, in which 2 is a mistake in the command."""

    FOUND = 0
    ABSENT = 1
    NO_CAMERA = 3
    NO_DETECTOR = 4
    NEVER_TAUGHT = 5
    NO_POSITION = 6


@dataclass(frozen=True)
class Answer:
    """True if the object was found."""

    outcome: Outcome
    detection: Detection2D | None = None  #: the best instance
    location: Location | None = None  #: its box, if it has a position

    def __bool__(self) -> bool:
        return self.outcome is Outcome.FOUND

    def __str__(self) -> str:
        if not self.detection:
            return self.outcome.name.lower().replace("_", " ")
        result, pixel = self.detection.results[0], self.detection.bbox.center.position
        place = result.pose.pose.position
        text = f"found, id {self.detection.id}, score {result.hypothesis.score:.2f}"
        text += f", at pixel {pixel.x:.0f},{pixel.y:.0f}"
        if self.location:
            return f"{text} and {self.location}"
        if place.z:
            text += f" and {place.x:.3f},{place.y:.3f},{place.z:.3f} m in {self.detection.header.frame_id}"
        return text

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"outcome": self.outcome.name.lower()}
        if found := self.detection:
            centre, width, height = found.bbox.center.position, found.bbox.size_x, found.bbox.size_y
            box = centre.x - width / 2, centre.y - height / 2, width, height
            fields |= {
                "stamp": seconds_of(found.header.stamp),
                "score": found.results[0].hypothesis.score,
                "box": [round(value, 2) for value in box],
                "track_id": int(found.id),
            }
        return fields | {"location": self.location and self.location.to_json()}


@dataclass
class Watch:
    """Reads the detector's messages from now on, for one object."""

    name: str
    wants_position: bool = False
    asked: float = field(default_factory=time.time)
    _frames: int = 0
    _fresh_frames: int = 0
    _sightings: list[Detection2D] = field(default_factory=list)  # the earliest and the best first
    _boxes: list[Detection3DArray] = field(default_factory=list)

    @property
    def answer(self) -> Answer:
        """As it stands."""
        boxes = [box for array in self._boxes for box in array.detections]
        for sighting in self._sightings:
            for box in boxes:
                if box.id == sighting.id and box.header == sighting.header:
                    return Answer(Outcome.FOUND, sighting, location_of(box))
        if self._sightings:
            return (
                Answer(Outcome.NO_POSITION)
                if self.wants_position
                else Answer(Outcome.FOUND, self._sightings[0])
            )
        return Answer(Outcome.ABSENT if self._fresh_frames else Outcome.NO_CAMERA)

    def see(self, array: Detection2DArray) -> None:
        self._frames += 1
        lead = seconds_of(array.header.stamp) - self.asked
        if lead >= 0 if abs(lead) < SAME_CLOCK else self._frames > IN_FLIGHT:
            self._fresh_frames += 1
            named = [each for each in array.detections if each.results[0].hypothesis.class_id == self.name]
            self._sightings = self._sightings[-PAIRED:] + named

    def see_boxes(self, array: Detection3DArray) -> None:
        self._boxes = [*self._boxes[-PAIRED:], array]
