"""What several subcommands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import click
from tqdm import tqdm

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


def with_progress(frames: Iterable[Item], count: int | None = None) -> Iterable[Item]:
    """Shows a bar on standard error, if that is a terminal and the work takes a while."""
    return tqdm(frames, total=count, unit=" frames", disable=None, leave=False, delay=0.3)
