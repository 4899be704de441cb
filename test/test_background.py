"""A recording of the room silences lookalikes, and never the object."""

import re

import numpy as np
import pytest
from helpers import names, save, turned_duck
from test_command import spor

from demo import cables, solids
from demo.scene import DUCK, MUG, photograph, portrait
from spor_ros import Detector, Library
from spor_ros.core.match import to_log_odds
from spor_ros.rigid.search.lookalikes import _rows

TIN = MUG._replace(solid=solids.tin)


def scores(folder, pictures, name, **options):
    detector = Detector(folder, objects=[name], **options)
    return [[each.score for each in detector.detect(bgr)] for bgr in pictures]


@pytest.fixture(scope="module")
def turning_duck():
    return [photograph(turned_duck(step / 11).at(330, 260)).bgr for step in range(12)]


@pytest.mark.parametrize("taught_first", [True, False])
def test_an_object_in_the_recording_keeps_its_sightings_from_every_side(
    taught, tmp_path, turning_duck, taught_first
):
    library = Library(tmp_path)
    steps = [lambda: library.teach("duck", *portrait(DUCK)), lambda: library.background.add(turning_duck)]
    for step in steps if taught_first else reversed(steps):
        step()
    before = scores(taught, turning_duck, "duck")
    assert 0 < sum(max(each, default=0) > 0.65 for each in before) < len(before)
    assert scores(tmp_path, turning_duck, "duck") == before


def test_a_cable_in_the_recording_is_still_found_in_any_bend(tmp_path):
    library = Library(tmp_path)
    room = [cables.photograph(cables.Cable(cables.BLUE, bend)).bgr for bend in (cables.ARCH, cables.LOOP)]
    library.background.add(room)
    library.teach("lead", *cables.portrait(cables.Cable(cables.BLUE)), kind="curvilinear")
    assert [names(Detector(tmp_path).detect(bgr)) for bgr in room] == [["lead"]] * 2


@pytest.mark.parametrize(("min_size", "size"), [(16, 22), (24, 28), (100, 130)])
def test_a_lookalike_is_silenced_at_any_min_size(models, min_size, size):
    room = [photograph(TIN.at(200 + 9 * step, 270, size=size)).bgr for step in range(3)]
    assert all(scores(models, room, "mug", min_size=min_size, min_score=0.1))
    Library(models).background.add(room)
    assert not any(scores(models, room, "mug", min_size=min_size, min_score=0.1))


def test_the_command_says_what_it_silenced_and_what_it_left(models, tmp_path, caplog):
    save(tmp_path / "room/1.png", photograph(TIN.at(200, 270, size=120)).bgr)
    save(tmp_path / "room/2.png", photograph(DUCK).bgr)
    Library(models).set_min_score("mug", 0.3)
    spor("background", tmp_path / "room", "--models", models)
    assert re.search("'mug' in 001.jpg.*, and no longer will", caplog.text)
    assert "'duck' in 002.jpg, and still does" in caplog.text


@pytest.mark.parametrize(("recorded", "silenced"), [([0.3], False), ([0.5], True), ([0.5, 0.9], False)])
def test_a_reported_match_is_doubted_only_if_its_like_nearly_passed_and_the_object_was_absent(
    recorded, silenced
):
    rows = _rows([(to_log_odds(score), look) for score, look in zip(recorded, np.eye(2))])
    assert [to_log_odds(0.55) < ceiling for ceiling in rows[:, 1]] == [silenced]
