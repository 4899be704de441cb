"""spor find"""

import click

from ..errors import InputError


@click.command()
@click.argument("name")
@click.option(
    "--timeout", type=click.FloatRange(min=0), default=5.0, show_default=True, help="Seconds to look."
)
@click.option("--namespace", default="/spor", show_default=True, help="The running detector's.")
def find(name: str, timeout: float, namespace: str) -> None:
    """Ask the running detector whether NAME is in sight now.

    The exit status is 0 if it is found, 1 if absent, 3 with no camera, 4 with no detector, and 5 if it
    was never taught.
    """
    try:
        from ..ros.client import Client
    except ImportError as error:
        raise InputError(f"spor find needs a sourced ROS 2 with vision_msgs ({error})") from error

    with Client(namespace) as client:
        answer = client.find(name, timeout)
    click.echo(f"{name}: {answer}")
    raise SystemExit(answer.outcome.value)
