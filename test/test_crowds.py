"""Many instances, and objects that are much alike."""

import numpy as np
import pytest
from helpers import names, overlap

from demo import solids
from demo.scene import DUCK, MUG, Thing, photograph, portrait
from spor_ros import Detector, Library
from spor_ros.core.polygons import filled
from spor_ros.explaining import explain
from spor_ros.rigid.search.crowds import MAX_INSTANCES


def ducks(count):
    return [DUCK.at(55 + 105 * (n % 6), 175 + 82 * (n // 6), size=80, roll=0.1 * n) for n in range(count)]


@pytest.mark.parametrize("effort", ["fast", "normal", "thorough"])
def test_the_search_goes_on_until_it_has_every_instance(taught, effort):
    shot = photograph(*ducks(18))
    found = Detector(taught, effort=effort).detect(shot.bgr)
    assert names(found) == ["duck"] * 18
    assert all(max(overlap(each.box, shot.box(n)) for each in found) > 0.6 for n in range(18))


def test_no_more_instances_are_reported_than_the_limit(detector):
    assert names(detector.detect(photograph(*ducks(24)).bgr)) == ["duck"] * MAX_INSTANCES


def test_a_half_hidden_instance_loses_nothing_beside_a_plain_one(detector):
    hidden = MUG.at(440, 290, size=110), Thing(solids.carton, (165, 115, 60), 410, 330, 70)
    alone, beside = (
        max(each.score for each in detector.detect(photograph(*hidden, *more).bgr) if each.centre[0] > 320)
        for more in ([], [MUG.at(170, 280)])
    )
    assert beside == pytest.approx(alone, abs=0.1)


def test_what_was_taught_beats_a_mirror_image(tmp_path):
    bgr, mask = portrait(DUCK)
    Library(tmp_path).teach("right", bgr, mask)
    Library(tmp_path).teach("left", np.fliplr(bgr).copy(), np.fliplr(mask).copy())
    detector = Detector(tmp_path)
    for roll in range(6):
        picture = photograph(DUCK.at(320, 270, roll=roll)).bgr
        assert names(detector.detect(picture)) == ["right"]
        assert names(detector.detect(np.fliplr(picture).copy())) == ["left"]


def test_parts_that_are_only_a_little_handed_are_told_apart(tmp_path):
    def lying(hand, turn):
        corners = np.array([(-50, 35), (50, 35), (50, -20), (8, -48), (-50, -32)]) * (hand, 1) @ [1, 1j]
        corners = 320 + 270j + corners * np.exp(1j * turn)
        mask = filled(np.column_stack([corners.real, corners.imag]), (480, 640))
        return np.where(mask[..., None] > 0, np.uint8([200, 90, 30]), photograph().bgr), mask

    hands = {"left": -1, "right": 1}
    for name, hand in hands.items():
        Library(tmp_path).teach(name, *lying(hand, 0))
    detector = Detector(tmp_path)
    for name, hand in hands.items():
        assert [names(detector.detect(lying(hand, turn)[0])) for turn in range(6)] == [[name]] * 6


@pytest.mark.parametrize("yaws", [(0,), (0, 1.3), (0, 3)])
@pytest.mark.parametrize("size", [0, 130])
def test_a_ball_does_not_pass_for_a_mug_of_its_colour(tmp_path, yaws, size):
    """The desk has a small one of its own."""
    for yaw in yaws:
        Library(tmp_path).teach("mug", *portrait(MUG._replace(yaw=yaw)))
    balls = [Thing(solids.ball, MUG.colour, 300, 280, size)] * bool(size)
    assert Detector(tmp_path).detect(photograph(*balls).bgr) == []


def test_many_objects_leave_their_search_to_those_whose_colours_are_in_sight(models):
    for number, colour in enumerate([(200, 40, 200), (220, 200, 0), (130, 0, 255)]):
        Library(models).teach(f"absent {number}", *portrait(MUG._replace(colour=colour)))
    detector, bgr = Detector(models), photograph(DUCK.at(320, 270, size=45)).bgr
    run = detector.run(detector.observe(bgr))
    assert names(run.detections) == ["duck"]
    regions = {name: stages.regions.shape[1] for name, stages in run.seen.searches.items()}
    assert regions["duck"] > 0 == regions["absent 0"] == regions["absent 1"]
    assert "its taught colours are not in sight" in explain(detector, run, "absent 0").verdict
