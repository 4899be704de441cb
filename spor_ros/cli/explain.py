"""spor explain"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import click

from ..errors import InputError
from . import options

TILE_WIDTH = 520


@click.command()
@click.argument("source", metavar="PICTURE", type=click.Path(path_type=Path))
@click.argument("name")
@options.box("A loose box round where the object really is, for a surer answer.")
@options.frame
@options.topic
@options.no_depth
@options.min_size
@options.effort
@options.verifier
@options.sheet
@options.models
def explain(
    source: Path,
    name: str,
    box: list[float] | None,
    frame: int,
    topic: str | None,
    no_depth: bool,
    min_size: int,
    effort: str,
    verifier: str,
    sheet: Path | None,
    models: Path | None,
) -> None:
    """Say which stage lost the object NAME in a picture, or a video's or bag's frame, and draw each."""
    from .. import Detector, Library, Tracker, explaining
    from ..cache import sheet_file
    from ..library.taught_object import slug
    from ..media.clips import Shot, open_clips, shots_from
    from ..media.sheets import make_sheet, save_sheet
    from ..resources import use_threads

    use_threads(1)
    name, (clip,) = Library(models).require(name).name, open_clips([source], topic, with_depth=not no_depth)
    if len(clip.sources) > 1 and not frame:
        raise InputError(f"{source} holds {clip.length} pictures: name one")
    detector = Detector(models, min_size=min_size, effort=effort, verifier=verifier)
    tracker = Tracker(detector)

    def played(shots: Iterable[Shot]) -> Iterator[Shot]:
        """Each frame that is passed over is tracked, so that the tracks are those of `spor detect`."""
        for shot in shots:
            yield shot
            with suppress(InputError):
                bgr = shot.decode()
                tracker.update(bgr, shot.seconds, *shot.geometry(bgr))

    if clip.rate:
        clip = clip._replace(shots=played(options.with_progress(clip.shots, frame)))
    shot = next(shots_from(clip, frame))
    image = shot.decode()
    seen = detector.observe(image, shot.seconds, *shot.geometry(image))
    verdict, tiles = explaining.explain(detector, (tracker if clip.rate else detector).run(seen), name, box)
    click.echo(verdict)
    size = TILE_WIDTH, round(TILE_WIDTH * min(max(image.shape[0] / image.shape[1], 0.3), 1.5))
    file = save_sheet(sheet or sheet_file(f"{slug(name)}.explained"), make_sheet(tiles, size, columns=3))
    click.echo(f"See the stages in {file}")
