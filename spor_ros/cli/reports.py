"""A frame's detections as text."""

import json
import math
from pathlib import Path

import click

from ..media.clips import Clip, Shot
from ..recognition.detection import Detection


def json_line(shot: Shot, milliseconds: float, found: list[Detection]) -> str:
    place = {} if shot.number is None else {"frame": shot.number, "stamp": shot.seconds}
    detections = [detection.to_json() for detection in found]
    return json.dumps(
        {
            "source": str(shot.source),
            **place,
            "milliseconds": round(milliseconds, 3),
            "detections": detections,
        }
    )


class Table:
    def __init__(self, clips: list[Clip], names: list[str]) -> None:
        sources = [_label(source, clip.rate and clip.length) for clip in clips for source in clip.sources]
        source_width, name_width = max(map(len, [*sources, "source"])), max(map(len, [*names, "(nothing)"]))
        self._row = f"{{:{source_width}}} {{:>6}}  {{:{name_width}}} {{:>5}} {{:>3}}  {{:19}} {{:>5}}".format
        self._heading = [self._row("source", "ms", "object", "score", "id", "x,y,w,h", "angle")]

    def rows(self, shot: Shot, milliseconds: float, found: list[Detection]) -> str:
        """The first call brings the heading too."""
        first, *others = [*map(_cells, found)] or [("(nothing)", "", "", "", "")]
        lines = [self._row(_label(shot.source, shot.number), f"{milliseconds:.1f}", *first)]
        lines += [self._row("", "", *cells) for cells in others]
        heading, self._heading = self._heading, []
        return "\n".join(line.rstrip() for line in heading + lines)


def _label(source: Path, number: float | None) -> str:
    return click.format_filename(source) + ("" if number is None else f":{number}")


def _cells(found: Detection) -> tuple[str, ...]:
    box, angle = ",".join(f"{value:.0f}" for value in found.box), round(math.degrees(found.angle))
    return found.name, f"{found.score:.2f}", str(found.track_id or ""), box, f"{angle}°"
