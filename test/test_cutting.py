"""From a box, points and depth to a mask."""

import cv2
import numpy as np
import pytest
from helpers import encode, save
from test_bags import COLOUR, DEPTH, info, message, write
from test_command import spor
from test_lessons import shared, stored_masks, text_of

from demo.scene import BOTTLE, CARTON, DUCK, MALLET, MUG, photograph
from spor_ros import InputError, Library
from spor_ros.core.aim import Aim
from spor_ros.core.camera import Depth, Pinhole
from spor_ros.core.observation import Observation
from spor_ros.cutting.cutout import cut_out
from spor_ros.space.support import planes_among, points_at

CAMERA = Pinhole.typical(320, 240)
ROWS, COLUMNS = np.mgrid[:240, :320]
TABLE = 1 / (1 + (ROWS - 119.5) / 320)  # metres to a plane that is seen at 45 degrees
WHITE, GREY, RED, BLUE, SKIN = (235, 235, 235), (120, 120, 120), (40, 40, 200), (190, 90, 30), (120, 150, 205)


def block(left, top, right, bottom):
    return (left <= COLUMNS) & (right > COLUMNS) & (top <= ROWS) & (bottom > ROWS)


def ellipse(x, y, half_width, half_height):
    return np.hypot((COLUMNS - x) / half_width, (ROWS - y) / half_height) < 1


def painted(*layers):
    """Each layer is a mask and its colour, on a grey table."""
    bgr = np.full((240, 320, 3), GREY, float)
    for mask, colour in layers:
        bgr[mask] = colour
    return cv2.convertScaleAbs(cv2.GaussianBlur(bgr, (0, 0), 0.7) + noise(1.5, bgr.shape))


def standing(*masks):
    """The depth of upright things, each where its lowest row meets the table."""
    metres = TABLE.copy()
    for mask in masks:
        foot = ROWS[mask].max()
        metres[mask] = (TABLE[foot, 0] * (1 - (foot - 119.5) / 320) / (1 - (ROWS - 119.5) / 320))[mask]
    return metres + noise(0.001, metres.shape)


def noise(deviation, shape):
    return np.random.default_rng(0).normal(0, deviation, shape)


def cut(bgr, metres=None, **aim):
    depth = None if metres is None else Depth(metres)
    return cut_out(Observation(bgr, 0, CAMERA, depth), Aim(**aim)).mask > 0


CUP, PAPER = block(140, 90, 180, 140), block(100, 70, 230, 170)
AT_CUP = pytest.mark.parametrize(
    "aim", [{"point": (160, 115)}, {"box": (134, 84, 52, 62)}], ids=["point", "box"]
)


@pytest.mark.parametrize("thing", [MUG, DUCK, MALLET, BOTTLE, CARTON], ids=lambda thing: thing.solid.__name__)
@pytest.mark.parametrize("by", ["box", "point"])
def test_an_object_is_cut_out_of_clutter(thing, by):
    shot = photograph(thing.at(300, 275))
    deepest = cv2.minMaxLoc(cv2.distanceTransform(shot.masks[0], cv2.DIST_L2, 3))[3]
    assert (
        shared(cut(shot.bgr, **{by: shot.loose_box() if by == "box" else deepest}), shot.masks[0] > 0) > 0.8
    )


def test_a_crop_takes_a_detailed_part_in_the_colour_of_the_table_but_no_shadow_or_hole():
    hole, fins, shadow = ellipse(150, 120, 18, 18), block(210, 80, 270, 160), block(90, 180, 210, 215)
    body = block(90, 60, 210, 180) & ~hole
    ribs = fins & (COLUMNS % 8 < 4)
    bgr = painted((shadow, (100, 100, 100)), (body, BLUE), (fins, (132, 132, 132)), (ribs, (100, 100, 100)))
    mask = cut(bgr)
    assert mask[body | fins].mean() > 0.95
    assert max(mask[hole].mean(), mask[shadow].mean()) < 0.25


def test_a_box_takes_a_shaded_side_of_the_colour_of_its_surroundings():
    inside, bowl = ellipse(160, 100, 60, 25), ellipse(160, 100, 60, 60) & (ROWS >= 100)
    shade = (112, 112, 112)
    bgr = painted((block(0, 0, 320, 70) | block(0, 175, 320, 240), shade), (bowl, shade), (inside, WHITE))
    assert shared(cut(bgr, box=(92, 68, 136, 100)), inside | bowl) > 0.9


def test_a_click_takes_the_thing_and_not_what_it_stands_on():
    ball = ellipse(160, 115, 20, 20)
    assert shared(cut(painted((PAPER, WHITE), (ball, RED)), point=(160, 115)), ball) > 0.85


@AT_CUP
@pytest.mark.parametrize("with_depth", [False, True])
def test_a_hole_stays_a_hole(aim, with_depth):
    thing = CUP & ~(hole := block(149, 96, 171, 110))
    mask = cut(painted((thing, RED)), standing(thing) if with_depth else None, **aim)
    assert mask[thing].mean() > 0.9
    assert mask[hole].mean() < 0.3


@AT_CUP
def test_depth_finds_white_on_white(aim):
    assert shared(cut(painted((PAPER, WHITE)), standing(CUP), **aim), CUP) > 0.8


@AT_CUP
@pytest.mark.parametrize(
    "metres",
    [
        np.roll(standing(CUP), (2, 3), (0, 1)),
        standing(CUP) * ~CUP,
        standing(CUP) * (noise(1, CUP.shape) < 1),
        standing(),
        TABLE * np.nan,
    ],
    ids=["misaligned", "glass", "holes", "flat", "blank"],
)
def test_poor_depth_does_no_harm(aim, metres):
    assert shared(cut(painted((CUP, RED)), metres, **aim), CUP) > 0.9


@AT_CUP
def test_depth_leaves_out_a_neighbour_that_touches(aim):
    ball, other = ellipse(160, 115, 21, 25), ellipse(199, 120, 20, 20)
    assert shared(cut(painted((other, BLUE), (ball, RED)), standing(other, ball), **aim), ball) > 0.85


@AT_CUP
def test_depth_leaves_out_the_hand(aim):
    hand = block(170, 108, 320, 128)
    bgr = painted((PAPER, WHITE), (hand, SKIN))
    mask = cut(bgr, np.where(CUP | hand, 0.7, standing()), **aim)
    assert shared(mask, CUP & ~hand) > 0.8


def test_the_largest_plane_is_the_table():
    points = points_at(np.dstack([COLUMNS, ROWS]) + 0.5, CAMERA, Depth(standing(CUP) * (COLUMNS > 50)))
    table = next(planes_among(points))
    assert table.normal == pytest.approx([0, -(0.5**0.5), -(0.5**0.5)], abs=0.01)
    assert table.offset == pytest.approx(0.5**0.5, abs=0.005)


def test_further_points_add_and_take_away(tmp_path):
    other = ellipse(230, 115, 20, 20)
    file = save(tmp_path / "two.png", painted((CUP, RED), (other, BLUE)))
    spor("train", "both", file, "--point", "160,115", "--point", "230,115")
    assert shared(stored_masks("both")[0] > 0, CUP | other) > 0.9

    other = block(180, 100, 205, 140)
    file = save(tmp_path / "pair.png", painted((CUP, RED), (other, BLUE)))
    for name, options, truth in ("pair", [], CUP | other), ("one", ["--outside", "195,120"], CUP):
        spor("train", name, file, "--box", text_of((134, 84, 78, 62)), *options)
        assert shared(stored_masks(name)[0] > 0, truth) > 0.9


def test_a_point_cannot_be_both_inside_and_outside():
    with pytest.raises(InputError, match="too close"):
        cut(painted((CUP, RED)), point=(160, 115), outside=(160, 115))


def test_only_a_doubtful_cut_is_warned_of(tmp_path, caplog):
    file = save(tmp_path / "cup.png", bgr := painted((CUP, RED)))
    spor("train", "sure", file, "--point", "160,115")
    assert "outline" not in caplog.text
    spor("train", "unsure", file, "--box", "130,80,130,130")
    assert "cup.png, the outline may not be the object's" in caplog.text
    Library().teach("other", bgr, box=(130, 80, 130, 130))
    assert "For 'other', the outline may not" in caplog.text


def test_the_library_cuts_with_depth():
    Library().teach(
        "cup", painted((PAPER, WHITE)), point=(160, 115), camera=CAMERA, depth=Depth(standing(CUP))
    )
    assert shared(stored_masks("cup")[0] > 0, CUP) > 0.8


@pytest.mark.parametrize(("options", "truth"), [([], CUP), (["--no-depth"], PAPER)])
def test_a_bag_is_cut_with_its_depth(tmp_path, options, truth):
    part = np.s_[24:216, 32:288]  # of the size that `info` has
    data = (1000 * standing(CUP)[part]).astype("<u2").tobytes()
    fields = {"height": 192, "width": 256, "encoding": "16UC1", "is_bigendian": 0, "step": 512}
    colour = COLOUR, *message("Image", 0, **encode(painted((PAPER, WHITE))[part].copy(), "bgr8"))
    bag = write(
        tmp_path / "run", [info(0, 320.0), (DEPTH, *message("Image", 0, data=data, **fields)), colour]
    )
    spor("train", "cup", bag, "--point", "128,91", *options)
    assert shared(stored_masks("cup")[0] > 0, truth[part]) > 0.8


@pytest.mark.parametrize("box", [None, (90, 80, 140, 70)], ids=["none", "far too wide"])
def test_bare_ground_is_not_taken_to_fill_a_box(box):
    assert shared(cut(painted((CUP, RED)), box=box), CUP) > 0.8
