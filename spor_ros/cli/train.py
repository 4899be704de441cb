"""spor train"""

from pathlib import Path

import click

from ..config import parse_box
from ..recognisers import cutter
from . import options


def _parse_box(_context: click.Context, _option: click.Parameter, text: str | None) -> list[float] | None:
    return None if text is None else parse_box(text)


@click.command()
@click.argument("name")
@options.sources
@click.option(
    "--box", metavar="X,Y,W,H", callback=_parse_box, help="A loose box round the object, in pixels."
)
@options.models
def train(name: str, sources: tuple[Path, ...], box: list[float] | None, models: Path | None) -> None:
    """Add views of the object NAME from pictures, or folders of them.

    X.mask.png beside X.png or X.jpg is its mask, and so is transparency. With no mask, the object is cut
    out of the box, or else out of the whole picture. If any picture cannot be used, none is added.
    """
    from ..library import Library
    from ..media.pictures import find_pictures, read_view
    from ..resources import keep_freed_memory, limit_threads

    limit_threads(1)  # the matrices are too small to gain from more
    keep_freed_memory()
    views = (
        read_view(file, cutter("rigid", box, None)) for file in options.with_progress(find_pictures(sources))
    )
    click.echo(Library(models).add_views(name, views).summary())
