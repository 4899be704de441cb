"""Single stages of the curvilinear pipeline, on inputs whose answer is known."""

import math

import cv2
import numba
import numpy as np
import pytest

from demo.cables import BLUE, RED, WAVE, Cable, portrait
from spor_ros.core.view import View
from spor_ros.curvilinear.ambience import ambience_of
from spor_ros.curvilinear.brightening import brightened
from spor_ros.curvilinear.classification import classify
from spor_ros.curvilinear.colour import TO_CONE, to_hsi
from spor_ros.curvilinear.curvature import curvatures
from spor_ros.curvilinear.curves import length_of, resample
from spor_ros.curvilinear.descriptor import HUE, TOLERANCES, describe
from spor_ros.curvilinear.flanks import without_flanks
from spor_ros.curvilinear.following import follow
from spor_ros.curvilinear.growth import Pieces, crossings, grow
from spor_ros.curvilinear.light import ANY_LIGHT, CHANGES, lights_near, likeness, tints_of
from spor_ros.curvilinear.linking import link
from spor_ros.curvilinear.mixture import fit_mixture
from spor_ros.curvilinear.model import Judgement
from spor_ros.curvilinear.novelty import novelty_of
from spor_ros.curvilinear.palette import join, palette_of, weigh
from spor_ros.curvilinear.properties import is_curvilinear, shape_of, terms_of
from spor_ros.curvilinear.ribbon import Ribbon, measure
from spor_ros.curvilinear.section import fit_ribbon
from spor_ros.curvilinear.segmentation import segment
from spor_ros.curvilinear.skeleton import d8_distance, skeleton_of
from spor_ros.curvilinear.synthesis import make_strand, synthesise

passes_tests = numba.njit(lambda sums, length: is_curvilinear(sums, length))  # only kernels can call it
UNITS = np.array([*TOLERANCES.values()])


def line(*corners, spacing=1.0):
    return resample(np.float32(corners), spacing)


def arc(radius, radians, spacing=3.0):
    angles = np.linspace(0, radians, round(radius * radians / spacing) + 1)
    return np.float32(radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def ribbon(axis, width=8.0, bgr=RED, contrast=100.0, prominence=3.0):
    return Ribbon(axis, length_of(axis), width, tuple(TO_CONE @ bgr), contrast, (0, 0, 0), prominence)


def bar():
    """Rows 27 to 33 and columns 10 to 149, so its axis is y = 30."""
    picture = np.full((60, 160, 3), 200, np.uint8)
    picture[27:34, 10:150] = RED
    return picture


@pytest.mark.parametrize(
    ("bgr", "hsi"),
    [((0, 0, 255), (0, 1, 85)), ((0, 255, 0), (2 * math.pi / 3, 1, 85)), ((90, 90, 90), (0, 0, 90))],
)
def test_hsi(bgr, hsi):
    assert to_hsi(tuple(TO_CONE @ bgr)) == pytest.approx(hsi, abs=0.02)


@pytest.mark.parametrize("shape", [(64, 64), (37, 53), (2, 9)])
def test_a_plain_picture_is_one_segment(shape):
    assert len(np.unique(segment(np.full((*shape, 3), 90, np.uint8)))) == 1


def test_segments_ignore_noise_and_keep_like_colours_apart():
    picture = np.full((50, 70, 3), 150.0)
    picture[5:20, 5:60] = picture[31:44, 9:33] = BLUE
    segments = segment(np.uint8(picture + np.random.default_rng(0).normal(0, 2, picture.shape)))
    assert sorted(np.unique(segments, return_counts=True)[1]) == [13 * 24, 15 * 55, 3500 - 13 * 24 - 15 * 55]


def test_red_is_one_segment_on_both_sides_of_hue_zero():
    picture = np.full((16, 32, 3), (50, 35, 200), np.uint8)
    picture[:, 16:] = 35, 50, 200
    assert len(np.unique(segment(picture))) == 1


def test_a_thin_slanting_line_is_one_segment():
    picture = cv2.line(np.full((40, 40, 3), 200, np.uint8), (5, 5), (34, 34), RED)
    segments = segment(picture)
    assert np.count_nonzero(segments == segments[5, 5]) == 30


def test_d8_distance_counts_a_diagonal_step_as_one():
    segments = np.zeros((9, 9), np.int32)
    segments[4, 4] = 1
    rows, columns = abs(np.mgrid[-4:5, -4:5])
    assert (d8_distance(segments) == np.maximum(np.maximum(rows, columns), 1)).all()


def test_a_skeleton_is_reconnected_through_a_waist():
    segments = np.zeros((80, 160), np.int32)
    segments[36:45, 20:70] = segments[39:42, 70:90] = segments[36:45, 90:140] = 1
    points, starts = skeleton_of(segments)
    axis = next(branch for branch in np.split(points, starts[1:-1]) if [80, 40] in branch.tolist())
    assert abs(np.diff(axis, axis=0)).max() == 1
    assert axis[:, 0].min() < 28 < 132 < axis[:, 0].max()
    assert (axis[(axis[:, 0] > 28) & (axis[:, 0] < 132), 1] == 40).all()


def test_normals_cross_the_borders():
    left, right = crossings(np.int32(bar()[..., 0] < 100), 1, line((20, 29), (140, 29)))
    assert left == pytest.approx(2.5, abs=0.3)
    assert right == pytest.approx(4.5, abs=0.3)


@pytest.mark.parametrize(
    ("left", "right", "shape", "passes"),
    [
        (np.full(40, 3), np.full(40, 3), (0, 0, 0), True),
        (np.full(40, 2), np.full(40, 5), (0, 3, 0), True),  # off centre, but evenly so
        (np.full(40, 3), 3 + np.arange(40) / 10, (1.33, 1.95, 0.1), False),  # (1)
        (np.full(40, 15), np.full(40, 15), (0, 0, 0), False),  # (5)
        (np.arange(40) * 0.3, np.arange(40) * 0.3, (0, 0, 2 * math.atan(0.3)), False),  # (6)
    ],
)
def test_symmetry_ratio_and_parallel_borders(left, right, shape, passes):
    sums = terms_of(line((0, 0), (39, 0)), np.float32(left), np.float32(right)).sum(axis=0)
    assert shape_of.py_func(sums) == pytest.approx(shape, abs=0.01)
    assert passes_tests(sums, 39.0) == passes


def test_growth_stops_where_a_handle_meets_its_body():
    segments = np.zeros((140, 200), np.int32)
    segments[68:73, 40:120] = segments[60:81, 120:150] = 1
    points, spans, widths = grow(segments, *skeleton_of(segments))
    (first, end), width = next(each for each in zip(spans, widths) if abs(points[each[0][0], 1] - 70) < 2)
    assert sorted(points[[first, end - 1], 0]) == pytest.approx([42, 119], abs=3)
    assert width == pytest.approx(5, abs=0.3)


def test_a_stripe_leads_to_its_whole_ribbon():
    shift, width, contrast = fit_ribbon(bar(), line((40, 28.5), (80, 28.5)), np.float32(4))
    assert (shift, width) == pytest.approx((1.5, 7), abs=0.3)
    assert contrast == pytest.approx(np.linalg.norm(TO_CONE @ np.subtract(RED, 200)), rel=0.05)


@pytest.mark.parametrize(("hidden", "end"), [(0, 149), (10, 149), (50, 69)])
def test_following_bridges_a_short_gap_and_stops_at_the_end(hidden, end):
    picture = bar()
    picture[:, 70 : 70 + hidden] = 255
    path = follow(picture, np.zeros((60, 160), bool), line((20, 30), (40, 30), spacing=3.0), np.float32(7))
    assert path[-1, 0] == pytest.approx(end, abs=4)
    assert path[:, 1] == pytest.approx(30, abs=0.5)


def test_measuring_centres_a_rough_path():
    found = measure(bar(), line((20, 31), (140, 29)), 8)
    assert found.axis[:, 1] == pytest.approx(30, abs=0.4)
    assert (found.length, found.width) == pytest.approx((120, 7), abs=0.5)
    assert found.colour == pytest.approx(TO_CONE @ RED, abs=1)


@pytest.mark.parametrize(
    ("corners", "contrast", "kept"),
    [
        (((0, 2), (100, 2)), 100, False),  # a highlight
        (((0, 10), (100, 10)), 20, False),  # a shadow
        (((0, 8), (100, 8)), 90, True),  # its neighbour in a bundle
        (((50, -12), (50, 12)), 20, True),  # something that crosses it
    ],
)
def test_flanks(corners, contrast, kept):
    other = ribbon(line(*corners), contrast=contrast, prominence=1)
    assert len(without_flanks([ribbon(line((0, 0), (100, 0))), other])) == 1 + kept


@pytest.mark.parametrize(
    ("corners", "changes", "chains"),
    [
        (((140, 0), (240, 0)), {}, [[(0, False), (1, False)]]),
        (((240, 20), (140, 4)), {}, [[(0, False), (1, True)]]),
        (((300, 0), (400, 0)), {}, None),
        (((120, 20), (120, 120)), {}, None),
        (((140, 0), (240, 0)), {"bgr": BLUE}, None),
        (((140, 0), (240, 0)), {"width": 3.0}, None),
    ],
)
def test_ends_are_linked_if_close_facing_and_alike(corners, changes, chains):
    ribbons = [ribbon(line((0, 0), (100, 0))), ribbon(line(*corners), **changes)]
    assert link(ribbons) == (chains or [[(0, False)], [(1, False)]])


@pytest.mark.parametrize("radius", [20, 60, 200])
def test_a_circles_curvature_is_its_inverse_radius(radius):
    curve = arc(radius, 3)
    assert curvatures(curve)[1:-1] / np.linalg.norm(curve[1] - curve[0]) == pytest.approx(
        1 / radius, rel=0.02
    )


def test_curvature_keeps_a_corner_in_its_place():
    turns = curvatures(line((0, 0), (90, 0), (90, 90), spacing=3.0))
    assert turns.argmax() in (29, 30, 31)
    assert turns[:28] == pytest.approx(0, abs=0.01)


def test_the_descriptor_of_a_half_circle_is_the_same_from_both_ends():
    curve = arc(80, math.pi)
    descriptor = describe(ribbon(curve, bgr=(200, 0, 0)))
    numbers = dict(zip(TOLERANCES, descriptor, strict=True))
    assert (numbers["hue"], numbers["saturation"]) == pytest.approx((-2 * math.pi / 3, 1), abs=0.02)
    assert math.exp(numbers["total curvature"]) - 0.5 == pytest.approx(math.pi, rel=0.02)
    assert math.exp(numbers["slenderness"]) == pytest.approx(10 * math.pi, rel=0.01)
    assert describe(ribbon(curve[::-1].copy(), bgr=(200, 0, 0))) == pytest.approx(descriptor, abs=1e-3)


def samples(hue, count=90):
    descriptors = np.random.default_rng(0).normal(size=(count, len(UNITS))) * UNITS
    descriptors[:, HUE] = (descriptors[:, HUE] + hue + math.pi) % (2 * math.pi) - math.pi
    return descriptors


def test_the_mixture_finds_three_clusters_and_integrates_to_one():
    descriptors = samples(0)[:, :2]
    descriptors[:, 1] += np.repeat([0.2, 0.5, 0.8], 30)
    model = fit_mixture(descriptors)
    assert sorted(model.means[:, 1]) == pytest.approx([0.2, 0.5, 0.8], abs=0.02)
    grid = np.mgrid[-0.5:0.5:0.005, 0:1:0.005].reshape(2, -1).T
    assert np.exp(model.log_density(grid)).sum() * 0.005**2 == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("hue", "name"), [(0.02, "red"), (-0.02, "red"), (3.13, "cyan"), (-3.13, "cyan"), (1, None)]
)
def test_hues_wrap_round_and_strangers_are_rejected(hue, name):
    models = {"red": fit_mixture(samples(0)), "cyan": fit_mixture(samples(math.pi))}
    rows = np.eye(len(UNITS))[[HUE]] * hue
    judged = {key: Judgement(each.log_odds(rows), each.log_density(rows), ()) for key, each in models.items()}
    assert classify(judged, dict.fromkeys(models, 0)).get(0) == name


def cone(*colours):
    return np.array(colours) @ TO_CONE.T


@pytest.mark.parametrize("change", [(0, 0, 0), (0.6, 0, 0), (-1, 0.1, 0), (0.2, -0.2, 0.1)])
def test_the_likeliest_light_is_the_one_that_was_applied(change):
    taught = np.array([30, 50, 90])
    seen = taught * np.exp(change @ np.array([[1, 1, 1], [-1, 0, 1], [-0.5, 1, -0.5]]))
    odds = likeness(tints_of(cone(taught)), tints_of(cone(seen)))
    assert CHANGES[:, odds.argmax() % CHANGES.shape[1]] == pytest.approx(change, abs=1e-6)


@pytest.mark.parametrize(("exposure", "change"), [(1, 0), (0.5, -0.7), (1.5, 0.4)])
def test_the_ambience_follows_the_exposure_but_not_a_glint_or_a_darker_backdrop(exposure, change):
    taught = np.full((480, 640, 3), 100, np.uint8)
    seen = np.uint8(exposure * taught)
    seen[:400] //= 3
    seen[:12, :12] = 255
    assert ambience_of(seen) - ambience_of(taught) == pytest.approx([change, 0, 0], abs=0.05)


@pytest.mark.parametrize(("bgr", "signs"), [((80, 100, 125), [1, 0]), ((100, 80, 100), [0, -1])])
def test_the_ambience_takes_on_the_pictures_cast(bgr, signs):
    assert np.sign(ambience_of(np.full((9, 9, 3), bgr, np.uint8))[1:].round(2)).tolist() == signs


@pytest.mark.parametrize("change", [-50, -0.8, 0.8, 50])
def test_a_hint_favours_its_light_but_leaves_the_taught_one_possible(change):
    lights = lights_near(np.array([change, 0, 0])).reshape(-1, CHANGES.shape[1]).sum(axis=0)
    assert lights.sum() == pytest.approx(1)
    assert np.sign(change) * CHANGES[0] @ lights > 0.5
    assert lights[~CHANGES.any(axis=0)] > 0.05


def test_a_highlight_along_the_middle_is_a_small_part_of_the_colour():
    picture = np.full((60, 160, 3), 200, np.uint8)
    picture[22:39], picture[29:32] = 20, 70
    assert measure(picture, line((10, 30), (150, 30)), 17).colour[0] == pytest.approx(30, abs=2)


def chances(own, companions, seen):
    others = [ribbon(line((0, 0), (9, 0)), bgr=each) for each in companions]
    palettes, ones = join([palette_of(TO_CONE @ own, others)]), np.ones(len(seen))
    return weigh(palettes, tints_of(cone(*seen)), ones, 4 * ones, ANY_LIGHT[None])[0]


def test_companions_tell_a_dim_pale_cable_from_a_bright_dark_one():
    dark, pale, companions = (70, 40, 25), (175, 100, 62), [(40, 35, 180), (60, 150, 40)]
    dimmed = 0.4 * np.array([pale, *companions])
    assert chances(dark, [], dimmed)[0] > 0.9
    assert chances(dark, [pale, *companions], dimmed)[0] < 0.1
    assert chances(pale, [dark, *companions], dimmed)[0] > 0.9


def test_of_two_colours_that_would_each_pass_only_a_twin_passes_beside_the_better():
    other = (190, 115, 45)
    assert chances(BLUE, [], [other])[0] > 0.5
    assert (chances(BLUE, [BLUE], [BLUE, BLUE, other]) > 0.5).tolist() == [True, True, False]


def test_stripes_lose_novelty_but_not_what_differs_in_colour_or_direction():
    picture = np.zeros((100, 200, 3), np.uint8)
    picture[:, 185:] = RED
    axes = [line((x, 0), (x, 50)) for x in range(10, 200, 20)] + [line((0, 80), (50, 80))]
    spans = 51 * (np.arange(len(axes))[:, None] + [0, 1])
    novelty = novelty_of(picture, Pieces(np.vstack(axes), spans, np.ones(len(axes))))
    assert novelty == pytest.approx([3 / 11] * 9 + [1, 1])


@pytest.mark.parametrize(("desk", "speck", "raised"), [(0, 0, 0), (20, 20, 60), (40, 120, 80), (40, 200, 40)])
def test_a_dim_picture_is_brightened_but_nothing_clips(desk, speck, raised):
    picture = np.full((48, 64, 3), desk, np.uint8)
    picture[7, 9, 2] = speck
    assert brightened(picture)[0][0, 0, 0] == raised


def test_a_strand_is_measured_in_the_picture_though_its_mask_strays():
    bgr, mask = portrait(Cable(RED, width=6))
    strand = make_strand(View(bgr, np.roll(mask, 2, axis=0)))
    assert strand.width == pytest.approx(6, abs=0.7)
    colours = strand.bgr[strand.axis.imag.round().astype(int), strand.axis.real.round().astype(int)]
    assert np.percentile(colours[:, 2], 10) > 195


def test_synthesis_bends_a_cable_but_not_a_pen():
    def crookedness(cable):
        strand, random = make_strand(View(*portrait(cable))), np.random.default_rng(0)
        shapes = [np.argwhere(synthesise(strand, random)[1] > 0.5) for _ in range(20)]
        return np.mean([min(cv2.minAreaRect(np.int32(each))[1]) for each in shapes]) / strand.width

    assert crookedness(Cable(RED, (WAVE[0], WAVE[-1]))) > 4
    assert crookedness(Cable(RED, ((100, 100), (180, 120)))) < 1.5
