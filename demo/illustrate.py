"""Draw the pictures of docs/method.md and docs/teach.md: python -m demo.illustrate docs/images"""

import tempfile
from pathlib import Path

import click
import cv2

from spor_ros import Detector, Library
from spor_ros.explaining import explain
from spor_ros.teaching.lesson import Lesson

from .scene import CARTON, DUCK, MUG, photograph, portrait

STAGES = "likelihood", "regions", "matches", "poses", "acceptance"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder):
    with tempfile.TemporaryDirectory() as models:
        Library(models).teach("mug", *portrait(MUG))
        scene = photograph(MUG.at(330, 270, roll=0.5, yaw=0.3), CARTON.at(270, 330, size=90)).bgr
        detector = Detector(models)
        for stage, tile in zip(STAGES, explain(detector, detector.run(detector.observe(scene)), "mug").tiles):
            cv2.imwrite(
                str(folder / f"{stage}.jpg"), cv2.resize(tile.bgr, (400, 300), None, 0, 0, cv2.INTER_AREA)
            )

        first, *later = (photograph(DUCK.at(330, 260, yaw=step / 10)) for step in range(20))
        lesson = Lesson(Library(models), "duck", box=first.loose_box())
        lesson.add_view(first.bgr, mask := lesson.cut(first.bgr))
        lesson.follow(first.bgr, mask, ((n / 10, shot.bgr) for n, shot in enumerate(later)), None, live=False)
        cv2.imwrite(str(folder / "sheet.jpg"), lesson.finish(sheet=Path(models, "sheet.png")).sheet)


main()
