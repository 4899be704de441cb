from dataclasses import replace

import cv2
import numpy as np
import pytest
from tabletop import EYE, Solid, film, looking_at

from demo.scene import CARTON, FOCAL_LENGTH, MUG, photograph, portrait
from spor_ros import Depth, Detection, Detector, InputError, Library, Pinhole
from spor_ros.cutting.views import make_view
from spor_ros.media.drawing import label_image
from spor_ros.space.clouds import cloud_of

CAMERA = Pinhole(np.array([[FOCAL_LENGTH, 0, 319.5], [0, FOCAL_LENGTH, 239.5], [0, 0, 1]]))
ANGLES = np.linspace(0, 2 * np.pi, 64, endpoint=False)
DISC = np.column_stack([440 + 60 * np.cos(ANGLES), 240 + 60 * np.sin(ANGLES)]).astype(np.float32)
ROUND = Detection("round", 1, (380, 180, 120, 120), 0, 0, np.eye(2, 3), DISC)
FROM_CENTRE = np.hypot(*np.meshgrid(np.arange(640) - 439.5, np.arange(480) - 239.5)) / FOCAL_LENGTH


def test_a_ball_is_centred_behind_its_surface(detector):
    depth = np.where(FROM_CENTRE < 0.1, 1 - np.sqrt(abs(0.1**2 - FROM_CENTRE**2)), 3)
    location = detector.locate(ROUND, CAMERA, Depth(depth))
    assert location.centre == pytest.approx([0.2, 0, 1], abs=0.02)
    assert location.extent == pytest.approx([0.2] * 3, abs=0.05)
    assert np.linalg.eigvalsh(location.covariance).min() > 0


@pytest.mark.parametrize("flaw", [0, np.nan, np.inf, 0.4, 3.0])
def test_holes_occluders_and_background_do_not_move_a_flat_object(detector, flaw):
    depth = np.where(FROM_CENTRE < 0.06, flaw, 1.0)
    assert detector.locate(ROUND, CAMERA, Depth(depth)).centre == pytest.approx([0.2, 0, 1], abs=0.005)


def test_without_depth_or_width_there_is_no_location(detector):
    (found,) = detector.detect(photograph(MUG).bgr)
    assert detector.locate(found, CAMERA, Depth(np.zeros((480, 640), np.uint16), 0.001)) is None


def test_a_known_width_gives_range_at_any_turn(tmp_path):
    near = photograph(MUG._replace(size=200, distance=0.5))
    width = (
        Library(tmp_path / "near")
        .teach("mug", near.bgr, near.masks[0], camera=CAMERA, depth=Depth(near.depth))
        .width
    )
    Library(tmp_path).add_views("mug", [make_view(*portrait(MUG))], width)
    detector = Detector(tmp_path)
    far = photograph(MUG.at(260, 240, size=100, roll=1.2), CARTON.at(100, 300))
    assert detector.locate(detector.detect(far.bgr)[0], CAMERA).centre == pytest.approx([-0.1, 0, 1], abs=0.1)


def disc_detector(folder, hole=0, width=None):
    """It knows a red disc. `hole` is the share of its radius that is open."""
    mask = np.uint8(255) * ((hole * 0.1 <= FROM_CENTRE) & (FROM_CENTRE < 0.1))
    bgr = cv2.GaussianBlur(
        np.where(mask[..., None], (40, 60, 200), (170, 175, 180)).astype(np.uint8), (0, 0), 1
    )
    Library(folder).add_views("round", [make_view(bgr, mask)], width)
    return Detector(folder), bgr, mask


def test_a_ring_is_not_placed_on_what_shows_through_it(tmp_path):
    detector, bgr, mask = disc_detector(tmp_path, hole=0.78)
    (found,) = detector.detect(bgr, CAMERA, Depth(np.where(mask, 0.5, 1.5)))
    assert found.location.centre == pytest.approx([0.1, 0, 0.5], abs=0.01)
    assert label_image(bgr.shape, [found], {"round": 1})[240, [386, 440]].tolist() == [1, 255]
    held = detector.locate(replace(found, held=True, holes=()), CAMERA, Depth(np.where(mask, 0.5, 1.5)))
    assert held.centre == pytest.approx([0.1, 0, 0.5], abs=0.01)


@pytest.mark.parametrize("fisheye", [False, True])
def test_range_from_width_holds_far_off_the_axis(tmp_path, fisheye):
    camera = Pinhole(np.array([[224, 0, 320], [0, 224, 240], [0, 0, 1.0]]), fisheye=fisheye)
    cosine, sine = np.cos(ANGLES), np.sin(ANGLES)
    rim = np.column_stack([0.5 + 0.0707 * cosine, 0.1 * sine, 0.5 - 0.0707 * cosine])
    found = replace(ROUND, outline=camera.pixels(rim).astype(np.float32))
    location = disc_detector(tmp_path, width=0.2)[0].locate(found, camera)
    assert location.centre == pytest.approx([0.5, 0, 0.5], abs=0.03)


def test_depth_that_contradicts_the_width_gives_no_place_and_says_so(tmp_path, caplog):
    detector = disc_detector(tmp_path, width=0.2)[0]
    assert detector.locate(ROUND, CAMERA, Depth(np.full((480, 640), 1.0)))
    for _ in range(2):
        assert detector.locate(ROUND, CAMERA, Depth(np.full((480, 640), 10.0))) is None
    assert caplog.text.count("depth_scale") == 1


@pytest.mark.parametrize("up", [(0, 0, 0), (0, 1), (0, np.nan, 1)])
def test_an_up_that_is_no_direction_is_refused(detector, up):
    with pytest.raises(InputError, match="direction"):
        detector.locate(ROUND, CAMERA, up=up)


def box_on_the_table(detector, solid, eye=EYE, knows_up=True, spoil=lambda depth, mask: depth):
    pose = looking_at(solid.centre, eye)
    seen, (found,) = film(pose, solid)
    depth = Depth(spoil(seen.depth.values, label_image(seen.bgr.shape, [found], {"thing": 0}) == 0))
    found = replace(found, location=detector.locate(found, seen.camera, depth, seen.up if knows_up else None))
    return found.location.transformed(pose, "map"), cloud_of(found, seen.camera, depth) @ pose[:3, :3].T + eye


@pytest.mark.parametrize("knows_up", [True, False])
@pytest.mark.parametrize("eye", [EYE, (0.9, 0.1, 0.9), (0.3, 0, 0.3)], ids=["oblique", "above", "low"])
@pytest.mark.parametrize("turn", [0, 0.6, 2.2])
def test_a_tubs_box_stands_on_the_table_and_turns_with_it(detector, knows_up, eye, turn):
    tub = Solid((1, 0, 0.05), (0.25, 0.15, 0.1), turn)
    box, cloud = box_on_the_table(detector, tub, eye, knows_up)
    assert box.centre == pytest.approx(tub.centre, abs=0.015)
    assert box.extent == pytest.approx(tub.size, abs=0.03)
    assert box.rotation[2, 2] > np.cos(np.radians(1))
    assert abs(box.rotation[:2, 0] @ (np.cos(turn), np.sin(turn))) > np.cos(np.radians(5))
    assert len(cloud) > 1000
    assert tub.holds(cloud).all()


def test_the_hidden_half_of_a_carton_at_eye_level_is_in_its_box(detector):
    carton = Solid((1, 0, 0.15), (0.12, 0.08, 0.3), 0.7)
    box, _ = box_on_the_table(detector, carton, eye=(0.2, 0, 0.25))
    assert box.centre == pytest.approx(carton.centre, abs=0.015)
    assert box.extent == pytest.approx(carton.size, abs=0.02)


def test_a_thing_in_the_air_is_not_stretched_down_to_the_table(detector):
    box, _ = box_on_the_table(detector, Solid((1, 0, 0.2), (0.1, 0.1, 0.1)))
    assert (box.centre[2], box.extent[2]) == pytest.approx((0.2, 0.1), abs=0.015)


@pytest.mark.parametrize("knows_up", [True, False])
def test_glass_stands_where_its_outline_meets_the_table(detector, knows_up):
    glass = Solid((1, 0, 0.06), (0.07, 0.07, 0.12))
    box, _ = box_on_the_table(detector, glass, knows_up=knows_up, spoil=lambda depth, mask: depth * ~mask)
    assert box.centre == pytest.approx(glass.centre, abs=0.015)
    assert box.extent == pytest.approx(glass.size, abs=0.02)


def test_a_strip_of_depth_gives_the_height_of_a_flat_thing(detector):
    book = Solid((1, 0, 0.02), (0.12, 0.2, 0.04))
    box, _ = box_on_the_table(detector, book, spoil=lambda depth, _: depth * (np.arange(320) < 150))
    assert box.centre == pytest.approx(book.centre, abs=0.015)
    assert box.extent == pytest.approx([0.2, 0.12, 0.04], abs=0.02)


def test_depth_that_is_a_few_pixels_off_hardly_moves_the_box(detector):
    tub = Solid((1, 0, 0.05), (0.25, 0.15, 0.1), 0.6)
    box, cloud = box_on_the_table(detector, tub, spoil=lambda depth, _: np.roll(depth, 4, axis=1))
    assert box.extent == pytest.approx(tub.size, abs=0.025)
    assert cloud[:, 2].min() > 0.002


def test_any_outline_over_any_depth_gives_a_sound_box_or_none(tmp_path, rng):
    detector = disc_detector(tmp_path, hole=0.6, width=0.2)[0]
    table = cv2.resize(film(looking_at((1, 0, 0)))[0].depth.values, (640, 480))
    depths = table, np.full((480, 640), 0.7), rng.uniform(0.2, 3, (480, 640)), np.zeros((480, 640))
    flawed = [np.where(rng.random((480, 640)) < 0.7, np.nan, each) for each in depths]
    for _ in range(400):
        sides = 10 ** rng.uniform(-1, 2.8, 2) * (rng.random(2) < 0.95)
        corners = rng.uniform(-30, 600, 2) + sides * rng.uniform(-1, 1, (rng.integers(3, 9), 2))
        low, high = np.clip([corners.min(axis=0), corners.max(axis=0)], 0, (640, 480))
        name = rng.choice(["round", "other"])
        found = replace(ROUND, name=name, outline=corners.astype(np.float32), box=(*low, *(high - low)))
        depth, up = (
            Depth([*depths, *flawed][rng.integers(8)]),
            [None, rng.normal(size=3), (0, 0, -1)][rng.integers(3)],
        )
        if box := detector.locate(found, CAMERA, depth, up):
            assert np.isfinite([*box.centre, *box.extent, *box.covariance.flat]).all()
            assert box.rotation @ box.rotation.T == pytest.approx(np.eye(3))
            assert np.isfinite(cloud_of(replace(found, location=box), CAMERA, depth)).all()
