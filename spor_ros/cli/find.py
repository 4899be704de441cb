"""spor find"""

import json

import click

from . import options


@click.command()
@click.argument("name")
@click.option(
    "--timeout", type=click.FloatRange(min=0), default=5.0, show_default=True, help="Seconds to look."
)
@click.option("--position", is_flag=True, help="Wait for a sighting that has a position.")
@options.in_frame
@click.option("--json", "as_json", is_flag=True, help="Print the answer as one line of JSON.")
@options.namespace
def find(name: str, timeout: float, position: bool, frame: str, as_json: bool, namespace: str) -> None:
    """Ask the running detector whether NAME is in sight now.

    The exit status is 0 if it is found, 1 if absent, 3 with no camera, 4 with no detector, 5 if it was
    never taught, and 6 if a position was asked for and it was seen without one.
    """
    with options.ros_client(namespace, "spor find") as client:
        answer = client.find(name, timeout, position, frame)
    click.echo(json.dumps({"name": name} | answer.to_json()) if as_json else f"{name}: {answer}")
    raise SystemExit(answer.outcome.value)
