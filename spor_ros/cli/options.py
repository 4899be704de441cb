"""What several subcommands share."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click
from tqdm import tqdm

sources = click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
models = click.option(
    "--models",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The library of taught objects.  [default: ~/.ros/spor/models]",
)


def with_progress(pictures: Sequence[Path]) -> Iterable[Path]:
    """Shows a bar on standard error, if that is a terminal and the work takes a while."""
    return tqdm(pictures, unit=" pictures", disable=None, leave=False, delay=0.3)
