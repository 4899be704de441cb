"""Curvilinear regions from end to end: finding, cutting out, teaching, searching and listing."""

import json
import sys

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from helpers import found_by, names, overlap, save
from scipy.special import logit

from demo.cables import ARCH, BLACK, BLUE, GREEN, LOOP, RED, YELLOW, Cable, photograph, portrait
from spor_ros.cli import spor
from spor_ros.core.aim import Aim
from spor_ros.core.arrays import from_arrays, to_arrays
from spor_ros.core.images import without_colour
from spor_ros.core.view import View
from spor_ros.curvilinear.fit import fit_model
from spor_ros.curvilinear.model import Model
from spor_ros.curvilinear.recogniser import CURVILINEAR_RECOGNISER
from spor_ros.curvilinear.regions import FAINT, find_regions
from spor_ros.curvilinear.tracing import MAX_FOLLOWED
from spor_ros.errors import InputError
from spor_ros.library.cutter import cutter

CABLES = Cable(RED, LOOP), Cable(BLUE, ARCH), Cable(GREEN)
TANGLE = photograph(*CABLES)
ROWS, COLUMNS = np.mgrid[:480, :640]
NOISE = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)


def traces(axis, cable, zoom=1):
    """Whether the axis lies on the cable's, from one end to the other."""
    apart = np.linalg.norm(axis[:, None] / zoom - cable.axis, axis=2)
    return apart.min(axis=1).mean() < 1 and apart.min(axis=0).max() < cable.width + 3


def shared(first, second):
    return np.count_nonzero(first & second) / np.count_nonzero(first | second)


def search(models, bgr, min_score=0.5):
    return found_by(CURVILINEAR_RECOGNISER, models, bgr, min_score)


@pytest.fixture(scope="module")
def cables():
    return {
        name: fit_model([View(*portrait(Cable(colour)))])
        for name, colour in {"red": RED, "blue": BLUE}.items()
    }


@pytest.mark.parametrize(
    "desk",
    [(175, 185, 190), (40, 40, 40), cv2.resize(NOISE[:90, :120], (640, 480))],
    ids=["light", "dark", "patterned"],
)
def test_each_cable_is_one_region_through_crossings(desk):
    regions = find_regions(photograph(*CABLES, desk=desk).bgr)
    assert [[traces(region.axis, cable) for region in regions].count(True) for cable in CABLES] == [1, 1, 1]
    assert len(regions) == 3


@pytest.mark.parametrize("width", [2, 5, 16, 40])
def test_widths(width):
    (region,) = find_regions(photograph(Cable(BLACK, width=width)).bgr)
    assert region.width == pytest.approx(width, rel=0.1, abs=0.6)


def test_a_cable_is_linked_behind_what_hides_it():
    picture = cv2.circle(photograph(Cable(RED)).bgr, (330, 250), 30, (250, 250, 250), cv2.FILLED)
    (region,) = find_regions(picture)
    assert traces(region.axis, Cable(RED))


def test_a_ring_ends_where_it_began():
    (region,) = find_regions(
        cv2.circle(np.full((300, 300), 200, np.uint8), (150, 150), 100, 30, 6, cv2.LINE_AA)
    )
    assert region.length == pytest.approx(2 * np.pi * 100, rel=0.03)


def test_edges_blobs_and_the_gap_between_two_cables_are_not_regions():
    picture = photograph(*(Cable(BLACK, ((50, y), (400, y))) for y in (100, 130))).bgr
    picture[300:] = 60
    cv2.circle(picture, (500, 180), 40, YELLOW, cv2.FILLED)
    assert sorted(round(float(each.axis[:, 1].mean()), -1) for each in find_regions(picture)) == [100, 130]


@pytest.mark.parametrize("picture", [NOISE, NOISE * 0, NOISE // 16 + 100], ids=["noise", "blank", "grain"])
def test_nothing_is_found_in_nothing(picture):
    assert find_regions(picture) == []


@pytest.mark.parametrize("period", [2, 4, 6, 16])
@pytest.mark.parametrize("slant", [0, 1])
def test_stripes_give_a_bounded_number_of_regions(period, slant):
    stripes = np.uint8(255) * ((COLUMNS + slant * ROWS) % period < period / 2)
    assert len(find_regions(stripes, FAINT)) <= MAX_FOLLOWED


@pytest.mark.parametrize("shape", [(1, 1), (1, 640), (480, 1), (3, 3), (4, 4), (5, 9), (4, 9000), (9000, 40)])
def test_any_size_is_safe(cables, shape):
    assert search(cables, np.resize(NOISE, (*shape, 3))) == []


@pytest.mark.parametrize("zoom", [0.5, 1, 2, 6])
def test_taught_cables_are_found_bent_and_others_are_not(cables, zoom):
    found = search(cables, cv2.resize(photograph(*CABLES, light=0.8).bgr, None, None, zoom, zoom))
    assert names(found) == ["blue", "red"]
    assert found[0].score >= found[1].score
    for each in found:
        index = ["red", "blue"].index(each.name)
        assert traces(each.centreline, CABLES[index], zoom)
        assert overlap(np.divide(each.box, zoom), TANGLE.box(index)) > 0.95
        filled = cv2.fillPoly(np.zeros((480, 640), np.uint8), [np.int32(each.outline / zoom)], 255)
        assert shared(filled, TANGLE.masks[index]) > 0.75


@pytest.mark.parametrize("light", [0.25, 0.4, 0.7, 1.4, 2])
def test_a_change_of_exposure_loses_no_cable(cables, light):
    found = search(cables, photograph(*CABLES, desk=(110, 120, 125), light=light).bgr)
    assert names(found) == ["blue", "red"]
    assert all(traces(each.centreline, CABLES[each.name == "blue"]) for each in found)


@pytest.mark.parametrize("light", [0.4, 2])
def test_a_cable_taught_alone_is_likelier_to_have_changed_if_its_backdrop_has_too(light):
    cable, desk = Cable((100, 50, 30)), np.full(3, 110)
    lesson = photograph(cable, desk=desk)
    models = {"blue": fit_model([View(lesson.bgr, lesson.masks[0])])}
    relit, by_itself = (
        search(models, photograph(cable, desk=each, light=light).bgr, 0.01)[0].score
        for each in (desk, desk / light)
    )
    assert logit(relit) > logit(by_itself) + 0.2


def test_a_dim_picture_gives_the_colours_that_it_shows():
    bright, dim = (find_regions(photograph(Cable(RED), light=light).bgr)[0] for light in (1, 0.4))
    assert dim.ribbon.colour == pytest.approx(0.4 * np.array(bright.ribbon.colour), abs=2)


def test_no_light_makes_a_vivid_cable_black():
    model = fit_model([View(*portrait(Cable(BLACK)))])
    found = [len(search({"black": model}, photograph(Cable(each)).bgr)) for each in (BLACK, RED, BLUE, GREEN)]
    assert found == [1, 0, 0, 0]


def pen(degrees):
    reach = 75 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    return Cable(BLUE, np.add((323, 240), [-reach, reach]), width=10)


@pytest.mark.parametrize("stripe", [8, 14, 30])
def test_a_pen_on_stripes_is_found_in_all_turns(stripe):
    models = {"pen": fit_model([View(*portrait(pen(20)))])}
    cloth = np.where(COLUMNS // stripe % 2, 225, 60)[..., None]
    for degrees in range(0, 180, 15):
        shot = photograph(pen(degrees), desk=cloth)
        assert [overlap(each.box, shot.box()) > 0.7 for each in search(models, shot.bgr)] == [True], degrees


def test_twins_are_both_found_and_thresholds_are_each_models_own(cables):
    twins = photograph(Cable(RED), Cable(RED, ARCH)).bgr
    assert names(search(cables, twins)) == ["red", "red"]
    assert names(search(cables, TANGLE.bgr, {"red": 1, "blue": 0.5})) == ["blue"]


def test_a_cable_taught_close_up_is_found_far_away():
    model = fit_model([View(*portrait(Cable(RED, width=20)))])
    assert names(search({"red": model}, photograph(Cable(RED, ARCH)).bgr)) == ["red"]


def test_a_grey_camera_tells_dark_from_light():
    model = fit_model([View(*portrait(Cable(BLACK)))], grey=True)
    cables = Cable(BLACK, ARCH), Cable((250, 250, 250))
    (found,) = search({"black": model}, without_colour(photograph(*cables, desk=(130, 130, 130)).bgr))
    assert traces(found.centreline, cables[0])


def test_teaching_is_repeatable_and_a_model_is_plain_arrays(cables, tmp_path):
    np.savez(tmp_path / "model.npz", **to_arrays(fit_model([View(*portrait(Cable(RED)))])))
    np.testing.assert_equal(from_arrays(Model, np.load(tmp_path / "model.npz")), cables["red"])


def test_a_disc_cannot_be_taught():
    disc = cv2.circle(np.zeros((200, 200), np.uint8), (100, 100), 60, 255, cv2.FILLED)
    with pytest.raises(InputError, match="not long and thin"):
        fit_model([View(np.dstack([disc] * 3), disc)])


def cut_out(bgr, **place):
    return cutter("curvilinear", Aim(**place))(bgr)


def test_further_points_add_a_cable_and_one_outside_rules_it_out():
    first, second = (cable.axis[40] for cable in CABLES[:2])
    assert shared(cut_out(TANGLE.bgr, point=[first, second]), TANGLE.masks[0] | TANGLE.masks[1]) > 0.8
    assert shared(cut_out(TANGLE.bgr, box=TANGLE.box(0), outside=first), TANGLE.masks[0]) < 0.2


@pytest.mark.parametrize("index", range(3))
def test_a_box_or_a_click_picks_one_cable_of_a_tangle(index):
    x, y, width, height = TANGLE.box(index)
    for place in {"box": (x - 20, y - 20, width + 40, height + 40)}, {"point": CABLES[index].axis[40] + 2}:
        assert shared(cut_out(TANGLE.bgr, **place), TANGLE.masks[index]) > 0.8


@pytest.mark.parametrize("width", [8, 70])
def test_without_either_the_most_prominent_region_is_cut_out(width):
    shot = photograph(Cable((150, 160, 165), ((40, 40), (200, 50))), Cable(BLUE, width=width))
    assert shared(cut_out(shot.bgr), shot.masks[1]) > 0.8


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ({"box": (0, 0, 60, 60)}, "stands out in the box"),
        ({"box": (0, 0, -1, 5)}, "a box is"),
        ({"point": (20, 20)}, "stands out at 20,20"),
        ({"point": (700, 20)}, "not in the 640x480 picture"),
        ({"point": (np.nan, 20)}, "not in the"),
    ],
)
def test_a_place_without_a_region_is_refused_with_its_cause(place, cause):
    with pytest.raises(InputError, match=cause):
        cut_out(TANGLE.bgr, **place)


def test_nothing_is_compiled_after_the_warm_up(cables):
    def versions():
        modules = [module for name, module in sys.modules.items() if name.startswith("spor_ros.curvilinear.")]
        return [len(getattr(each, "signatures", ())) for module in modules for each in vars(module).values()]

    CURVILINEAR_RECOGNISER.warm_up()
    before, frozen = versions(), TANGLE.bgr.copy()
    frozen.flags.writeable = False
    for bgr in frozen, TANGLE.bgr[::-1, ::2], NOISE:
        search(cables, bgr, 0)
    assert versions() == before


def test_the_command_lists_and_draws_and_reads_on_past_a_bad_picture(tmp_path):
    (tmp_path / "1.png").write_text("no picture")
    scene = save(tmp_path / "2.png", TANGLE.bgr)
    result = CliRunner().invoke(spor, ["regions", str(tmp_path), "--json", "--draw", str(tmp_path / "out")])
    (line,) = [json.loads(each) for each in result.stdout.splitlines() if each.startswith("{")]
    assert (result.exit_code, line["source"], len(line["regions"])) == (1, str(scene), 3)
    assert any(traces(np.array(region["axis"]), CABLES[0]) for region in line["regions"])
    assert (cv2.imread(str(tmp_path / "out/2.png")) != TANGLE.bgr).any(axis=2)[
        TANGLE.masks[0] > 0
    ].mean() > 0.3

    heading, *rows = CliRunner().invoke(spor, ["regions", str(scene)]).stdout.splitlines()
    assert "3 regions" in heading
    assert [row.split()[0] for row in rows] == ["1", "2", "3"]
