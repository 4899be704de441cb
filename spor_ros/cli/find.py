"""spor find"""

import click

from . import options


@click.command()
@click.argument("name")
@click.option(
    "--timeout", type=click.FloatRange(min=0), default=5.0, show_default=True, help="Seconds to look."
)
@options.namespace
def find(name: str, timeout: float, namespace: str) -> None:
    """Ask the running detector whether NAME is in sight now.

    The exit status is 0 if it is found, 1 if absent, 3 with no camera, 4 with no detector, and 5 if it
    was never taught.
    """
    with options.ros_client(namespace, "spor find") as client:
        answer = client.find(name, timeout)
    click.echo(f"{name}: {answer}")
    raise SystemExit(answer.outcome.value)
