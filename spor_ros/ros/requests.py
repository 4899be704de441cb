"""What the trainer is asked, and how a `teach` message says it."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vision_msgs.msg import Detection2D, ObjectHypothesis, ObjectHypothesisWithPose

from ..config import parse_point
from ..core.aim import Points
from ..errors import InputError

EVERYWHERE = 0, 0, 1e5, 1e5  # a box that is clipped to any frame
CANCELLED = "the lesson was cancelled, and nothing was taught"


class Request(NamedTuple):
    box: list[float] | None = None
    point: Points | None = None
    source: str = ""
    kind: str = ""
    seconds: float = 0
    force: bool = False
    outside: Points | None = None

    def updated_by(self, message: Detection2D) -> "Request":
        """A box without a size is a point. Results after the first, such as `seconds:20`, are options."""
        options = dict(result.hypothesis.class_id.partition(":")[::2] for result in message.results[1:])
        try:
            seconds = float(options.get("seconds", self.seconds))
        except ValueError:
            raise InputError(f"seconds must be a number, not {options['seconds']!r}") from None
        force = options.get("force", "false").lower()
        if force not in ("true", "false"):
            raise InputError(f"force must be true or false, not {options['force']!r}")
        request = self._replace(kind=options.get("kind", self.kind), seconds=seconds, force=force == "true")
        more, outside = (_points_from(options.get(key, "")) for key in ("points", "outside"))
        request = request._replace(point=more, outside=outside)

        box = message.bbox
        x, y = box.center.position.x, box.center.position.y
        if (x or y) and not (box.size_x or box.size_y):
            return request._replace(point=[[x, y], *more])
        cosine, sine = abs(math.cos(box.center.theta)), abs(math.sin(box.center.theta))
        width, height = cosine * box.size_x + sine * box.size_y, sine * box.size_x + cosine * box.size_y
        return request._replace(box=[x - width / 2, y - height / 2, width, height])


def points_text(points: Iterable[Sequence[float]]) -> str | None:
    return ";".join(f"{x},{y}" for x, y in points) or None


def _points_from(text: str) -> list[list[float]]:
    return [parse_point(each) for each in text.split(";") if each]


def name_in(message: Detection2D) -> str:
    return message.results[0].hypothesis.class_id if message.results else ""


def teach_request(name: str, box: Sequence[float], request_id: str = "", **options: object) -> Detection2D:
    labels = [name, *(f"{key}:{value}" for key, value in options.items() if value is not None)]
    results = [ObjectHypothesisWithPose(hypothesis=ObjectHypothesis(class_id=label)) for label in labels]
    message, (x, y, width, height) = Detection2D(id=request_id, results=results), map(float, box)
    message.bbox.center.position.x, message.bbox.center.position.y = x + width / 2, y + height / 2
    message.bbox.size_x, message.bbox.size_y = width, height
    return message
