"""spor background"""

import logging
from pathlib import Path

import click

from . import options

log = logging.getLogger(__name__)


@click.command()
@options.sources
@options.topic
@options.models
def background(sources: tuple[Path, ...], topic: str | None, models: Path | None) -> None:
    """Teach what the robot's surroundings look like, so that nothing there passes for an object.

    The pictures, videos or rosbags must not show any taught object. Up to 100 frames are kept.
    """
    from ..library import Library
    from ..media.clips import open_clips
    from ..resources import use_threads
    from ..teaching.surroundings import teach_background

    use_threads(1)
    library = Library(models)
    added, sightings = teach_background(library, open_clips(sources, topic), options.with_progress)
    click.echo(
        f"Added {added} of the {len(library.background.pictures)} pictures in {library.background.folder}"
    )
    for name, files in sightings.items():
        log.warning(
            "Something passed for %r in %s, and no longer will. If it is the real one, delete those.",
            name,
            ", ".join(file.name for file in files),
        )
