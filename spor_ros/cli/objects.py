"""spor list, show, rename, remove and restore"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from . import options

if TYPE_CHECKING:
    from ..library import Library

log = logging.getLogger(__name__)


def _library(models: Path | None) -> "Library":
    from ..library import Library

    return Library(models)


@click.command("list")
@options.models
def list_objects(models: Path | None) -> None:
    """List the taught objects."""
    from tabulate import tabulate

    library, rows = _library(models), []
    for each in library.objects(lambda fault: log.warning("Skipping an object: %s", fault)):
        for warning in each.stray_warnings():
            log.warning("%s", warning)
        settings = ("" if value is None else f"{value:g}" for value in (each.min_score, each.width))
        rows.append((each.name, each.kind, str(len(each.pictures)), *settings))
    if not rows:
        log.warning("No objects are taught in %s. See `spor train --help`.", library.folder)
        return
    headings, sides = ("object", "kind", "views", "min_score", "width m"), ("left", "left", *["right"] * 3)
    click.echo(tabulate(sorted(rows), headings, "plain", disable_numparse=True, colalign=sides))
    if count := len(library.background.pictures):
        click.echo(f"and {count} background pictures")


@click.command()
@click.argument("name")
@options.sheet
@options.models
def show(name: str, sheet: Path | None, models: Path | None) -> None:
    """Draw the views of NAME on a contact sheet, and say what is wrong with them."""
    from ..resources import use_threads
    from ..teaching.review import review

    use_threads(1)
    library = _library(models)
    taught = library.require(name)
    notes = [f"Views: {' '.join(each.stem for each in taught.pictures)}"]
    if marks := taught.marks.pictures:
        notes.append(f"Marked as not it: {len(marks)}, in {taught.marks.folder}")
    options.tell(review(library, taught, sheet, notes))


@click.command()
@click.argument("name")
@click.argument("new_name")
@options.models
def rename(name: str, new_name: str, models: Path | None) -> None:
    """Give an object another name."""
    click.echo(_library(models).rename(name, new_name).summary())


@click.command()
@click.argument("name")
@click.option("--view", metavar="NUMBER", help="Only this view, as `spor show` labels it.")
@options.models
def remove(name: str, view: str | None, models: Path | None) -> None:
    """Remove an object or one of its views. `spor restore` undoes it."""
    _library(models).remove(name, view)
    click.echo(f"Removed {'' if view is None else f'view {view} of '}{name!r}. `spor restore` undoes it.")


@click.command()
@click.argument("name", required=False)
@options.models
def restore(name: str | None, models: Path | None) -> None:
    """Undo the last change, or the last one to NAME.

    That may be a removal, a lesson, a mark, a new name, saved thresholds or a recording of the background.
    """
    if taught := _library(models).restore(name):
        click.echo(taught.summary())
