"""The `spor` command. Each subcommand imports what it needs when it runs, so that --help is instant."""

import logging
from typing import Any

import click

from ..errors import InputError, failed_import
from .background import background
from .detect import detect
from .evaluate import evaluate
from .explain import explain
from .find import find
from .objects import list_objects, remove, rename, restore, show
from .regions import regions
from .train import train
from .verifier import verifier
from .where import where


class _Group(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except Exception as error:
            if reason := failed_import(error):
                raise click.ClickException(reason) from error
            raise


COMMANDS = [
    train,
    background,
    list_objects,
    show,
    rename,
    remove,
    restore,
    detect,
    regions,
    find,
    where,
    explain,
    evaluate,
    verifier,
]


@click.group(cls=_Group, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
def spor() -> None:
    """Teach plain objects, and find them."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("spor_ros").setLevel(logging.INFO)
