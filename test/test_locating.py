import numpy as np
import pytest

from demo.scene import CARTON, FOCAL_LENGTH, MUG, photograph, portrait
from spor_ros import Depth, Detection, Detector, Library, Pinhole
from spor_ros.cutting.views import make_view
from spor_ros.space.locating import locate_by_depth, measure_width

CAMERA = Pinhole(np.array([[FOCAL_LENGTH, 0, 319.5], [0, FOCAL_LENGTH, 239.5], [0, 0, 1]]))
ANGLES = np.linspace(0, 2 * np.pi, 64, endpoint=False)
DISC = np.column_stack([440 + 60 * np.cos(ANGLES), 240 + 60 * np.sin(ANGLES)]).astype(np.float32)
ROUND = Detection("round", 1, (380, 180, 120, 120), 0, 0, np.eye(2, 3), DISC)
FROM_CENTRE = np.hypot(*np.meshgrid(np.arange(640) - 439.5, np.arange(480) - 239.5)) / FOCAL_LENGTH


def test_a_ball_is_centred_behind_its_surface():
    depth = np.where(FROM_CENTRE < 0.1, 1 - np.sqrt(abs(0.1**2 - FROM_CENTRE**2)), 3)
    location = locate_by_depth(ROUND, CAMERA, Depth(depth))
    assert location.centre == pytest.approx([0.2, 0, 1], abs=0.02)
    assert location.extent == pytest.approx([0.2] * 3, abs=0.05)
    assert np.linalg.eigvalsh(location.covariance).min() > 0


@pytest.mark.parametrize("flaw", [0, np.nan, np.inf, 0.4, 3.0])
def test_holes_occluders_and_background_do_not_move_a_flat_object(flaw):
    depth = np.where(FROM_CENTRE < 0.06, flaw, 1.0)
    assert locate_by_depth(ROUND, CAMERA, Depth(depth)).centre == pytest.approx([0.2, 0, 1], abs=0.002)


def test_without_depth_or_width_there_is_no_location(detector):
    (found,) = detector.detect(photograph(MUG).bgr)
    assert detector.locate(found, CAMERA, Depth(np.zeros((480, 640), np.uint16), 0.001)) is None


def test_a_known_width_gives_range_at_any_turn(tmp_path):
    near = photograph(MUG._replace(size=200, distance=0.5))
    width = measure_width(near.masks[0], CAMERA, Depth(near.depth))
    Library(tmp_path).add_views("mug", [make_view(*portrait(MUG))], width)
    detector = Detector(tmp_path)
    far = photograph(MUG.at(260, 240, size=100, roll=1.2), CARTON.at(100, 300))
    assert detector.locate(detector.detect(far.bgr)[0], CAMERA).centre == pytest.approx([-0.1, 0, 1], abs=0.1)
