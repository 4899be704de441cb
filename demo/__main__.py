"""Start both nodes, play a synthetic camera, teach a mug live, look away, and ask where it was."""

import math
import shutil
import sys
import tempfile
from pathlib import Path

import click
import cv2
import PIL.Image
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2D, Detection2DArray, Detection3DArray

from spor_ros.media.detection_messages import location_of
from spor_ros.media.drawing import write
from spor_ros.media.image_messages import decode_colour
from spor_ros.media.pictures import encode_png
from spor_ros.ros.qos import LATCHED
from spor_ros.ros.requests import teach_request

from .rig import Rig, keep_off_the_network, repeating
from .rover import Rover
from .scene import CARTON, DUCK, MALLET, MUG, photograph

RATE, FRAMES = 15, 60
WHITE = 255, 255, 255


def desk(progress):
    """From 0 to 1, the mug is carried off, turned far from its taught side, and put down behind a carton."""
    mug = MUG.at(
        320 + 95 * progress,
        275 - 45 * math.sin(math.pi * progress),
        size=170 - 45 * progress,
        distance=170 / (170 - 45 * progress),
        yaw=0.1 * round(14 * progress),
        roll=0.7 * math.sin(math.pi * progress),
    )
    duck, mallet = DUCK.at(150, 255, size=115, yaw=0.3), MALLET.at(555, 260, size=140, roll=-0.9)
    return photograph(
        mug, duck, mallet, CARTON.at(365 - 120 * (1 - progress), 350 - 25 * progress, size=95, distance=0.8)
    )


def describe(array):
    def one(found):
        hypothesis, centre = found.results[0].hypothesis, found.bbox.center.position
        return f"{hypothesis.class_id} #{found.id} {hypothesis.score:.2f} at {centre.x:.0f},{centre.y:.0f}"

    return " | ".join(sorted(map(one, array.detections))) or "nothing"


def captioned(message):
    drawing = decode_colour(message).copy()
    write(drawing, "synthetic scene", (0, 0), WHITE)
    return drawing


def save_gif(file, stills, film):
    """One palette for all frames, so that only what moves is stored."""
    frames = [PIL.Image.fromarray(bgr[..., ::-1]) for bgr in stills + film]
    palette = frames[-1].quantize(128, PIL.Image.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=0) for frame in frames)
    durations = [1200] * len(stills) + [2000 // RATE] * (len(film) - 1) + [1500]
    first.save(file, save_all=True, append_images=rest, duration=durations, loop=0)


@click.command(help=__doc__)
@click.option(
    "--picture", type=click.Path(dir_okay=False, path_type=Path), default="demo.png", show_default=True
)
@click.option(
    "--animation", type=click.Path(dir_okay=False, path_type=Path), help="Also save it all as a GIF."
)
def main(picture, animation):
    keep_off_the_network()
    with tempfile.TemporaryDirectory() as folder, Rig() as rig:
        models = shutil.copytree(Path(__file__).parents[1] / "models", Path(folder, "models"))
        click.echo("Starting the detector and the trainer. The first start compiles, for about a minute.")
        rig.start("detector", models=models)
        rig.start("trainer", models=models)
        answers, drawings = rig.listen(Detection2DArray, "detections"), rig.listen(Image, "debug_image")
        statuses = rig.listen(DiagnosticStatus, "training_status", LATCHED)
        known = rig.listen(Detection3DArray, "known_objects", LATCHED)
        teach, rover = rig.publisher(Detection2D, "teach"), Rover(rig, desk(0))

        with repeating(rover.send, RATE):
            rig.wait(lambda: answers)
            click.echo(
                f"The camera is synthetic. With the packaged objects it shows: {describe(answers[-1])}"
            )
            click.echo("Teaching the mug from a loose box.")
            teach.publish(teach_request("mug", rover.shot.loose_box()))
            if rig.wait(lambda: statuses)[0].level != DiagnosticStatus.OK:
                sys.exit(statuses[0].message)
            rig.wait(lambda: "mug" in describe(answers[-1]))
            untaught, moving = rig.wait(lambda: drawings)[0], len(drawings)
            for frame in range(FRAMES + 1):
                rover.shot, answered = desk(frame / FRAMES), len(answers)
                rig.wait(lambda answered=answered: len(answers) > answered)
                if frame % 10 == 0:
                    click.echo(f"frame {frame:2}: {describe(answers[-1])}")

            rover.facing_away, answered = True, len(answers)
            rig.wait(lambda: len(answers) > answered + RATE)
            click.echo(f"The robot turns round, and sees {describe(answers[-1])}. It remembers:")
            for thing in rig.wait(lambda: known and known[-1].detections):
                click.echo(f"  {thing.results[0].hypothesis.class_id} at {location_of(thing)}")

            rover.facing_away, answered = False, len(answers)
            rig.wait(lambda: len(answers) > answered + RATE and "mug" in describe(answers[-1]))
            click.echo(f"It turns back, and finds the mug from its new side: {describe(answers[-1])}")
            film = drawings[moving:]

    picture.write_bytes(encode_png(captioned(film[-1])))
    click.echo(f"Saved the last debug_image of the desk as {picture}")
    if animation:
        lesson, (x, y, width, height) = captioned(untaught), map(round, desk(0).loose_box())
        cv2.rectangle(lesson, (x, y), (x + width, y + height), WHITE, 2)
        write(lesson, "teach: mug", (x, y), WHITE)
        save_gif(animation, [captioned(untaught), lesson], [*map(captioned, film[::2])])


main()
