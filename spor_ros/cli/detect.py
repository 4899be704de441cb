"""spor detect"""

import json
import logging
import math
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click
from tqdm import tqdm

from ..config import DEFAULT_MIN_SCORE, DEFAULT_MIN_SIZE, MIN_SIZE_RANGE
from ..errors import InputError, blaming
from . import options

if TYPE_CHECKING:
    from ..recognition.detection import Detection

log = logging.getLogger(__name__)

PICTURE_RATE = 30  # frames a second, when pictures are tracked


@click.command()
@options.sources
@options.models
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    help=f"One threshold for all objects.  [default: each one's own, else {DEFAULT_MIN_SCORE}]",
)
@click.option(
    "--min-size",
    type=click.IntRange(*MIN_SIZE_RANGE),
    default=DEFAULT_MIN_SIZE,
    show_default=True,
    help="The longer side of the smallest object to find, in pixels of a 640x480 frame.",
)
@click.option(
    "--threads", type=click.IntRange(min=1), default=1, show_default=True, help="For OpenCV and BLAS."
)
@click.option(
    "--track", is_flag=True, help=f"Take the pictures as a video at {PICTURE_RATE} Hz, and give ids."
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each picture.")
@click.option(
    "--draw",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save annotated pictures here.",
)
def detect(
    sources: tuple[Path, ...],
    models: Path | None,
    min_score: float | None,
    min_size: int,
    threads: int,
    track: bool,
    as_json: bool,
    draw: Path | None,
) -> None:
    """Find the taught objects in pictures, or folders of them.

    A picture that cannot be read is reported and the rest go on; the exit status is then 1.
    """
    from .. import Detector, Tracker
    from ..media import drawing
    from ..media.pictures import encode_png, find_pictures, read_picture
    from ..resources import keep_freed_memory, limit_threads

    limit_threads(threads)
    keep_freed_memory()
    pictures = find_pictures(sources)
    drawings = _drawing_files(pictures, draw) if draw else {}
    detector = Detector(models, min_size=min_size, auto_refresh=False)
    detector.library.refresh()
    names = list(detector.library.objects)
    if not names:
        log.warning(
            "No objects are taught in %s. Teach one with: spor train NAME PICTURE", detector.library.folder
        )
    if min_score is not None:
        detector.min_scores = dict.fromkeys(names, min_score)
    tracker, table = Tracker(detector), _Table(pictures, names)

    unread = 0
    for index, file in enumerate(options.with_progress(pictures)):
        try:
            image = read_picture(file)
        except InputError as error:
            log.error("Error: %s", error)
            unread += 1
            continue
        start = time.perf_counter()
        found = tracker.update(image, index / PICTURE_RATE) if track else detector.detect(image)
        milliseconds = 1000 * (time.perf_counter() - start)
        tqdm.write(
            _json_line(file, milliseconds, found) if as_json else table.rows(file, milliseconds, found)
        )
        if draw:
            with blaming(drawings[file]):
                drawings[file].write_bytes(encode_png(drawing.draw(image, found)))
    if unread:
        raise SystemExit(1)


def _json_line(file: Path, milliseconds: float, found: list["Detection"]) -> str:
    detections = [detection.to_json() for detection in found]
    return json.dumps({"source": str(file), "milliseconds": round(milliseconds, 3), "detections": detections})


class _Table:
    def __init__(self, pictures: list[Path], names: list[str]) -> None:
        source_width = max(len(str(each)) for each in [*pictures, "picture"])
        name_width = max(map(len, [*names, "(nothing)"]))
        self._row = f"{{:{source_width}}} {{:>6}}  {{:{name_width}}} {{:>5}} {{:>3}}  {{:19}} {{:>5}}".format
        self._heading = [self._row("picture", "ms", "object", "score", "id", "x,y,w,h", "angle")]

    def rows(self, file: Path, milliseconds: float, found: list["Detection"]) -> str:
        """The first call brings the heading too."""
        cells = [
            (
                d.name,
                f"{d.score:.2f}",
                d.track_id or "",
                ",".join(f"{v:.0f}" for v in d.box),
                f"{round(math.degrees(d.angle))}°",
            )
            for d in found
        ] or [("(nothing)", "", "", "", "")]
        lines = [self._row(click.format_filename(file), f"{milliseconds:.1f}", *cells[0])]
        lines += [self._row("", "", *more) for more in cells[1:]]
        heading, self._heading = self._heading, []
        return "\n".join(line.rstrip() for line in heading + lines)


def _drawing_files(pictures: list[Path], folder: Path) -> dict[Path, Path]:
    """A file for each picture's drawing, apart from every other drawing and from the pictures themselves."""
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    if any(folder.samefile(parent) for parent in {picture.parent for picture in pictures}):
        raise InputError(f"--draw {folder} holds the pictures themselves: choose another folder")
    clash = len({picture.stem for picture in pictures}) < len(set(pictures))
    return {picture: folder / f"{f'{n:05}-' * clash}{picture.stem}.png" for n, picture in enumerate(pictures)}
