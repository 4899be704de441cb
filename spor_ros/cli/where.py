"""spor where"""

import json

import click

from . import options

NOTHING, NO_DETECTOR = 1, 4  # exit codes, as of `spor find`


@click.command()
@click.argument("name", required=False)
@options.in_frame
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each thing.")
@options.namespace
def where(name: str | None, frame: str, as_json: bool, namespace: str) -> None:
    """Ask the running detector where things were last seen, or those called NAME.

    The exit status is 0 if any is remembered, 1 if none is, and 4 with no detector.
    """
    with options.ros_client(namespace, "spor where") as client:
        things = client.where(name, frame)
    if not things:
        reason = "no detector" if things is None else "nothing is remembered"
        click.echo(f"{name}: {reason}" if name else reason, err=True)
        raise SystemExit(NO_DETECTOR if things is None else NOTHING)
    for thing in things:
        box = thing.location
        fields = {"name": thing.name, "score": thing.score, "stamp": thing.seen, "location": box.to_json()}
        size = " x ".join(f"{side:.3f}" for side in box.extent)
        line = f"{thing.name} {box.instance}: at {box}, {size} m, last seen at {thing.seen:.1f} s"
        click.echo(json.dumps(fields) if as_json else line)
