"""A frame's detections or regions as text."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..core.detection import Detection
from ..media.shots import Clip, Shot

if TYPE_CHECKING:
    from ..curvilinear.regions import Region


def json_line(
    shot: Shot, milliseconds: float, found: Sequence["Detection | Region"], key: str = "detections"
) -> str:
    place = {} if shot.number is None else {"frame": shot.number, "stamp": shot.seconds}
    return json.dumps(
        {
            "source": str(shot.source),
            **place,
            "milliseconds": round(milliseconds, 3),
            key: [each.to_json() for each in found],
        }
    )


def region_list(shot: Shot, milliseconds: float, found: list["Region"]) -> str:
    source = _label(shot.source, shot.number)
    lines = [f"{source}: {len(found)} region{'s' * (len(found) != 1)} in {milliseconds:.1f} ms"]
    for number, region in enumerate((each.to_json() for each in found), 1):
        x, y = region["axis"][len(region["axis"]) // 2]
        lines.append(
            f"{number:4}  through {f'{x:.0f},{y:.0f}':9}  {region['length']:4.0f} x {region['width']:4.1f} px"
            f"  #{bytes(region['rgb']).hex()}  prominence {region['prominence']:.1f}"
        )
    return "\n".join(lines)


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
