"""Curvilinear objects and the paper's method, through the same library, detector and command."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import explained, names, overlap, save
from test_command import json_lines, spor
from test_lessons import text_of

from demo import cables
from demo.cables import ARCH, BLUE, RED, Cable
from demo.scene import MUG, photograph, portrait
from spor_ros import Detector, InputError, Library, Tracker

TAUGHT, BENT = cables.photograph(Cable(BLUE)), cables.photograph(Cable(BLUE, ARCH))


@pytest.mark.parametrize("place", [("--box", text_of(TAUGHT.box())), ("--point", "330,250"), ()])
def test_a_cable_is_taught_by_box_click_or_mask(tmp_path, place):
    picture = save(tmp_path / "lead.png", TAUGHT.bgr, None if place else TAUGHT.masks[0])
    assert "1 view" in spor("train", "lead", picture, "--kind", "curvilinear", *place).stdout
    assert "curvilinear" in spor("list").stdout
    other = save(tmp_path / "other.png", cables.photograph(Cable(RED, ARCH)).bgr)
    ours, theirs = (line["detections"] for line in json_lines(save(tmp_path / "bent.png", BENT.bgr), other))
    assert (len(ours), theirs) == (1, [])
    assert overlap(ours[0]["box"], BENT.box()) > 0.9
    x, y = np.transpose(ours[0]["centreline"]).astype(int)
    assert BENT.masks[0][y, x].mean() > 0.95 * 255


def test_a_cable_and_a_mug_are_tracked_together(models):
    library = Library(models)
    library.teach("lead", TAUGHT.bgr, TAUGHT.masks[0], kind="curvilinear")
    assert library.teach("lead", BENT.bgr, BENT.masks[0]).kind == "curvilinear"
    with pytest.raises(InputError, match="is taught as rigid"):
        library.teach("mug", BENT.bgr, BENT.masks[0], kind="curvilinear")

    desk = cables.photograph().bgr
    desk[200:400, 200:400], tracker = portrait(MUG)[0], Tracker(Detector(models))
    ids = []
    for number in range(3):
        frame = cables.photograph(Cable(BLUE, np.add(ARCH, 4 * number)), desk=desk).bgr
        ids.append({each.name: each.track_id for each in tracker.update(frame, number / 30)})
    assert ids == [{"mug": 1, "lead": 2}] * 3
    assert "No stage lost" in explained(tracker.detector, frame, "lead")
    assert "Segmentation lost it" in explained(tracker.detector, np.full_like(frame, (90, 99, 110)), "lead")


def test_the_background_silences_a_rail_of_the_cables_colour():
    rail = Cable(BLUE, ((30, 440), (300, 425), (600, 445)))
    room, both = cables.photograph(rail).bgr, cables.photograph(Cable(BLUE), rail, seed=1)
    Library().teach("lead", TAUGHT.bgr, TAUGHT.masks[0], kind="curvilinear")
    assert len(Detector(min_score=0.1).detect(both.bgr)) == 2
    Library().background.add([room])
    (only,) = Detector(min_score=0.1).detect(both.bgr)
    assert overlap(only.box, both.box(0)) > 0.9


def test_the_other_recognisers_are_not_even_imported_until_they_are_used(taught):
    program = (
        "import sys, numpy, spor_ros; spor_ros.Detector(sys.argv[1]).detect(numpy.ones((9, 9, 3), 'u1'))\n"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program, taught], text=True).split()
    assert "spor_ros.rigid" in modules
    assert not {"spor_ros.curvilinear", "spor_ros.paper"} & {*modules}


def test_the_papers_method_uses_the_same_library(tmp_path):
    shot = photograph(MUG)
    Library().teach("mug", shot.bgr, shot.masks[0])
    (line,) = json_lines(save(tmp_path / "scene.png", shot.bgr), "--method", "paper")
    (published,), default = Detector(method="paper").detect(shot.bgr), Detector().detect(shot.bgr)
    assert line["detections"] == [published.to_json()] != [default[0].to_json()]
    assert overlap(published.box, shot.box()) > 0.7
    assert names(default) == ["mug"]
    with pytest.raises(InputError, match="`method` must be"):
        Detector(method="sift")
