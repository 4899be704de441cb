"""Cues, the shortlist, merging and competition, on inputs whose answers are known."""

import cv2
import numpy as np
import pytest

from spor_ros.core.competition import compete
from spor_ros.core.match import Match
from spor_ros.core.observation import Observation
from spor_ros.core.polygons import box_round
from spor_ros.core.view import View
from spor_ros.rigid.colour import BINS
from spor_ros.rigid.frame import Frame
from spor_ros.rigid.light import NO_GAIN
from spor_ros.rigid.search.acceptance import merge
from spor_ros.rigid.search.correlation import shortlist
from spor_ros.rigid.search.cues import CUES
from spor_ros.rigid.search.evidence import measure
from spor_ros.rigid.sprites import make_sprite
from spor_ros.rigid.templates import make_templates

RED, GREY, BLUE = (40, 40, 200), (170, 170, 170), (200, 80, 40)
SQUARE = cv2.rectangle(np.zeros((200, 200), np.uint8), (68, 68), (131, 131), 255, cv2.FILLED)
PICTURE = np.where(SQUARE[..., None], RED, GREY).astype(np.uint8)


def cues_of(picture, linear=((64, 0), (0, 64))):
    """For a red square, posed where it was taught."""
    frame, taught = (Frame(Observation(each, min_size=16), NO_GAIN) for each in (picture, PICTURE))
    likelihood = np.zeros(BINS, np.float32)
    likelihood[taught.bins_at(np.array([(100, 100)]))] = 1
    templates, pose = make_templates([make_sprite(View(PICTURE, SQUARE), NO_GAIN)]), np.c_[linear, (100, 100)]
    values = measure(
        frame.pyramid, likelihood, templates, np.zeros(1, int), np.float32([pose]), np.float32([5])
    )
    return {cue.name: value for cue, (value,) in zip(CUES, values)}


def painted(corner, other_corner, colour):
    return cv2.rectangle(PICTURE.copy(), corner, other_corner, colour, cv2.FILLED)


@pytest.mark.parametrize(
    ("picture", "expected"),
    [
        (PICTURE, {"own_colour_inside": 1, "rim_as_taught": 1, "hue_differs": 0, "extra_inner_edges": 0}),
        (PICTURE, {"colour_leaks_over_the_outline": 0, "own_colour_in_the_surround": 0, "upright": 1}),
        (PICTURE, {"shear": 0, "too_small_to_check": 0, "naive_bayes_odds": 0.5, "holes_in_the_colour": 0}),
        (
            painted((0, 0), (200, 200), RED),
            {"colour_leaks_over_the_outline": 1, "visible_outline_on_an_edge": 0},
        ),
        (painted((0, 0), (200, 200), RED), {"own_colour_in_the_surround": 1, "own_colour_in_the_corners": 1}),
        (painted((0, 0), (99, 200), GREY), {"background_in_place_of_a_part": 0.5, "own_colour_inside": 0.5}),
        (painted((0, 0), (99, 200), BLUE), {"background_in_place_of_a_part": 0, "holes_in_the_colour": 0.5}),
    ],
)
def test_cues(picture, expected):
    cues = cues_of(picture)
    assert {name: cues[name] for name in expected} == pytest.approx(expected, abs=0.12)


def test_the_cues_of_a_pose():
    assert cues_of(PICTURE, ((-64, 0), (0, -64)))["upright"] == pytest.approx(-1)
    assert cues_of(PICTURE, ((128, 0), (0, 32)))["shear"] == pytest.approx(1.5)
    assert cues_of(PICTURE, ((16, 0), (0, 16)))["too_small_to_check"] == pytest.approx(0.5, abs=0.01)


def test_the_shortlist_drops_repeats_and_leaves_room_for_another_place():
    poses = np.float32([[(20, 0, x), (0, 20, 50)] for x in (50, 51, 50, 50, 150)])
    views, scores = np.array([0, 0, 1, 2, 0]), np.float32([9, 8, 7, 6, 1])
    assert shortlist(views, poses, scores, 4).tolist() == [0, 2, 4]
    assert shortlist(views, poses, scores, 8).tolist() == [0, 2, 3, 4]


@pytest.mark.parametrize(("floor", "kept"), [(0.0, [0, 2]), (4.0, [0]), (-1e3, [0, 2, 3])])
def test_merging_gives_each_place_once_with_the_mean_of_equal_votes(floor, kept):
    boxes = np.float32([(0, 0, 10, 10), (2, 0, 12, 10), (50, 0, 60, 10), (90, 0, 99, 10)])
    best, voted = merge(np.float32([5, 5, 3, -1]), boxes, floor)
    assert best.tolist() == kept
    assert voted[0] == pytest.approx([1, 0, 11, 10])


def square(name, log_odds, left, side):
    outline = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * side + left
    interior = np.float32(np.mgrid[0.1:0.9:8j, 0.1:0.9:4j].reshape(2, -1).T.copy()) * side + left
    return Match(
        name=name, model=None, log_odds=log_odds, box=box_round(outline), outline=outline, interior=interior
    )


@pytest.mark.parametrize(
    ("left", "side", "standing"),
    [(2, 50, ["best"]), (10, 20, ["best"]), (35, 50, ["best", "other"]), (-20, 120, ["best", "other"])],
    ids=["same place", "a part", "beside", "behind"],
)
def test_of_two_matches_on_the_same_pixels_the_better_stands(left, side, standing):
    matches = [square("other", 1, left, side), square("best", 2, 0, 50)]
    assert [match.name for match in compete(matches, Observation(PICTURE))] == standing
