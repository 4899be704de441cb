"""SPOR as published, from teaching to detections, in the paper's own easy setting."""

import itertools

import cv2
import numpy as np
import pytest
from helpers import found_by, overlap

from demo.scene import DUCK, MALLET, photograph, portrait
from spor_ros import Detector, InputError
from spor_ros.core.arrays import from_arrays, to_arrays
from spor_ros.core.images import without_colour
from spor_ros.core.view import View
from spor_ros.paper.fit import fit_model
from spor_ros.paper.model import Model
from spor_ros.paper.recogniser import PAPER_RECOGNISER

SHOT = photograph(DUCK.at(300, 280, size=190, roll=0.6))


@pytest.fixture(scope="module")
def duck():
    return fit_model([View(*portrait(DUCK))])


def ducks(model, bgr, min_score=0.5):
    return found_by(PAPER_RECOGNISER, {"duck": model}, bgr, min_score)


def test_a_plain_object_is_mostly_found_at_any_size_and_turn(duck):
    right = 0
    for size, roll in itertools.product((130, 170, 230), (0, 0.6, -2, 3)):
        shot = photograph(DUCK.at(300, 280, size=size, roll=roll))
        right += any(
            overlap(found.box, shot.box()) > 0.75 and np.cos(found.angle - roll) > np.cos(0.2)
            for found in ducks(duck, shot.bgr)
        )
    assert right >= 10


def test_pose_and_outline_are_in_the_frames_pixels(duck):
    found = ducks(duck, cv2.resize(SHOT.bgr, (3840, 2880)))[0]
    posed = cv2.warpAffine(portrait(DUCK)[1], found.pose / 6, (640, 480))
    outlined = cv2.fillPoly(np.zeros_like(posed), [(found.outline / 6).astype(np.int32)], (255,))
    for mask in posed, outlined:
        assert np.count_nonzero(mask & SHOT.masks[0]) / np.count_nonzero(mask | SHOT.masks[0]) > 0.8


def test_an_object_with_a_corner_hidden_can_be_found_whole(duck):
    x, y, width, height = SHOT.box()
    right = 0
    for corner in itertools.product((x, x + width), (y, y + height)):
        hidden = cv2.circle(SHOT.bgr.copy(), corner, int(0.25 * width), (110, 110, 110), cv2.FILLED)
        right += any(overlap(found.box, SHOT.box()) > 0.75 for found in ducks(duck, hidden))
    assert right == 4  # a larger cover brings outliers, which least squares cannot bear


def test_two_instances_come_best_first_and_the_threshold_holds(duck):
    shot = photograph(DUCK.at(190, 260, size=170), DUCK.at(400, 250, size=170, roll=1))
    first, second = ducks(duck, shot.bgr)
    assert 0.5 < second.score <= first.score <= 1
    assert all(max(overlap(each.box, shot.box(n)) for each in (first, second)) > 0.75 for n in (0, 1))
    assert ducks(duck, shot.bgr, (first.score + 1) / 2) == []


def test_nothing_is_found_on_the_empty_desk(duck):
    assert ducks(duck, photograph().bgr) == []


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (1, 16000), (16000, 1), (240, 320)])
def test_a_blank_frame_of_any_size_holds_nothing(duck, shape):
    assert ducks(duck, np.full((*shape, 3), DUCK.colour, np.uint8), 0) == []


def test_teaching_again_and_storing_change_nothing(duck):
    again = from_arrays(Model, to_arrays(fit_model([View(*portrait(DUCK))])))
    assert [each.to_json() for each in ducks(again, SHOT.bgr)] == [
        each.to_json() for each in ducks(duck, SHOT.bgr)
    ]


def test_the_view_that_matches_is_named():
    model = fit_model([View(*portrait(DUCK._replace(yaw=yaw))) for yaw in (2.8, 0)])
    assert ducks(model, SHOT.bgr)[0].view == 1


def test_a_grey_camera_has_one_search_area_and_needs_a_bare_scene():
    picture, mask = portrait(MALLET)
    frame = without_colour(cv2.copyMakeBorder(picture, 10, 30, 90, 30, cv2.BORDER_REPLICATE))
    (found,) = found_by(
        PAPER_RECOGNISER, {"mallet": fit_model([View(picture, mask)], grey=True)}, frame, {"mallet": 0.5}
    )
    assert overlap(found.box, np.add(cv2.boundingRect(mask), (90, 10, 0, 0))) > 0.75


def test_an_object_without_regions_is_refused():
    with pytest.raises(InputError, match="needs 3 interest regions"):
        fit_model([View(np.full((200, 200, 3), 90, np.uint8), portrait(DUCK)[1])])


def test_one_library_serves_both_methods(models):
    for method in "paper", "default":
        found = Detector(models, method=method, objects=["duck"]).detect(SHOT.bgr)[0]
        assert overlap(found.box, SHOT.box()) > 0.75
