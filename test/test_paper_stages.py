"""Each stage of SPOR as published, on inputs whose answer is known."""

import math

import cv2
import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from demo.scene import MALLET, portrait
from spor_ros.core.patches import size_of
from spor_ros.core.view import View
from spor_ros.paper.acceptance import ACCIDENT, presence
from spor_ros.paper.bayes import fit_classifier, likeliest_classes
from spor_ros.paper.correlation import mutual_best
from spor_ros.paper.keypoints import ZOOMS, coarse_scales, find_keypoints
from spor_ros.paper.pose import fit_affine, fit_pose, has_scale
from spor_ros.paper.rays import cast_rays
from spor_ros.paper.regions import describe, find_regions
from spor_ros.paper.segmentation import base_colour, cluster_colours, search_areas
from spor_ros.paper.synthesis import AffineSynthesiser
from spor_ros.rigid.fit.clutter import rotation
from spor_ros.rigid.sprites import make_sprite, object_pixels

RED, YELLOW, BLUE, GREY = (40, 40, 200), (40, 210, 220), (190, 80, 40), (128, 128, 128)
POSE = np.column_stack([rotation(0.7) @ [[55, 6], [0, 46]], (160, 100)])


def blank(colour=GREY):
    return np.full((112, 112, 3), colour, np.uint8)


def chroma(colour):
    return cv2.cvtColor(blank(colour), cv2.COLOR_BGR2Lab)[0, 0, 1:].astype(float)


def matches(count, pose=POSE):
    """Rows of place and direction on a view, and where the pose puts them."""
    rng = np.random.default_rng(0)
    places, angles = rng.uniform(-0.6, 0.6, (count, 2)), rng.uniform(0, 2 * np.pi, count)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    turned = directions @ pose[:, :2].T
    seen = np.hstack([places @ pose[:, :2].T + pose[:, 2], turned / np.hypot(*turned.T)[:, None]])
    return np.hstack([places, directions]).astype(np.float32), seen.astype(np.float32)


def test_a_blob_is_the_strongest_keypoint_at_both_scales():
    picture = cv2.circle(blank(), (70, 42), 5, (20, 20, 20), cv2.FILLED)
    for scale, zoom in zip(coarse_scales(picture), ZOOMS):
        assert find_keypoints(scale)[0] * zoom == pytest.approx((70.5, 42.5), abs=zoom / 2 + 0.01)


def test_flat_areas_straight_edges_and_fine_texture_have_no_keypoints():
    edge, fine = blank(), blank()
    edge[:, 50:] = 250
    fine[40:70:2, 40:70:2] = fine[41:70:2, 41:70:2] = 108
    fine[40:70:2, 41:70:2] = fine[41:70:2, 40:70:2] = 148
    assert not any(
        len(find_keypoints(scale)) for each in (blank(), edge, fine) for scale in coarse_scales(each)
    )


@pytest.mark.parametrize("eighths", range(8))
def test_orientation_runs_along_a_bar_wherever_the_keypoint_slips(eighths):
    direction = rotation(eighths * np.pi / 4)[:, 0]
    end = np.rint(50 + 13 * direction).astype(int).tolist()
    bar = cv2.line(np.zeros((100, 100), np.float32), (50, 50), end, (200,), 5)
    directions, lengths = cast_rays(bar, 50.5 + np.array([(0, 0), (1, 0), (0, 1), (-1, 0)]))
    assert directions == pytest.approx(np.tile(direction, (4, 1)), abs=1e-6)
    assert lengths == pytest.approx(15, abs=2)


@pytest.mark.parametrize(("slope", "side"), [(4, 10), (0.9, 15), (0.5, 20)])
def test_a_patch_is_ten_samples_across_the_region_length(slope, side):
    x, y = np.indices((60, 60), np.float32)[::-1] - 30
    # From the middle, intensity changes slowest to the right.
    valley = slope * x + 30 * np.maximum(-x - 1, 0) + 6 * abs(y)
    regions = describe([valley, valley], [np.full((1, 2), 30.5 * ZOOMS[0]), np.empty((0, 2))])
    patch = regions.patches.reshape(10, 10)
    assert regions.directions[0] == pytest.approx((1, 0))
    assert np.diff(patch[:, 5:], axis=1) == pytest.approx(slope * side / 10, abs=0.15)


def test_a_turned_picture_has_the_same_patches_and_a_brighter_one_the_same_windows():
    picture = cv2.resize(portrait(MALLET)[0], (112, 112))
    upright, turned, brighter = (
        find_regions(coarse_scales(each), np.ones((112, 112)), 1)
        for each in (picture, np.rot90(picture).copy(), picture + 40)
    )
    assert turned.places == pytest.approx(upright.places[:, ::-1] * (1, -1) + (0, 112), abs=0.01)
    assert turned.patches == pytest.approx(upright.patches, abs=1)
    assert brighter.windows == pytest.approx(upright.windows, abs=1e-3)


def test_affine_views_show_the_object_where_their_pose_says():
    mask = cv2.rectangle(blank()[..., 0] * 0, (20, 40), (90, 70), (255,), cv2.FILLED)
    picture = blank()
    picture[40:71, 20:56], picture[40:71, 56:91] = RED, BLUE
    sprite = make_sprite(View(picture, mask))
    synthesiser = AffineSynthesiser([sprite], object_pixels(sprite), np.random.default_rng(0))
    scenes = [synthesiser.affine_view(0, 40) for _ in range(40)]
    for bgr, _, (pose,) in scenes:
        left, right = (np.array([(-0.5, 0, 1), (0.5, 0, 1)]) @ pose.T).astype(int)
        assert (bgr[left[1], left[0]].argmax(), bgr[right[1], right[0]].argmax()) == (2, 0)
        assert size_of(pose) == pytest.approx(40)
    assert len({tuple(np.sign(scene.poses[0, :, 0])) for scene in scenes}) == 4


def test_the_classifier_is_pca_to_forty_and_gaussian_naive_bayes():
    rng = np.random.default_rng(0)
    labels = rng.choice(6, 3000, p=[0.4, 0.2, 0.1, 0.1, 0.1, 0.1])
    means, spreads = rng.normal(128, 4, (6, 100)), rng.uniform(18, 22, (6, 1)) * np.linspace(0.5, 2, 100)
    patches = rng.normal(means[labels], spreads[labels]).astype(np.float32)
    reference = make_pipeline(PCA(40, svd_solver="full"), GaussianNB()).fit(patches[:2000], labels[:2000])
    odds = reference.predict_log_proba(patches[2000:])
    classifier = fit_classifier(patches[:2000], labels[:2000])
    classes = likeliest_classes(classifier, patches[2000:], np.array([0, 4, 6]))
    assert np.mean(classes == [odds[:, :4].argmax(axis=1), 4 + odds[:, 4:].argmax(axis=1)]) > 0.995


def test_correlation_keeps_only_matches_that_hold_both_ways():
    taught, seen = (np.column_stack([np.cos(each), np.sin(each)]) for each in ([0, 0.5, 2], [2.1, 0.1, 3]))
    assert mutual_best(taught, seen).tolist() == [[0, 1], [2, 0]]


def test_the_base_colour_has_the_largest_hull_not_the_most_pixels():
    cup = blank(RED)
    cup[15:-15] = YELLOW
    cup[::55, ::55] = BLUE  # specks, whose hull is as large
    assert base_colour(cup, np.ones(cup.shape[:2], bool)) == pytest.approx(chroma(RED), abs=1)


def test_a_search_area_is_the_filled_hull_of_the_nearest_colour():
    frame = blank()
    frame[10:60, 10:60], frame[20:50, 20:60] = RED, YELLOW  # a red C round a yellow label
    frame[80:100, 80:100], frame[80:100, 10:30] = RED, BLUE
    areas = search_areas(cluster_colours(frame), chroma((60, 70, 170)))
    assert areas[12, 12] == areas[35, 55] != areas[90, 90]
    assert (areas > 0).sum() == 54**2 + 24**2  # both, with a rim of two pixels


def test_the_affine_fit_is_the_least_squares_solution():
    taught, seen = matches(20)
    seen[:, :2] += np.random.default_rng(1).normal(0, 3, (20, 2))
    expected = np.linalg.lstsq(np.column_stack([taught[:, :2], np.ones(20)]), seen[:, :2], rcond=None)[0].T
    assert fit_affine(taught, seen) == pytest.approx(expected, abs=0.01)


def test_outliers_in_place_and_in_angle_are_removed():
    taught, seen = matches(10)
    seen[3, :2] += 40
    seen[4, 0] -= 25
    seen[7, 2:] *= -1
    pose, kept = fit_pose(taught, seen, 50.0)
    assert sorted(kept) == [0, 1, 2, 5, 6, 8, 9]
    assert pose == pytest.approx(POSE, abs=0.05)


def test_three_matches_are_enough_and_two_are_not():
    taught, seen = matches(3)
    assert fit_pose(taught, seen, 50.0)[0] == pytest.approx(POSE, abs=0.1)
    seen[0, 2:] *= -1
    assert len(fit_pose(taught, seen, 50.0)[1]) == 0


@pytest.mark.parametrize(
    ("sides", "plausible"), [((1, 1), True), ((2, 2), False), ((1, 0.3), False), ((1, -1), False)]
)
def test_a_pose_is_neither_mirrored_nor_far_from_its_size(sides, plausible):
    assert has_scale(POSE * (*sides, 1), 50) == plausible


@pytest.mark.parametrize(("agreeing", "inside"), [(3, 3), (3, 40), (4, 200), (8, 200)])
def test_presence_follows_the_binomial_tail(agreeing, inside):
    tail = sum(
        math.comb(inside, k) * ACCIDENT**k * (1 - ACCIDENT) ** (inside - k)
        for k in range(agreeing, inside + 1)
    )
    assert presence(agreeing, inside) == pytest.approx(0.01 / (0.01 + tail))
