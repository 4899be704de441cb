"""What the real network adds to single pictures and to streams."""

import itertools
import threading
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import explained, names, overlap, save
from test_command import json_lines

from demo import solids
from demo.scene import BOTTLE, DUCK, MUG, photograph, portrait
from spor_ros import Detector, Library, Tracker
from spor_ros.core.match import to_log_odds, to_score
from spor_ros.core.patches import chained, turn_about
from spor_ros.core.polygons import mapped
from spor_ros.core.view import View
from spor_ros.tracking.referee import MAX_SAVED, QUESTIONS_PER_FRAME
from spor_ros.verifier.loading import load_network
from spor_ros.verifier.network import Network
from spor_ros.verifier.patches import COUNT, cut_patches, lay_out, square_of
from spor_ros.verifier.references import make_references
from spor_ros.verifier.review import QUESTIONS, is_open

pytestmark = pytest.mark.usefixtures("verifier")

EMPTY = photograph().bgr


def find_new_side(models):
    """A shot of the duck that the cues doubt, and a threshold at which they miss it."""
    detector = Detector(models, objects=["duck"], min_score=0, verifier="off")
    for size, yaw in itertools.product((DUCK.size, 70, 45), (1.3, 1.5, 1.1, 2.2)):
        shot = photograph(DUCK._replace(yaw=yaw, size=size))
        found = detector.detect(shot.bgr)[0]
        if overlap(found.box, shot.box()) > 0.7 and 0.2 < found.score < 0.92:
            return shot, to_score(to_log_odds(found.score) + 1.2)
    pytest.fail("the cues doubt none of these sides")


@pytest.fixture(scope="module")
def new_side(taught):
    return find_new_side(taught)


@pytest.fixture
def threads(monkeypatch):
    """The thread of each run of the network."""
    seen, tokens = [], Network.tokens

    def noting(*arguments):
        seen.append(threading.current_thread())
        return tokens(*arguments)

    monkeypatch.setattr(Network, "tokens", noting)
    return seen


def play(tracker, frames, first=0):
    return [tracker.update(frame, number / 30) for number, frame in enumerate(frames, first)]


def test_it_finds_a_new_side_and_explain_says_so(taught, new_side, tmp_path):
    shot, threshold = new_side
    (found,) = (detector := Detector(taught, min_score=threshold)).detect(shot.bgr)
    assert found.name == "duck"
    assert overlap(found.box, shot.box()) > 0.7
    assert "because the verifier" in explained(detector, shot.bgr, "duck")
    common = save(tmp_path / "scene.png", shot.bgr), "--models", taught, "--min-score", threshold
    lines = (json_lines(*common, *option)[0] for option in ([], ["--verifier", "off"]))
    assert [len(line["detections"]) for line in lines] == [1, 0]


@pytest.mark.parametrize("effort", QUESTIONS)
def test_effort_bounds_the_questions_and_clutter_stays_unreported(taught, effort):
    detector = Detector(taught, effort=effort)
    doubtful = photograph(*(DUCK._replace(yaw=1.3).at(x, 270, size=90) for x in range(80, 600, 110)))
    assert 0 < len(detector.run(detector.observe(doubtful.bgr)).opinions) <= QUESTIONS[effort]
    assert detector.detect(EMPTY) == []
    assert names(detector.detect(photograph(MUG, DUCK.at(130, 260)).bgr)) == ["duck", "mug"]


@pytest.mark.parametrize("thing", [MUG, DUCK, BOTTLE], ids=["mug", "duck", "bottle"])
def test_a_ball_of_the_same_colour_does_not_pass(taught, thing):
    assert Detector(taught, effort="thorough").detect(photograph(thing._replace(solid=solids.ball)).bgr) == []


def test_it_is_not_asked_about_a_place_that_two_objects_fit_alike(taught, new_side):
    detector = Detector(taught, objects=["duck"], verifier="off", min_score=0.1)
    run = detector.run(detector.observe(new_side[0].bgr))
    match = replace(run.found[0], log_odds=-1)
    for lead, expected in (0.2, False), (1, True):
        assert is_open(match, [replace(match, name="twin", log_odds=-1 - lead)], run.seen) == expected


def test_a_score_is_the_same_at_any_threshold(taught, new_side):
    shot, threshold = new_side
    (found,), everything = (Detector(taught, min_score=each).detect(shot.bgr) for each in (threshold, 0))
    assert (found.score, found.box) == (everything[0].score, everything[0].box)


def test_it_does_not_undo_a_mark(models):
    tin = photograph(MUG._replace(solid=solids.tin))
    detector = Detector(models, min_score=0.3)
    assert names(detector.detect(tin.bgr)) == ["mug"]  # it looks like one from behind
    Library(models).mark("mug", tin.bgr, box=tin.loose_box())
    assert Detector(models, min_score=0.3).detect(tin.bgr) == []


def test_a_grey_camera_and_the_papers_method_are_served(models):
    for name in "mug", "mallet", "bottle":
        Library(models).remove(name)
    bgr = photograph(DUCK).bgr
    for method, picture in ("default", cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)), ("paper", bgr):
        detector = Detector(models, method=method)
        run = detector.run(detector.observe(picture))
        assert run.objects["duck"].verifier.question(run.standing[0], run.seen)().gain > 2


def test_the_teaching_pictures_go_through_the_network_once(models, threads):
    Library(models).teach("mug", *portrait(MUG._replace(yaw=1)))
    Detector(models)
    assert threads
    threads.clear()
    Detector(models)
    assert not threads


def test_an_opinion_corrects_a_pose(taught):
    detector = Detector(taught)
    run = detector.run(detector.observe(photograph(DUCK).bgr))
    match, fitted = run.standing[0], run.objects["duck"]
    wrong = chained(turn_about(match.centre, 0.2, 1.1, np.array([18, -12])), match.pose)
    opinion = fitted.verifier.question(replace(match, pose=wrong), run.seen)()
    again = fitted.recogniser.refit(match, opinion.view, opinion.pose, run.seen)
    corners = np.array([(60, 60), (140, 60), (140, 140), (60, 140)])
    errors = [
        abs(mapped(corners, pose) - mapped(corners, match.pose)).mean()
        for pose in (wrong, opinion.pose, again.pose)
    ]
    assert errors[0] / 2 > errors[1] > errors[2]


def test_patches_cover_a_thin_thing_more_finely_and_follow_the_pose():
    (bgr, mask), bar = portrait(MUG), cv2.line(np.zeros((200, 200), np.uint8), (20, 100), (180, 100), 255, 12)
    layout, thin = lay_out(mask), lay_out(bar)
    assert thin.side > layout.side
    assert len(set(thin.cells)) == COUNT
    assert abs(thin.weights @ thin.centres - (100.5 + 100.5j)) < 2
    turned = np.array([(0, -1, 200), (1, 0, 0)], float)
    ours, theirs = (
        cut_patches(square_of(picture, pose, layout), layout).pixels.astype(int)
        for picture, pose in ((bgr, np.eye(2, 3)), (cv2.rotate(bgr, cv2.ROTATE_90_CLOCKWISE), turned))
    )
    assert abs(ours - theirs).mean() < 1


@pytest.mark.parametrize("size", [(2, 2), (2, 900), (40, 40)], ids=str)
def test_any_mask_has_references(size):
    view = View(np.zeros((*size, 3), np.uint8), np.full(size, 255, np.uint8))
    references = make_references(load_network(), [view], grey=False)
    assert all(np.isfinite(each).all() for each in (*references.views, *references.decoys))


def test_a_stream_finds_a_new_side_the_same_way_each_time(taught, new_side):
    shot, threshold = new_side

    def scores(verifier):
        tracker = Tracker(Detector(taught, min_score=threshold, verifier=verifier))
        return [sum(each.score for each in found) for found in play(tracker, [shot.bgr] * 16)]

    first, second, without = scores("auto"), scores("auto"), scores("off")
    assert first == second
    assert min(first[10:]) > max(threshold, *without)


def test_a_stream_asks_once_about_a_sure_thing_and_seldom_about_the_rest(taught, threads):
    tracker = Tracker(Detector(taught, objects=["duck"]))
    threads.clear()
    assert all(play(tracker, [photograph(DUCK).bgr] * 45))
    assert len(threads) == 1
    tracker = Tracker(Detector(taught, min_score=0.3))
    play(tracker, [EMPTY] * 100)
    assert 2 < len(threads) <= 1 + MAX_SAVED + 100 * QUESTIONS_PER_FRAME


def test_a_live_stream_goes_on_but_learns_nothing_lasting_until_the_answer_comes(taught, monkeypatch):
    tracker, frames = Tracker(Detector(taught, objects=["duck"]), live=True), [photograph(DUCK).bgr] * 20
    may_answer, tokens = threading.Event(), Network.tokens
    monkeypatch.setattr(Network, "tokens", lambda *arguments: may_answer.wait(60) and tokens(*arguments))
    try:
        assert all(play(tracker, frames))
        memory = tracker._past.memories["duck"]
        assert memory.is_on_trial(0)
    finally:
        may_answer.set()
    tracker._past._referee._asked.result()
    play(tracker, frames, first=len(frames))
    assert not memory.is_on_trial(0)


def test_a_no_ends_a_track_and_explain_says_so(taught, new_side, monkeypatch):
    shot, _ = new_side
    detector = Detector(taught, objects=["duck"], min_score=0.15)
    assert all(play(Tracker(detector), [shot.bgr] * 10))
    unlike = np.eye(COUNT, 384, dtype=np.float32)
    monkeypatch.setattr(Network, "tokens", lambda *_: unlike)
    reports = play(Tracker(detector), [shot.bgr] * 10)
    assert reports[0]
    assert not any(reports[3:])
    assert "The verifier lost it" in explained(detector, shot.bgr, "duck", shot.loose_box())
