"""Depth as evidence: a thing must have its object's size, and stand out as that does."""

import cv2
import numpy as np
import pytest
from helpers import names

from demo.scene import DUCK, FOCAL_LENGTH, MUG, photograph
from spor_ros import Depth, Detector, InputError, Library, Pinhole, Tracker
from spor_ros.explaining import explain
from spor_ros.rigid.frame import Frame
from spor_ros.rigid.points import ZOOM, X, Y
from spor_ros.rigid.search.stages import run_stages

CAMERA = Pinhole(np.array([[FOCAL_LENGTH, 0, 320], [0, FOCAL_LENGTH, 240], [0, 0, 1]]))
TAUGHT, SEEN = photograph(MUG.at(320, 240, size=160)), photograph(MUG.at(250, 280, size=110))
RANGE = 0.5 * 160 / 110  # at which SEEN shows the same mug


def before_a_wall(shot, metres):
    return np.where(shot.masks[0], metres, metres * 1.08).astype(np.float32)


def teach(folder, name="mug", metres=0.5, shot=TAUGHT):
    return Library(folder).teach(
        name, shot.bgr, shot.masks[0], camera=CAMERA, depth=Depth(before_a_wall(shot, metres))
    )


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    teach(folder := tmp_path_factory.mktemp("sized"))
    return Detector(folder)


def detect(detector, depth, bgr=SEEN.bgr):
    return detector.detect(bgr, CAMERA, Depth(depth))


def test_teaching_stores_each_views_own_size_and_removal_keeps_it(tmp_path):
    taught = teach(tmp_path)
    assert taught.width == pytest.approx(TAUGHT.box()[2] * 0.5 / FOCAL_LENGTH, rel=0.03)
    teach(tmp_path, metres=1.0, shot=photograph(MUG.at(320, 240, size=160, roll=0.5)))
    lengths = Detector(tmp_path).library.fitted()["mug"].sizes.lengths
    assert lengths[1] == pytest.approx(2 * lengths[0], rel=0.03)
    Library(tmp_path).remove("mug", 1)
    assert Detector(tmp_path).library.fitted()["mug"].sizes.lengths == pytest.approx(
        {0: lengths[1]}, rel=0.01
    )


def test_a_corrected_width_corrects_the_size(tmp_path):
    taught = teach(tmp_path)
    taught.edit("width", 3 * taught.width)
    detector = Detector(tmp_path)
    assert [len(detect(detector, before_a_wall(SEEN, times * RANGE))) for times in (1, 3)] == [0, 1]


def test_the_right_size_raises_the_score(sized):
    (alone,), (with_depth,) = sized.detect(SEEN.bgr), detect(sized, before_a_wall(SEEN, RANGE))
    assert with_depth.score > alone.score


@pytest.mark.parametrize("times", [0.4, 2, 6.5])
def test_a_thing_of_another_size_is_not_the_object(sized, times):
    assert not detect(sized, before_a_wall(SEEN, times * RANGE))


@pytest.mark.parametrize("times", [1, 10])
def test_a_poster_is_not_the_object_even_at_life_size(sized, times):
    slant = 1 / np.linspace(1.1, 0.85, 640)
    poster, tracker = np.tile(times * RANGE * slant, (480, 1)), Tracker(sized)
    assert not detect(sized, poster)
    assert not any(tracker.update(SEEN.bgr, n / 30, CAMERA, Depth(poster)) for n in range(10))


def test_a_flat_object_is_still_found_lying_flat(tmp_path):
    Library(tmp_path).teach(
        "print", TAUGHT.bgr, TAUGHT.masks[0], camera=CAMERA, depth=Depth(np.full((480, 640), 0.5))
    )
    assert names(detect(Detector(tmp_path), np.full((480, 640), RANGE))) == ["print"]


def test_twins_of_two_sizes_get_their_own_names(tmp_path):
    teach(tmp_path, "small", 0.5), teach(tmp_path, "large", 0.7)
    detector = Detector(tmp_path)
    found = [names(detect(detector, before_a_wall(SEEN, times * RANGE))) for times in (1, 1.4)]
    assert found == [["small"], ["large"]]


def spoiled(how):
    depth, mask = before_a_wall(SEEN, RANGE), SEEN.masks[0] > 0
    if how == "misaligned":
        return np.roll(depth, (4, -5), (0, 1))
    holes = {"glass": mask, "holes": np.random.default_rng(0).random(mask.shape) < 0.5, "none": depth > 0}
    return np.where(holes[how], np.nan, depth)


@pytest.mark.parametrize("how", ["glass", "holes", "none", "misaligned"])
def test_poor_depth_costs_nothing(sized, how):
    (alone,), (with_depth,) = sized.detect(SEEN.bgr), detect(sized, spoiled(how))
    assert with_depth.score > alone.score - 0.01


def test_depth_in_the_wrong_unit_costs_the_place_and_not_the_sighting(sized, caplog):
    (found,) = detect(Detector(sized.library.folder), 10 * before_a_wall(SEEN, RANGE))
    assert found.location is None
    assert "depth_scale" in caplog.text


def test_a_nearer_surface_excuses_a_hidden_part(sized):
    x, y, width, height = map(int, SEEN.box())
    card = np.s_[y - 20 : y + height + 20, x - 20 : x + width // 3]
    bgr, scores = SEEN.bgr.copy(), []
    bgr[card] = 70, 140, 90
    for metres in RANGE, RANGE / 2:
        depth = before_a_wall(SEEN, RANGE)
        depth[card] = metres
        scores.append(detect(Detector(sized.library.folder, min_score=0.01), depth, bgr)[0].score)
    assert scores[1] > scores[0]


def test_the_search_keeps_to_what_stands_out(sized):
    model, counts = sized.library.fitted()["mug"].model, []
    among_prints = photograph(*(MUG.at(80 + 160 * (n % 4), 130 + 200 * (n // 4), size=110) for n in range(8)))
    near = cv2.dilate(among_prints.masks[0], np.ones((21, 21)))
    for depth in None, Depth(before_a_wall(among_prints, RANGE)):
        frame = Frame(sized.observe(among_prints.bgr, 0, CAMERA, depth))
        regions = run_stages(model, frame, 0.3).regions
        x, y = (regions[[X, Y]] * regions[ZOOM] * frame.scale[:, None]).astype(int)
        counts.append(np.count_nonzero(near[y, x]))
    assert counts[1] > 2 * counts[0]


def test_a_refusal_is_logged_once_and_explained(sized, caplog):
    detector, depth = Detector(sized.library.folder), Depth(before_a_wall(SEEN, 3 * RANGE))
    runs = [detector.run(detector.observe(SEEN.bgr, 0, CAMERA, depth)) for _ in range(2)]
    assert caplog.text.count("looks like 'mug' is not reported") == 1
    assert explain(detector, runs[0], "mug", SEEN.box()).verdict.startswith("Depth lost")


def test_depth_of_another_shape_is_refused(sized, tmp_path):
    depth, duck = Depth(np.ones((240, 320))), photograph(DUCK)
    with pytest.raises(InputError, match="the depth has shape"):
        sized.detect(SEEN.bgr, CAMERA, depth)
    with pytest.raises(InputError, match="the depth has shape"):
        Library(tmp_path).teach("duck", duck.bgr, duck.masks[0], camera=CAMERA, depth=depth)
