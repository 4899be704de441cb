"""spor verifier"""

from pathlib import Path

import click

from ..verifier import store


@click.group()
def verifier() -> None:
    """Look after the optional pretrained network that gives doubtful matches a second opinion."""


@verifier.command()
@click.option(
    "--from",
    "source",
    metavar="DIR",
    type=click.Path(exists=True, path_type=Path),
    help="A folder with the model's model.safetensors, for a robot that is offline.",
)
def install(source: Path | None) -> None:
    """Fetch facebook/dinov2-small from Hugging Face, check it and prepare it."""
    from ..verifier import installing

    installing.install(source)
    click.echo(f"The verifier is installed in {store.folder()}. Detectors use it from their next start.")


@verifier.command()
def remove() -> None:
    """Delete it. Detectors do without it from their next start."""
    click.echo("The verifier is removed." if store.remove() else "The verifier is not installed.")


@verifier.command()
def status() -> None:
    """Say whether detectors use it. The exit status is 1 if it is installed and cannot be used."""
    if not store.is_installed():
        click.echo("The verifier is not installed. `spor verifier install` fetches it.")
        return
    from ..verifier.loading import load_network

    load_network()
    click.echo(f"The verifier is installed and in use: {store.MODEL}, in {store.folder()}.")
