"""Floors a little under the figures for streams in docs/benchmarks.md."""

from functools import cache

import pytest

from benchmark.streams import play, tricks_on
from benchmark.videos import Video, read_picture, reports_of
from spor_ros import Detector, Tracker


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


@pytest.mark.parametrize(("first", "lead"), [(2, 2), (3, -2), (5, 6)])
def test_a_white_dish_stays_whole_whenever_the_camera_looks_away(setting, photographs, first, lead):
    """It is found anew beside a white plate, and then the white balance jumps."""
    video, models, away, _ = setting("dish")
    shots = (
        (away, []) if max(n + lead, 0) // video.rate % 3 == 2 else (video.frame(n), video.labels[n])
        for n in range(first, 400)
    )
    assert video.judge(shots, reports_of(Tracker(Detector(models))))["recall"] > 0.9
