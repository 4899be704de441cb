"""spor train"""

from pathlib import Path

import click

from ..recognisers import KINDS
from . import options

LIVE_SECONDS = 30.0


@click.command()
@click.argument("name")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=click.Path(path_type=Path))
@options.box("A loose box round the object, in pixels.")
@options.points("--point", "A pixel of the object. Repeat it to add a part.")
@options.points("--outside", "A pixel that is not the object's, to take a part away. It may be repeated.")
@click.option("--select", is_flag=True, help="Drag the box in a window.")
@click.option(
    "--kind", type=click.Choice(KINDS), help="curvilinear is for cables and pens.  [default: rigid]"
)
@click.option("--live", is_flag=True, help="Teach through the running trainer node, from its camera.")
@click.option("--track", is_flag=True, help="Take the pictures as frames of a video.")
@click.option("--force", is_flag=True, help="Teach even a view that is unlike all the object's others.")
@click.option("--not", "is_not", is_flag=True, help="Mark the thing there as a false alarm of NAME.")
@options.frame
@click.option(
    "--seconds",
    type=click.FloatRange(min=0),
    help=f"How long to follow the object.  [default: to the end, or {LIVE_SECONDS:g} for a camera]",
)
@options.topic
@options.no_depth
@options.sheet
@options.namespace
@options.models
def train(
    name: str,
    sources: tuple[Path, ...],
    box: list[float] | None,
    point: list[list[float]],
    outside: list[list[float]],
    select: bool,
    kind: str | None,
    live: bool,
    track: bool,
    force: bool,
    is_not: bool,
    frame: int,
    seconds: float | None,
    topic: str | None,
    no_depth: bool,
    sheet: Path | None,
    namespace: str,
    models: Path | None,
) -> None:
    """Add views of the object NAME from pictures, folders, videos, rosbags or a webcam (/dev/video0).

    X.mask.png, X_mask.png or masks/X.png is the mask of X.png or X.jpg. With no mask, the object is cut out
    at the box or the point, or else by transparency, or else out of the whole picture. In a stream it is then
    followed, and each new side of it is kept. If any picture cannot be used, none is added.

    With --not, the thing at the box or the point of one picture or frame no longer passes for NAME.
    """
    if sum(map(bool, (box, point, select))) > 1:
        raise click.UsageError("Give only one of --box, --point and --select.")
    if is_not and (live or track or seconds or kind or outside or sheet or len(sources) != 1):
        raise click.UsageError(
            "--not marks one picture or frame. Give one SOURCE, with --box, --point or --select, "
            "and besides only --frame, --topic, --force and --models."
        )
    if live:
        if sources or select or track or frame or topic or no_depth or sheet or models:
            raise click.UsageError(
                "--live uses the trainer's camera and library, and takes only --box, --point, --outside, "
                "--kind, --force, --seconds and --namespace."
            )
        with options.ros_client(namespace, "spor train --live") as client:
            limit = LIVE_SECONDS if seconds is None else seconds
            click.echo(client.teach(name, box, point, kind, limit, force, outside))
        return
    if not sources:
        raise click.UsageError("Give a SOURCE, or --live.")

    from ..resources import collect_garbage_seldom, use_threads

    collect_garbage_seldom()  # before the imports, which make most of the objects
    from ..library import Library
    from ..media.clips import one_shot, open_clips
    from ..media.selection import select_box
    from ..teaching.lesson import Lesson

    use_threads(1)  # the matrices are too small to gain from more
    if is_not:
        library = Library(models)
        taught, image = library.require(name), one_shot(sources[0], frame, topic).decode()
        mark = library.mark(name, image, select_box(image) if select else box, point=point, force=force)
        scored = f"scored {mark.score:.2f}" if mark.score else "was no candidate in this picture alone"
        click.echo(f"Marked as not {taught.name!r}: a thing that {scored}. `spor restore` undoes it.")
        return
    lesson = Lesson(Library(models), name, kind, select_box if select else box, point, force, outside)
    for clip in open_clips(sources, topic, with_depth=not no_depth):
        duration = LIVE_SECONDS if clip.live and seconds is None else seconds
        lesson.add_clip(clip, track, frame, duration, options.with_progress)
    options.tell(lesson.finish(sheet=sheet))
