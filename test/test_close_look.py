"""The pixel-by-pixel cues, on a shaded disc whose answers are known."""

import cv2
import numpy as np
import pytest

from spor_ros.core.observation import Observation
from spor_ros.core.patches import chained
from spor_ros.core.view import View
from spor_ros.rigid.closeups import CROP, make_closeups, surface_of
from spor_ros.rigid.colour import BINS
from spor_ros.rigid.frame import Frame
from spor_ros.rigid.light import NO_GAIN
from spor_ros.rigid.points import level_0
from spor_ros.rigid.search.close_cues import CLOSE_CUES
from spor_ros.rigid.search.evidence import measure_closely
from spor_ros.rigid.search.weighing import ALL_CUES
from spor_ros.rigid.search.weights import TABLE
from spor_ros.rigid.sprites import make_sprite

DISC = cv2.circle(np.zeros((200, 200), np.uint8), (100, 100), 36, 255, cv2.FILLED)
SHADE = np.linspace(-0.5, 2, 200).clip(0, 1.2)[:, None]
PICTURE = np.where(DISC[..., None], SHADE * (40, 40, 200), 170).astype(np.uint8)


def cues_of(picture):
    sprite, frame = (
        make_sprite(View(PICTURE, DISC), NO_GAIN),
        Frame(Observation(picture, min_size=16), NO_GAIN),
    )
    closeups, pose = make_closeups([sprite]), np.linalg.inv(sprite.from_picture)[:2]
    crops, colours = frame.crops(chained(pose, closeups.to_view[0])[None], CROP), np.ones(BINS, np.float32)
    values = measure_closely(surface_of(crops), colours, colours, colours, closeups, np.zeros(1, int))
    return {cue.name: value for cue, (value,) in zip(CLOSE_CUES, values)}


def test_a_crop_blends_its_neighbours_and_repeats_the_border():
    frame = Frame(Observation(np.random.default_rng(0).integers(256, size=(30, 30, 3), dtype=np.uint8)))
    colours = level_0(frame.pyramid, frame.pyramid.colours)[..., None].view(np.uint8)[..., :3].astype(float)
    maps = np.array([[(1, 0, 4.5), (0, 1, 7)], [(1, 0, -50), (0, 1, 90)]])
    between, outside = frame.crops(maps, 8)[..., None].view(np.uint8)[..., :3]
    assert between == pytest.approx((colours[7:15, 4:12] + colours[7:15, 5:13]) / 2, abs=1)
    assert outside == pytest.approx(np.tile(colours[-1, 0], (8, 8, 1)), abs=1.5)


def test_a_small_shift_is_forgiven_and_a_large_one_is_not():
    still, near, far = (cues_of(np.roll(PICTURE, rows, axis=0))["outline_in_place"] for rows in (0, 5, 20))
    assert still > 0.85
    assert near == pytest.approx(still, abs=0.1)
    assert far < 0.5


def test_shading_that_runs_the_other_way_counts_against():
    assert cues_of(PICTURE)["visible_slopes_as_taught"] > 0.8
    assert cues_of(np.fliplr(PICTURE).copy())["visible_slopes_as_taught"] < -0.3


def test_a_missing_part_shows():
    bitten = cv2.rectangle(PICTURE.copy(), (110, 0), (200, 200), (170, 170, 170), cv2.FILLED)
    assert cues_of(PICTURE)["part_without_an_outline"] < 0.2
    assert cues_of(bitten)["part_without_an_outline"] > 0.6


def test_every_cue_has_a_weight_of_its_own_sign():
    assert list(TABLE) == [cue.name for cue in ALL_CUES]
    assert all(TABLE[cue.name][0] * cue.weight >= 0 for cue in ALL_CUES)
