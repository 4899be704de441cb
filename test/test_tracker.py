import cv2
import numpy as np
import pytest
from helpers import names, overlap

from demo.scene import CARTON, DUCK, MUG, photograph, portrait
from spor_ros import Detector, Library, Tracker
from spor_ros.core.match import Match
from spor_ros.core.observation import Observation
from spor_ros.tracking.schedule import RECALL_TIME, Schedule
from spor_ros.tracking.tracks import MAX_INSTANCES, Tracks


@pytest.fixture
def play(detector):
    tracker = Tracker(detector)
    return lambda frames: [tracker.update(frame, index / 30) for index, frame in enumerate(frames)]


def test_one_id_through_motion_rotation_and_blur(play):
    shots = [photograph(DUCK.at(150 + 8 * n, 260, roll=n / 8)) for n in range(40)]
    results = play(cv2.blur(shot.bgr, (15 if 15 < n < 22 else 1, 1)) for n, shot in enumerate(shots))
    assert [[each.track_id for each in found] for found in results] == [[1]] * 40
    assert min(overlap(found[0].box, shot.box()) for found, shot in zip(results, shots)) > 0.7


def test_a_hidden_twin_is_not_reported_and_keeps_its_id(play):
    twins = MUG.at(180, 270, size=120), MUG.at(400, 250, size=120)
    both, one = photograph(*twins).bgr, photograph(*twins, CARTON.at(180, 270, size=230)).bgr
    results = play([both] * 3 + [one] * 30 + [both] * 6)
    ids = [[each.track_id for each in sorted(found, key=lambda each: each.box)] for found in results]
    assert len(set(ids[0])) == 2
    assert ids[3:33] == [ids[0][1:]] * 30
    assert ids[-1] == ids[0]


@pytest.mark.parametrize("before", range(1, 6))
def test_a_new_object_is_reported_within_a_fifth_of_a_second(play, before):
    alone, joined = photograph(MUG).bgr, photograph(MUG, DUCK.at(130, 260)).bgr
    assert names(play([alone] * before + [joined] * 6)[-1]) == ["duck", "mug"]


def test_a_track_ends_with_its_object_even_beside_a_lookalike(play):
    beside_the_red_ball = photograph(MUG.at(460, 165, size=110)).bgr
    results = play([beside_the_red_ball] * 5 + [photograph().bgr] * 5)
    assert [len(found) for found in results] == [1] * 5 + [0] * 5


def test_tracks_start_afresh_when_time_steps_back(detector):
    tracker, frame = Tracker(detector), photograph(MUG).bgr
    assert [tracker.update(frame, seconds)[0].track_id for seconds in (5, 5.1, 1, 1.1)] == [1, 1, 2, 2]


def test_instances_are_bounded_even_with_no_threshold(detector, play):
    detector.min_score, detector.objects = 0, ["bottle"]
    results = play(photograph(DUCK.at(100 + 11 * n, 260)).bgr for n in range(40))
    assert 3 <= max(map(len, results)) <= MAX_INSTANCES


def test_teaching_another_view_loses_neither_a_frame_nor_the_id(models):
    tracker, frame = Tracker(Detector(models)), photograph(MUG).bgr
    assert [each.track_id for each in tracker.update(frame, 0)] == [1]
    Library(models).teach("mug", *portrait(MUG._replace(yaw=1)))
    tracker.detector.library.refresh()
    assert [each.track_id for each in tracker.update(frame, 0.01)] == [1]


def test_of_too_many_instances_the_best_are_reported():
    tracks, points = Tracks(), np.zeros((3, 2), np.float32)
    matches = [
        Match(
            name="dot",
            model=None,
            log_odds=50 - n,
            box=np.array([n, 0, n + 1, 1]),
            outline=points,
            interior=points,
        )
        for n in range(2 * MAX_INSTANCES)
    ]
    tracks.update(matches, Observation(photograph().bgr), {"dot": 0}, holdable=(), continuous=False)
    assert [track.match.log_odds for track in tracks.in_sight] == list(range(50, 50 - MAX_INSTANCES, -1))


@pytest.mark.parametrize(("cost", "count"), [(RECALL_TIME, 15), (4 * RECALL_TIME, 5)])
def test_a_slow_machine_makes_fewer_recalls(cost, count):
    schedule, made = Schedule(), 0
    for number in range(30):
        for _ in schedule.recalls(["mug"], [], number / 30, 1 / 30):
            schedule.charge(cost)
            made += 1
    assert made == count
