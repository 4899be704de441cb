"""Holding and learning, on a duck that turns until its one taught view no longer fits."""

import math

import cv2
import numpy as np
import pytest
from helpers import overlap, turned_duck

from demo import cables, solids
from demo.scene import BOTTLE, CARTON, DUCK, MUG, photograph
from spor_ros import Detector, Library, Tracker
from spor_ros.explaining import explain
from spor_ros.tracking.memory import MAX_VIEWS

TURNING = [photograph(turned_duck(n / 32).at(300 + n, 260)) for n in range(33)]
FRAMES, AWAY = [shot.bgr for shot in TURNING], [photograph().bgr] * 40
MOVED = photograph(turned_duck(1).at(170, 280))


def play(tracker, frames, first=0):
    return [tracker.update(frame, number / 15) for number, frame in enumerate(frames, first)]


def test_a_thing_is_held_as_it_turns_away_from_its_taught_side(detector):
    assert detector.detect(FRAMES[-1]) == []
    found = [only for (only,) in play(Tracker(detector), FRAMES)]
    assert {each.track_id for each in found} == {1}
    assert min(overlap(each.box, shot.box()) for each, shot in zip(found, TURNING)) > 0.8
    assert [each.held for each in (found[0], found[-1])] == [False, True]
    assert 0.5 < found[-1].score < found[-2].score < found[0].score


@pytest.mark.parametrize(
    "instead",
    [(), (turned_duck(1).at(332, 260), CARTON.at(332, 260, size=260)), (BOTTLE.at(332, 260),)],
    ids=["taken away", "covered", "swapped"],
)
def test_a_held_thing_leaves_no_ghost(detector, instead):
    results = play(Tracker(detector), FRAMES + [photograph(*instead).bgr] * 5)
    assert results[len(FRAMES) - 1][0].held
    assert "duck" not in {each.name for found in results[len(FRAMES) + 1 :] for each in found}


def test_a_held_thing_survives_a_dimmed_lamp(detector):
    tracker = Tracker(detector, learn=False)
    ((found,),) = play(tracker, [*FRAMES, cv2.convertScaleAbs(FRAMES[-1], alpha=0.6)])[-1:]
    assert (found.held, found.track_id) == (True, 1)


@pytest.mark.parametrize(("learn", "forget", "count"), [(True, False, 1), (False, False, 0), (True, True, 0)])
def test_a_learnt_view_finds_the_thing_in_another_place(models, learn, forget, count):
    tracker = Tracker(Detector(models), learn=learn)
    before = {file: file.read_bytes() for file in models.rglob("*.*") if file.is_file()}
    play(tracker, FRAMES + AWAY)
    if forget:
        tracker.forget()
    found = play(tracker, [MOVED.bgr] * 4, len(FRAMES + AWAY))[-1]
    assert [overlap(each.box, MOVED.box()) > 0.8 for each in found] == [True] * count
    assert before == {file: file.read_bytes() for file in models.rglob("*.*") if file.is_file()}


def test_a_mug_that_has_turned_its_handle_away_is_not_found_in_a_ball_of_its_colour(tmp_path):
    taught = photograph(MUG)
    Library(tmp_path).teach("mug", taught.bgr, taught.masks[0])
    turning = [photograph(MUG.at(400, 250, size=150 - 1.43 * n, yaw=n / 20, roll=0.3)).bgr for n in range(29)]
    results = play(Tracker(Detector(tmp_path)), turning + turning[-1:] * 8 + AWAY[:15])
    assert [len(found) for found in results] == [1] * 37 + [0] * 15


def test_a_doubtful_find_is_never_learnt_however_often_it_is_seen(detector):
    detector.min_score, tracker = 0.1, Tracker(detector)
    tin = photograph(MUG._replace(solid=solids.tin).at(200, 270, size=120)).bgr
    assert all(play(tracker, [tin] * 20))
    assert not tracker._past.memories


def test_learnt_views_are_bounded(detector):
    tracker = Tracker(detector)
    play(tracker, (photograph(DUCK._replace(yaw=n / 20)).bgr for n in range(126)))
    assert 4 <= len(tracker._past.memories["duck"].model.templates.outline) <= MAX_VIEWS + 2


def test_a_replay_gives_the_same_result(detector):
    first, second = (
        [
            [each.to_json() for each in found]
            for found in play(Tracker(detector), FRAMES + AWAY[:5] + FRAMES[::-1])
        ]
        for _ in range(2)
    )
    assert first == second
    assert first[len(FRAMES) + 6]


def test_twins_keep_their_ids_when_they_cross(detector):
    shots = [photograph(DUCK.at(150 + 8 * n, 235), DUCK.at(470 - 8 * n, 285)) for n in range(41)]
    results = play(Tracker(detector), (shot.bgr for shot in shots))
    ids = [[each.track_id for each in sorted(results[n], key=lambda each: each.box[1])] for n in (0, -1)]
    assert ids[0] == ids[1]
    assert len(set(ids[0])) == 2


@pytest.mark.parametrize("shape", ["block", "disc"])
def test_a_still_symmetric_thing_keeps_its_angle_and_says_that_it_is_unknown(tmp_path, rng, shape):
    mask = np.zeros((480, 640), np.uint8)
    if shape == "block":
        cv2.rectangle(mask, (270, 170), (335, 300), 255, cv2.FILLED)
    else:
        cv2.circle(mask, (300, 240), 55, 255, cv2.FILLED)
    picture = np.where(mask[..., None], (40, 60, 200), (168, 176, 180))
    frames = [(picture + rng.normal(0, 3, picture.shape)).astype(np.uint8) for _ in range(30)]
    Library(tmp_path).teach(shape, frames[0], mask)
    found = [only for (only,) in play(Tracker(Detector(tmp_path)), frames)]
    assert max(abs(math.remainder(each.angle - found[0].angle, math.tau)) for each in found) < 0.1
    assert not any(each.angle_is_known for each in found)


def test_the_angle_of_a_mug_is_known(detector):
    assert detector.detect(photograph(MUG).bgr)[0].angle_is_known


def test_explain_gives_the_tracked_score_and_says_that_it_is_held(detector):
    (reported,), tracker = play(Tracker(detector), FRAMES)[-1], Tracker(detector)
    play(tracker, FRAMES[:-1])
    verdict = explain(
        detector, tracker.run(detector.observe(FRAMES[-1], (len(FRAMES) - 1) / 15)), "duck"
    ).verdict
    assert f"score {reported.score:.2f}, only because it has been held" in verdict
    assert "--not --box" in verdict


def test_a_cable_is_followed_between_searches(tmp_path):
    Library(tmp_path).teach("lead", *cables.portrait(cables.Cable(cables.BLUE)), kind="curvilinear")
    tracker, searches = Tracker(Detector(tmp_path)), 0
    for n in range(16):
        shot = cables.photograph(cables.Cable(cables.BLUE, np.add(cables.ARCH, (0, 5 * n))))
        run = tracker.run(tracker.detector.observe(shot.bgr, n / 30))
        assert [(each.track_id, overlap(each.box, shot.box()) > 0.85) for each in run.detections] == [
            (1, True)
        ]
        searches += len(run.seen.searches)
    assert searches <= 3


def test_a_held_thing_is_searched_for_at_once_when_its_model_changes(models):
    tracker = Tracker(Detector(models, objects=["mug"], auto_refresh=False))
    tracker.detector.library.refresh()
    tracker.detector.library.fit_on_demand = False
    bgr = photograph(MUG).bgr
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    found = [tracker.update(frame, number / 100) for number, frame in enumerate([bgr] * 4 + [grey] * 4)]
    assert found[-1][0].held
    tracker.detector.library.refresh()  # fits the grey model
    assert [each.held for each in tracker.update(grey, 0.08)] == [False]
