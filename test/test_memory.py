"""A robot's world, with exact depth and detections, at five frames a second."""

from dataclasses import replace

import numpy as np
import pytest
from tabletop import Solid, film, looking_at

from spor_ros.core.rotations import quaternion_of
from spor_ros.space.memory import MAX_PER_NAME, ODOMETRY_TRUSTED, Memory, Sight
from spor_ros.space.places import Place
from spor_ros.space.transforms import TransformTree
from spor_ros.space.world import World

CUP, MOVED, ELSEWHERE = Solid((1, 0.15, 0.05)), Solid((1, -0.2, 0.05)), Solid((0.2, 1, 0.05))
SCREEN = Solid((0.7, 0.1, 0.2), (0.02, 0.3, 0.4))
AHEAD, AWAY = looking_at((1, 0, 0)), looking_at(ELSEWHERE.centre)


class Errand:
    def __init__(self, detector, target_frame=""):
        self.detector, self.world, self.seconds = detector, World(TransformTree(), target_frame), 100.0
        self.correction = 0  # of odom in the map, along x; None while there is no map

    def look(self, *found, missed=(), pose=AHEAD, frames=8, tf_lag=0, track_id=None, depth=True):
        seen, detections = film(pose, *found, *missed)
        detections = [
            replace(
                each, track_id=track_id, location=self.detector.locate(each, seen.camera, seen.depth, seen.up)
            )
            for each in detections[: len(found)]
        ]
        for _ in range(frames):
            self.seconds += 0.2
            tree, stamp = self.world.transforms, self.seconds - tf_lag
            tree.add("odom", "optical", (*pose[:3, 3], *quaternion_of(pose[:3, :3])), stamp)
            if self.correction is not None:
                tree.add("map", "odom", (self.correction, 0, 0, 0, 0, 0, 1), stamp)
            frame = replace(seen, seconds=self.seconds, depth=seen.depth if depth else None)
            self.survey = self.world.survey(frame, "optical", detections)
        return {each.location.instance: each.location.centre for each in self.survey.known}


@pytest.fixture
def errand(detector):
    return Errand(detector)


def near(solid, x=0):
    return pytest.approx(np.add(solid.centre, (x, 0, 0)), abs=0.01)


def test_a_thing_keeps_its_id_when_the_robot_looks_away_and_back(errand):
    assert errand.look(CUP, track_id=1) == {1: near(CUP)}
    last_seen = errand.seconds
    assert errand.look(pose=AWAY, frames=50) == {1: near(CUP)}
    assert errand.survey.known[0].seen == last_seen
    assert errand.look(CUP, pose=looking_at(CUP.centre, (1.2, 0.9, 0.5)), track_id=2) == {1: near(CUP)}
    (placed,), (local,) = errand.survey.placed, errand.survey.detections
    assert (placed.location.frame, placed.location.instance, local.location.frame) == ("map", 1, "optical")


def test_one_false_sighting_is_not_remembered(errand):
    assert errand.look(CUP, frames=1) == {}
    assert errand.survey.placed[0].location.instance is None


def test_twins_are_two_things(errand):
    assert errand.look(CUP, MOVED) == {1: near(CUP), 2: near(MOVED)}
    assert errand.look(ELSEWHERE, pose=AWAY) == {1: near(CUP), 2: near(MOVED), 3: near(ELSEWHERE)}


@pytest.mark.parametrize("track_id", [1, 2], ids=["in sight", "unseen"])
def test_a_thing_that_is_moved_takes_its_id_along(errand, track_id):
    errand.look(CUP, track_id=1)
    assert errand.look(MOVED, track_id=track_id, frames=3) == {1: near(MOVED)}


def test_a_track_that_passes_to_a_twin_does_not_carry_the_thing_off(errand):
    errand.look(CUP, track_id=1)
    errand.look(pose=AWAY, frames=1)
    assert errand.look(ELSEWHERE, pose=AWAY, track_id=1) == {1: near(CUP), 2: near(ELSEWHERE)}


def test_one_wild_position_does_not_move_it(errand):
    errand.look(CUP, track_id=1)
    assert errand.look(MOVED, track_id=1, frames=1) == {1: near(CUP)}


def test_it_is_forgotten_when_its_place_is_empty_and_known_again_elsewhere(errand):
    errand.look(CUP)
    assert errand.look(frames=3) == {1: near(CUP)}
    assert errand.look() == {}
    assert errand.look(ELSEWHERE, pose=AWAY) == {1: near(ELSEWHERE)}


@pytest.mark.parametrize(
    "view",
    [
        {"missed": [SCREEN]},
        {"missed": [CUP]},
        {"missed": [Solid((1.02, 0.17, 0.05))]},
        {"depth": False},
        {"pose": looking_at(CUP.centre, (-4, 0, 2))},
    ],
    ids=["hidden", "unrecognised", "drifted", "no depth", "far"],
)
def test_it_is_not_forgotten_while_it_may_be_there(errand, view):
    errand.look(CUP)
    assert errand.look(frames=30, **view) == {1: near(CUP)}


@pytest.mark.parametrize(("pause", "meanwhile"), [(0, 0.5), (2 * ODOMETRY_TRUSTED, 0)])
def test_a_jump_of_the_map_makes_no_second_thing(errand, pause, meanwhile):
    errand.look(CUP)
    errand.seconds += pause
    errand.correction = 0.5
    assert errand.look(pose=AWAY) == {1: near(CUP, meanwhile)}
    assert errand.look(CUP, frames=1) == {1: near(CUP, 0.5)}


def test_the_memory_moves_from_odom_to_a_map_that_comes_late(errand):
    errand.correction = None
    assert errand.look(CUP) == {1: near(CUP)}
    assert errand.survey.frame == "odom"
    errand.correction = 2
    assert errand.look(pose=AWAY) == {1: near(CUP, 2)}
    assert errand.survey.frame == errand.survey.known[0].location.frame == "map"


def test_frames_wait_for_tf_that_lags(errand):
    assert errand.look(CUP, tf_lag=0.3) == {1: near(CUP)}
    assert errand.survey.problem is None


def test_tf_by_another_clock_is_named(errand):
    assert errand.look(CUP, tf_lag=50) == {}
    assert "at the images' stamps" in errand.survey.problem


def test_a_target_that_tf_does_not_reach_is_named(detector):
    errand = Errand(detector, "world")
    assert errand.look(CUP) == {}
    assert "optical to world" in errand.survey.problem


def test_a_looping_bag_starts_afresh(errand):
    errand.look(CUP)
    errand.seconds = 100
    assert errand.look(pose=AWAY, frames=1) == {}


@pytest.mark.parametrize(("frame_id", "cause"), [("", "no frame_id"), ("camera_link", "x ahead")])
def test_a_frame_that_cannot_be_right_gives_no_3d(errand, frame_id, cause):
    errand.look(CUP)
    errand.world.transforms.add("odom", "camera_link", (0, 0, 1, 0, 0.259, 0, 0.966))  # pitched down by 30°
    seen = replace(film(AHEAD)[0], seconds=errand.seconds, up=errand.world.up(frame_id, errand.seconds))
    survey = errand.world.survey(seen, frame_id, errand.survey.detections)
    assert [each.location for each in survey.detections] == [None]
    assert cause in survey.problem


def test_the_memory_keeps_only_the_latest_of_a_name(errand):
    errand.look(CUP)
    memory, box = Memory(), errand.survey.known[0].location
    for n in range(3 * 50):
        memory.update(
            [Sight("cup", 1, replace(box, centre=np.array([n // 3, 0, 0])))], n, lambda _: Place.BLOCKED
        )
    assert [each.location.instance for each in memory.known()] == [*range(50, 50 - MAX_PER_NAME, -1)]
