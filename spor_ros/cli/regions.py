"""spor regions"""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click
from tqdm import tqdm

from . import options

if TYPE_CHECKING:
    import numpy as np

    from ..curvilinear.regions import Region
    from ..media.clips import Shot


@click.command()
@options.sources
@options.threads
@click.option("--faint", is_flag=True, help="Also list the faint and short regions that can be taught.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each frame.")
@options.topic
@click.option(
    "--draw",
    "drawings",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save pictures and videos with numbered regions here.",
)
def regions(
    sources: tuple[Path, ...],
    threads: int,
    faint: bool,
    as_json: bool,
    topic: str | None,
    drawings: Path | None,
) -> None:
    """List the cables, pens and other long thin regions in pictures, videos and rosbags.

    Nothing needs to be taught. A frame that cannot be read is reported and the rest go on; the exit status
    is then 1.
    """
    from ..curvilinear.regions import FAINT, MIN_PROMINENCE, find_regions
    from ..curvilinear.search import warm_up
    from ..media.album import Album
    from ..media.clips import open_clips
    from ..resources import keep_freed_memory, limit_threads
    from .frames import reading

    limit_threads(threads)
    keep_freed_memory()
    clips = open_clips(sources, topic)
    album = Album(drawings, clips) if drawings else None
    report = _json_line if as_json else _listing
    warm_up()

    with reading() as frames_of:
        for clip in clips:
            for shot, image in frames_of(clip):
                start = time.perf_counter()
                found = find_regions(image, FAINT if faint else MIN_PROMINENCE)
                tqdm.write(report(shot, 1000 * (time.perf_counter() - start), found))
                if album:
                    album.add(shot, _draw(image, found))
            if album:
                album.end_clip()


def _json_line(shot: "Shot", milliseconds: float, found: list["Region"]) -> str:
    place = {} if shot.number is None else {"frame": shot.number, "stamp": shot.seconds}
    listed = [region.to_json() for region in found]
    return json.dumps(
        {"source": str(shot.source), **place, "milliseconds": round(milliseconds, 3), "regions": listed}
    )


def _listing(shot: "Shot", milliseconds: float, found: list["Region"]) -> str:
    source = click.format_filename(shot.source) + ("" if shot.number is None else f":{shot.number}")
    lines = [f"{source}: {len(found)} region{'s' * (len(found) != 1)} in {milliseconds:.1f} ms"]
    for number, region in enumerate((each.to_json() for each in found), 1):
        x, y = region["axis"][len(region["axis"]) // 2]
        lines.append(
            f"{number:4}  through {f'{x:.0f},{y:.0f}':9}  {region['length']:4.0f} x {region['width']:4.1f} px"
            f"  #{bytes(region['rgb']).hex()}  prominence {region['prominence']:.1f}"
        )
    return "\n".join(lines)


def _draw(image: "np.ndarray", found: list["Region"]) -> "np.ndarray":
    import cv2

    from ..media.drawing import BLACK, colour_of, write
    from ..recognition.images import as_bgr

    canvas = as_bgr(image).copy()
    thickness = max(1, round(max(canvas.shape) / 640))
    for number, region in enumerate(found, 1):
        colour, axis = [255 * channel for channel in colour_of(str(number))], region.axis.astype("int32")
        for ink, stroke in (BLACK, 3), (colour, 1):
            cv2.polylines(canvas, [axis], False, ink, stroke * thickness, cv2.LINE_AA)
        write(canvas, str(number), axis[0].tolist(), colour, thickness)
    return canvas
