"""What several subcommands share."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click
from tqdm import tqdm

from ..config import (
    AUTO,
    DEFAULT_MIN_SIZE,
    EFFORTS,
    MIN_SIZE_RANGE,
    NORMAL,
    VERIFIERS,
    parse_box,
    parse_point,
)
from ..errors import InputError
from ..recognisers import DEFAULT, METHODS

if TYPE_CHECKING:
    from ..ros.client import Client
    from ..teaching.review import Review

log = logging.getLogger(__name__)

Item = TypeVar("Item")

sources = click.argument(
    "sources", metavar="SOURCE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
models = click.option(
    "--models",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The library of taught objects.  [default: ~/.ros/spor/models]",
)
min_size = click.option(
    "--min-size",
    type=click.IntRange(*MIN_SIZE_RANGE),
    default=DEFAULT_MIN_SIZE,
    show_default=True,
    help="The longer side of the smallest object to find, in pixels of a 640x480 frame.",
)
effort = click.option(
    "--effort",
    type=click.Choice(EFFORTS),
    default=NORMAL,
    show_default=True,
    help="How much time the search may take.",
)
verifier = click.option(
    "--verifier",
    type=click.Choice(VERIFIERS),
    default=AUTO,
    show_default=True,
    help="auto uses the pretrained verifier if it is installed.",
)
method = click.option(
    "--method", type=click.Choice(METHODS), default=DEFAULT, help="paper is SPOR as it was published."
)
threads = click.option(
    "--threads", type=click.IntRange(min=1), default=1, show_default=True, help="For OpenCV and BLAS."
)
topic = click.option("--topic", help="A bag's image topic, if it has several cameras.")
no_depth = click.option("--no-depth", is_flag=True, help="Leave a bag's depth out.")
frame = click.option(
    "--frame",
    metavar="N",
    type=click.IntRange(min=0),
    default=0,
    help="The frame of a video or bag, as `spor detect` numbers it.",
)
sheet = click.option(
    "--sheet",
    metavar="FILE.png",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to save the sheet.  [default: in ~/.cache/spor_ros/sheets]",
)
drawings = click.option(
    "--draw",
    "drawings",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save annotated pictures and videos here.",
)
json_lines = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each frame.")
in_frame = click.option("--frame", metavar="FRAME", default="", help="Give positions in this frame of TF.")
namespace = click.option("--namespace", default="/spor", show_default=True, help="Of the running nodes.")


def parsed_by(parse: Callable[[str], list[float]]) -> Callable:
    return lambda _context, _option, text: None if text is None else parse(text)


def box(meaning: str) -> Callable:
    return click.option("--box", metavar="X,Y,W,H", callback=parsed_by(parse_box), help=meaning)


def points(name: str, meaning: str) -> Callable:
    return click.option(
        name,
        metavar="X,Y",
        multiple=True,
        callback=lambda _, __, texts: [*map(parse_point, texts)],
        help=meaning,
    )


def ros_client(namespace: str, command: str) -> "Client":
    try:
        from ..ros.client import Client
    except ImportError as error:
        raise InputError(f"{command} needs a sourced ROS 2 with vision_msgs ({error})") from error
    return Client(namespace)


def tell(review: "Review") -> None:
    click.echo("\n".join(review.lines))
    for warning in review.warnings:
        log.warning("Warning: %s", warning)


def with_progress(frames: Iterable[Item], count: int | None = None) -> Iterable[Item]:
    """Shows a bar on standard error, if that is a terminal and the work takes a while."""
    return tqdm(frames, total=count or None, unit=" frames", disable=None, leave=False, delay=0.3)
