import math
import subprocess
import sys

import cv2
import numpy as np
import pytest
from conftest import THINGS
from helpers import names, overlap

from demo.scene import BOTTLE, CARTON, DUCK, MALLET, MUG, photograph, portrait
from spor_ros import Detector, InputError, Library
from spor_ros.media.drawing import label_image


@pytest.mark.parametrize("name", THINGS)
@pytest.mark.parametrize(("size", "roll"), [(60, 0), (140, 0.6), (140, 3), (200, -2), (420, 0)])
def test_an_object_is_found_at_any_size_and_turn(detector, name, size, roll):
    shot = photograph(THINGS[name].at(300, 260, size=size, roll=roll))
    found = detector.detect(shot.bgr)[0]
    assert found.name == name
    assert overlap(found.box, shot.box()) > 0.7
    assert abs(math.remainder(found.angle - roll, math.tau)) < 0.2


def test_clutter_in_the_objects_colours_is_not_reported(detector):
    assert detector.detect(photograph().bgr) == []


def test_each_of_many_instances_is_found(detector):
    ducks = [DUCK.at(90 + 115 * (n % 5), 215 + 105 * (n // 5), size=85 + 3 * n, roll=n) for n in range(10)]
    shot = photograph(*ducks)
    found = detector.detect(shot.bgr)
    assert names(found) == ["duck"] * 10
    assert all(max(overlap(each.box, shot.box(n)) for each in found) > 0.7 for n in range(10))
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


def test_the_box_includes_hidden_parts_and_ends_with_the_frame(detector):
    shot = photograph(MUG.at(300, 250), DUCK.at(598, 250), CARTON.at(255, 305, size=90))
    found = {each.name: each for each in detector.detect(shot.bgr)}
    assert overlap(found["mug"].box, shot.box(0)) > 0.85
    assert found["duck"].box[0] + found["duck"].box[2] == 640


def test_a_mask_leaves_out_what_is_hidden_and_nothing_else(detector):
    shot = photograph(MUG.at(300, 250), CARTON.at(255, 295, size=100), DUCK.at(500, 270))
    labels = label_image(shot.bgr.shape, detector.detect(shot.bgr), {"mug": 0, "duck": 1})
    mug, carton, duck = (mask > 0 for mask in shot.masks)
    assert (labels[mug & carton] == 0).mean() < 0.25
    assert (labels[mug & ~carton] == 0).mean() > 0.9
    assert (labels[duck] == 1).mean() > 0.93


def test_a_small_thing_is_found_in_a_large_frame(taught):
    frame = cv2.resize(photograph().bgr, (3840, 2160))
    shot = photograph(DUCK.at(320, 270, size=34))
    frame[1200:1260, 1900:1960] = shot.bgr[240:300, 290:350]
    assert max(shot.box()[2:]) <= 28
    assert Detector(taught, objects=["duck"]).detect(frame) == []
    (found,) = Detector(taught, objects=["duck"], min_size=4.6).detect(frame)
    assert found.centre == pytest.approx((1930, 1230), abs=4)


def test_the_pose_maps_the_taught_picture_onto_the_frame(detector):
    shot = photograph(MALLET.at(300, 250, roll=1))
    (found,) = detector.detect(shot.bgr)
    warped = cv2.warpAffine(portrait(MALLET)[1], found.pose, (640, 480))
    assert np.count_nonzero(warped & shot.masks[0]) / np.count_nonzero(warped | shot.masks[0]) > 0.75
    assert found.axis == pytest.approx(1 - math.pi / 2, abs=0.08)


def test_twins_in_shape_or_in_colour_get_their_own_names(tmp_path):
    blue = (200, 110, 50)
    twins = {"red mug": MUG, "blue mug": MUG._replace(colour=blue), "blue duck": DUCK._replace(colour=blue)}
    for name, thing in twins.items():
        Library(tmp_path).teach(name, *portrait(thing))
    shot = photograph(*(thing.at(140 + 170 * n, 270, roll=0.3) for n, thing in enumerate(twins.values())))
    found = sorted(Detector(tmp_path).detect(shot.bgr), key=lambda each: each.box)
    assert [each.name for each in found] == list(twins)


def test_the_view_that_fits_is_named(tmp_path):
    for yaw in 0, 1.3:
        Library(tmp_path).teach("duck", *portrait(DUCK._replace(yaw=yaw)))
    detector = Detector(tmp_path)
    assert [detector.detect(photograph(DUCK._replace(yaw=yaw)).bgr)[0].view for yaw in (0.1, 1.2)] == [0, 1]


@pytest.mark.parametrize("gains", [(0.4, 0.4, 0.4), (0.6, 0.9, 1.15), (1.15, 0.9, 0.65)])
def test_the_light_may_change(detector, gains):
    shot = photograph(MUG.at(200, 270), BOTTLE.at(380, 240))
    assert names(detector.detect(cv2.transform(shot.bgr, np.diag(gains)))) == ["bottle", "mug"]


def test_the_teaching_pictures_size_does_not_matter(tmp_path):
    Library(tmp_path).teach("mug", *(cv2.resize(each, None, fx=16, fy=16) for each in portrait(MUG)))
    assert names(Detector(tmp_path).detect(photograph(MUG._replace(size=70)).bgr)) == ["mug"]


def test_a_result_does_not_depend_on_earlier_pictures(detector):
    picture = photograph(MUG).bgr
    first = [each.to_json() for each in detector.detect(picture)]
    detector.detect(photograph(DUCK).bgr)
    assert first
    assert [each.to_json() for each in detector.detect(picture)] == first


@pytest.mark.parametrize("shape", [(1, 1, 3), (1, 900, 3), (900, 2, 3), (33, 17), (480, 640, 4)])
@pytest.mark.parametrize("top", [1, 256])
def test_blank_and_noisy_pictures_of_any_shape_show_nothing(detector, shape, top):
    assert detector.detect(np.random.default_rng(0).integers(top, size=shape, dtype=np.uint8)) == []


@pytest.mark.parametrize(
    ("picture", "cause"),
    [(None, "NoneType"), (np.zeros((9, 9, 3)), "float64"), (np.zeros((0, 9, 3), np.uint8), "empty")],
)
def test_what_is_no_picture_is_refused(detector, picture, cause):
    with pytest.raises(InputError, match=cause):
        detector.detect(picture)


def test_only_the_nodes_need_ros():
    program = (
        "import sys, spor_ros.cli, spor_ros.media.image_messages; from spor_ros import *; print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "spor_ros.tracker" in modules
    assert not [name for name in modules if name == "rclpy" or name.endswith("_msgs")]
