"""spor regions"""

from functools import partial
from pathlib import Path

import click

from . import options


@click.command()
@options.sources
@options.threads
@click.option("--faint", is_flag=True, help="Also list the faint and short regions that can be taught.")
@options.json_lines
@options.topic
@options.drawings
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
    from ..curvilinear.recogniser import CURVILINEAR_RECOGNISER
    from ..curvilinear.regions import FAINT, MIN_PROMINENCE, find_regions
    from ..media.album import Album
    from ..media.clips import open_clips
    from ..media.drawing import draw_axes
    from ..resources import use_threads
    from .frames import run_frames
    from .reports import json_line, region_list

    use_threads(threads)
    clips = open_clips(sources, topic, with_depth=False)
    album = Album(drawings, clips) if drawings else None
    report = partial(json_line, key="regions") if as_json else region_list
    CURVILINEAR_RECOGNISER.warm_up()
    prominence = FAINT if faint else MIN_PROMINENCE
    run_frames(
        clips,
        finder_for=lambda _clip: lambda image, *_: find_regions(image, prominence),
        report=report,
        album=album,
        draw=lambda image, found: draw_axes(image, [region.axis for region in found]),
    )
