"""Single stages, on inputs whose answer is known."""

import numpy as np
import pytest

from demo.scene import DUCK, photograph, portrait
from spor_ros.core.boxes import overlaps
from spor_ros.core.observation import Observation
from spor_ros.core.view import View
from spor_ros.rigid.frame import Frame
from spor_ros.rigid.light import estimate_gains, sample_pixels
from spor_ros.rigid.points import NX, X
from spor_ros.rigid.search.ranking import strongest
from spor_ros.rigid.search.stages import follow
from spor_ros.rigid.sprites import make_sprite


def test_strongest_ranks_what_is_above_the_floor():
    values = np.array([3, -5, 9, 1, 7], np.float32)
    assert strongest(values, 2, 0.0).tolist() == [2, 4]
    assert strongest(values, 9, 2.0).tolist() == [2, 4, 0]


def test_overlaps():
    boxes = np.array([[0, 0, 2, 2], [1, 0, 3, 2], [5, 5, 6, 6]], np.float32)
    assert overlaps(boxes[:1], boxes)[0] == pytest.approx([1, 1 / 3, 0])


def test_light_correction_undoes_a_cast():
    cast = np.array([0.6, 0.9, 1.1])
    gains = estimate_gains(sample_pixels((photograph().bgr * cast).clip(0, 255).astype(np.uint8)))
    assert gains * cast / (gains * cast)[1] == pytest.approx(1, abs=0.04)


def test_edgels_lie_on_the_edge_and_face_across_it():
    picture = np.full((96, 96, 3), 60, np.uint8)
    picture[:, 40:] = 200
    edgels = Frame(Observation(picture, min_size=16)).edgels
    finest = edgels.points[:, : edgels.starts[1]]
    assert finest.shape[1] == 32
    assert finest[X] == pytest.approx(40, abs=0.5)
    assert abs(finest[NX]) == pytest.approx(1, abs=0.01)


def test_a_fit_pulls_a_rough_pose_onto_the_object(detector):
    frame, duck = (
        Frame(Observation(photograph(DUCK.at(300, 260, size=170)).bgr)),
        detector.library.fitted()["duck"],
    )
    in_portrait = np.linalg.inv(make_sprite(View(*portrait(DUCK))).from_picture)[:2]
    truth = (in_portrait + np.array([[0, 0, 200], [0, 0, 160]])) / 2
    rough = (truth * [1.1, 0.95, 1] + [[0, 3, 3], [-3, 0, -2]]).astype(np.float32)
    assert follow(duck.model, frame, 0, rough, 0, np.zeros(2)).poses[0] == pytest.approx(truth, abs=1.5)
