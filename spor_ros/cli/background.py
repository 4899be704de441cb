"""spor background"""

import logging
from pathlib import Path

import click

from . import options

LISTED = 8  # pictures in a warning

log = logging.getLogger(__name__)


@click.command()
@options.sources
@options.topic
@options.models
def background(sources: tuple[Path, ...], topic: str | None, models: Path | None) -> None:
    """Teach what the robot's surroundings look like, so that nothing there passes for an object.

    Up to 100 frames of the pictures, videos or rosbags are kept. It works best if they show no taught
    object. `spor restore` undoes it.
    """
    from ..library import Library
    from ..media.clips import open_clips
    from ..resources import use_threads
    from ..teaching.surroundings import teach_background

    use_threads(1)
    library = Library(models)
    survey = teach_background(library, open_clips(sources, topic), options.with_progress)
    total = len(library.background.pictures)
    click.echo(f"Added {len(survey.added)} of the {total} pictures in {library.background.folder}")
    for name, files in survey.silenced.items():
        log.warning(
            "Something passed for %r in %s, and no longer will. If it is the real one, teach that view.",
            name,
            _listed(files),
        )
    for name, files in survey.still_found.items():
        log.warning(
            "Something passed for %r in %s, and still does, as it may be the real one. "
            "If it is not, raise the threshold, or teach it as an object of its own.",
            name,
            _listed(files),
        )


def _listed(files: list[Path]) -> str:
    more = f" and {len(files) - LISTED} more" if len(files) > LISTED else ""
    return ", ".join(file.name for file in files[:LISTED]) + more
