"""The `spor` command. Each subcommand imports what it needs when it runs, so that --help is instant."""

import logging
from typing import Any

import click

from ..errors import InputError
from .detect import detect
from .find import find
from .train import train


class _Group(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except InputError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Group, commands=[train, detect, find], context_settings={"help_option_names": ["-h", "--help"]}
)
def spor() -> None:
    """Teach plain objects, and find them."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("spor_ros").setLevel(logging.INFO)
