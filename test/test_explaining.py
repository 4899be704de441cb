import cv2
import pytest
from helpers import explained, save
from test_command import spor
from test_lessons import film, text_of

from demo import solids
from demo.scene import CARTON, DUCK, MALLET, MUG, photograph, portrait
from spor_ros import Detector, Library


@pytest.mark.parametrize(
    ("name", "things", "words"),
    [
        ("mug", [MUG], ["No stage lost"]),
        ("mug", [MUG._replace(colour=(60, 200, 60))], ["colours", "in this light"]),
        ("mug", [MUG._replace(size=20)], ["smaller than", "min_size"]),
        ("duck", [DUCK._replace(solid=CARTON.solid)], ["Acceptance lost it", "from this side"]),
        ("mallet", [MALLET, CARTON.at(320, 215, size=120)], ["Acceptance lost it", "partly hidden"]),
    ],
)
def test_the_verdict_names_the_cause(detector, name, things, words):
    shot = photograph(*things)
    verdict = explained(detector, shot.bgr, name, shot.loose_box())
    assert all(word in verdict for word in words), verdict


def test_a_high_threshold_a_twin_and_the_background_are_each_blamed(models):
    shot = photograph(MUG)
    assert "lower its threshold to 0.99" in explained(Detector(models, min_score=1), shot.bgr, "mug")
    tin = photograph(MUG._replace(solid=solids.tin).at(200, 270, size=120)).bgr
    Library(models).background.add([tin])
    assert "The background lost it" in explained(Detector(models, min_score=0.3), tin, "mug")
    Library(models).teach("cup", *portrait(MUG))
    assert "as 'cup' explains" in explained(Detector(models), shot.bgr, "mug")


def test_the_command_explains_a_frame_of_a_video(tmp_path, taught):
    shot = photograph(DUCK)
    video, sheet = film(tmp_path / "run.avi", [0 * shot.bgr, shot.bgr]), tmp_path / "sheet.png"
    common = "--models", taught, "--sheet", sheet
    assert "The search area lost it" in spor("explain", video, "duck", *common).stdout
    assert (
        "No stage"
        in spor("explain", video, "duck", "--frame", 1, "--box", text_of(shot.box()), *common).stdout
    )
    assert cv2.imread(str(sheet)).shape[1] > 1500
    assert "'dog' is not taught" in spor("explain", save(tmp_path / "a.png", shot.bgr), "dog", *common).output
