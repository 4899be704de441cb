"""spor detect"""

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import click

from ..config import DEFAULT_MIN_SCORE
from . import options

log = logging.getLogger(__name__)


@click.command()
@options.sources
@options.models
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    help=f"One threshold for all objects.  [default: each one's own, else {DEFAULT_MIN_SCORE}]",
)
@options.min_size
@options.effort
@options.verifier
@options.method
@options.threads
@click.option("--track", is_flag=True, help="Track pictures too, as a video at 30 Hz.")
@options.json_lines
@options.topic
@options.no_depth
@click.option(
    "--target-frame", metavar="FRAME", default="", help="Of a bag's locations.  [default: map, else odom]"
)
@options.drawings
@click.option(
    "--bag", metavar="DIR", type=click.Path(path_type=Path), help="Record the detections as a ROS 2 bag."
)
def detect(
    sources: tuple[Path, ...],
    models: Path | None,
    min_score: float | None,
    min_size: int,
    effort: str,
    verifier: str,
    method: str,
    threads: int,
    track: bool,
    as_json: bool,
    topic: str | None,
    no_depth: bool,
    target_frame: str,
    drawings: Path | None,
    bag: Path | None,
) -> None:
    """Find the taught objects in pictures, folders of them, videos, rosbags and webcams.

    A frame that cannot be read is reported and the rest go on; the exit status is then 1.
    """
    from .. import Detector
    from ..media.album import Album
    from ..media.clips import open_clips
    from ..media.drawing import draw
    from ..resources import use_threads
    from .frames import run_frames
    from .reports import Table, json_line
    from .surveyor import Surveyor

    use_threads(threads)
    clips = open_clips(sources, topic, with_depth=not no_depth)
    album = Album(drawings, clips) if drawings else None
    detector = Detector(
        models, min_size=min_size, effort=effort, verifier=verifier, method=method, auto_refresh=False
    )
    detector.library.refresh()
    names = list(detector.library.objects)
    if not names:
        log.warning("No objects are taught in %s. See `spor train --help`.", detector.library.folder)
        detector.warm_up()  # or the first frame's time would hold the compiler's
    if min_score is not None:
        detector.min_scores = dict.fromkeys(names, min_score)
    report = json_line if as_json else Table(clips, names).rows
    with _recording(bag) as record:
        run_frames(
            clips,
            finder_for=lambda clip: Surveyor(detector, track or bool(clip.rate), target_frame).survey,
            report=lambda shot, milliseconds, survey: report(shot, milliseconds, survey.placed),
            album=album,
            draw=lambda image, survey: draw(image, survey.detections),
            record=record,
        )


def _recording(bag: Path | None) -> AbstractContextManager:
    if not bag:
        return nullcontext()
    from ..media.detection_bags import detections_bag  # only bags need rosbags

    return detections_bag(bag)
