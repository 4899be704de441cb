"""What several subcommands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import click
from tqdm import tqdm

from ..config import DEFAULT_MIN_SIZE, MIN_SIZE_RANGE
from ..recognisers import DEFAULT, METHODS

Item = TypeVar("Item")

sources = click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
models = click.option(
    "--models",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The library of taught objects.  [default: ~/.ros/spor/models]",
)
min_size = click.option(
    "--min-size",
    type=click.IntRange(*MIN_SIZE_RANGE),
    default=DEFAULT_MIN_SIZE,
    show_default=True,
    help="The longer side of the smallest object to find, in pixels of a 640x480 frame.",
)
method = click.option(
    "--method", type=click.Choice(METHODS), default=DEFAULT, help="paper is SPOR as it was published."
)
threads = click.option(
    "--threads", type=click.IntRange(min=1), default=1, show_default=True, help="For OpenCV and BLAS."
)
topic = click.option("--topic", help="A bag's image topic, if it has several cameras.")


def with_progress(frames: Iterable[Item], count: int | None = None) -> Iterable[Item]:
    """Shows a bar on standard error, if that is a terminal and the work takes a while."""
    return tqdm(frames, total=count, unit=" frames", disable=None, leave=False, delay=0.3)
