"""Floors a little under the figures for streams in docs/benchmarks.md."""

from functools import cache

import cv2
import pytest

from benchmark.streams import play, tricks_on
from benchmark.tricks import WATCHED, moments, painted_out
from benchmark.videos import Video, read_picture, reports_of
from spor_ros import Detector, Tracker
from spor_ros.core.aim import Aim
from spor_ros.core.observation import Observation
from spor_ros.core.polygons import area_of, outline_of
from spor_ros.core.view import View
from spor_ros.cutting.cutout import cut_out
from spor_ros.teaching.pupil import Pupil


@pytest.fixture(scope="module")
def setting(photographs, tmp_path_factory):
    """A stream, its library, a picture of a corridor, and a stream from another room."""

    @cache
    def of(name):
        video, absent = (
            Video(photographs / "streams" / each)
            for each in (name, "bowl" if name == "kitchen" else "kitchen")
        )
        away = read_picture(photographs / "frames/empty/corridor-20.jpg")
        return video, video.teach(tmp_path_factory.mktemp(name)), away, absent

    return of


@pytest.mark.parametrize(
    ("name", "floor"), [("bowl", 0.97), ("cup-in-hand", 0.97), ("dish", 0.95), ("kitchen", 0.92)]
)
def test_a_thing_taught_from_one_box_is_reported_while_it_is_in_sight(setting, photographs, name, floor):
    whole, glances, absent = play(*setting(name))
    assert whole["recall"] >= floor
    assert glances["recall"] >= floor - 0.04
    assert max(whole["wrong"], glances["wrong"], absent["wrong"]) <= 2


def test_a_held_thing_leaves_no_ghost_and_is_found_in_another_room(setting, photographs):
    outcomes = tricks_on(*setting("cup-in-hand"), count=8)
    found = outcomes.pop("found in another room")
    assert sum(found) >= len(found) - 1 >= 5
    assert sum(map(sum, outcomes.values())) <= 1  # of 40; the glass of tea once passes for the missing cup


def test_a_white_bowl_that_is_taken_away_leaves_no_ghost_on_the_grey_desk(setting, photographs):
    video, models, *_ = setting("bowl")
    ghosts = [
        moment.haunts([], [painted_out(*shot) for shot in moment.shots[:WATCHED]])
        for moment in moments(video, Detector(models), 16)
    ]
    assert ghosts == [False] * 15


@pytest.mark.parametrize(("first", "lead"), [(2, 2), (3, -2), (5, 6)])
def test_a_white_dish_stays_whole_whenever_the_camera_looks_away(setting, photographs, first, lead):
    """It is found anew beside a white plate, and then the white balance jumps."""
    video, models, away, _ = setting("dish")
    shots = (
        (away, []) if max(n + lead, 0) // video.rate % 3 == 2 else (video.frame(n), video.labels[n])
        for n in range(first, 400)
    )
    assert video.judge(shots, reports_of(Tracker(Detector(models))))["recall"] > 0.9


def test_a_lesson_on_a_cup_in_a_hand_keeps_views_without_the_desk(setting, photographs):
    video = setting("cup-in-hand")[0]
    (lesson,), seen = video.lessons.values(), Observation(video.frame(0))
    mask = cut_out(seen, Aim(lesson["box"])).mask
    pupil = Pupil(seen, mask, [View(seen.bgr, mask)], room=24)
    for number in range(1, len(video) // 2):
        pupil.watch(Observation(video.frame(number), number / video.rate))
    outlines = [outline_of(view.mask) for view in pupil.views]
    assert len(outlines) >= 8
    assert min(area_of(each) / area_of(cv2.convexHull(each)) for each in outlines) > 0.85  # a cup is convex
