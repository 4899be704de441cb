"""A library that a release has stored opens whole in every later one.

Each folder in `libraries/` was written by the code of its day, from the demo's objects. Never change one.
"""

import shutil
from pathlib import Path

import pytest
from helpers import overlap

from demo import cables, solids
from demo.scene import DUCK, MUG, photograph
from spor_ros import Detector, Library

FOLDER = Path(__file__).with_name("libraries")
CUP, LEAD = "Tasse à café: 1/2 'red'", "USB lead, blue"
#: By library and name: the kind, the number of views, the width and the threshold.
CONTENTS = {
    "0.1.0": {CUP: ("rigid", 2, 0.12, None), "007": ("rigid", 1, None, 0.7)},
    # It also has a background, and a view and an object that were removed.
    "0.1.0-cable": {LEAD: ("curvilinear", 1, None, None), "mug": ("rigid", 2, None, None)},
    # It also has a record of each kind of change, an undone lesson, and a copy of a removed object.
    "0.1.0-history": {"cup": ("rigid", 2, 0.12, 0.6)},
    # A red tin is marked as not the mug.
    "0.1.0-marks": {"mug": ("rigid", 1, None, 0.2)},
    # Its view has a true size.
    "0.1.0-sizes": {"mug": ("rigid", 1, 0.1907, None)},
}


def files_in(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and ".cache" not in file.parts[-2:])
    return {file.relative_to(folder): file.read_bytes() for file in files}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Copies, since a detector leaves its cache beside the pictures."""
    copies = shutil.copytree(FOLDER, tmp_path_factory.mktemp("released") / "libraries")
    return {folder.name: Detector(folder) for folder in copies.iterdir()}


@pytest.mark.parametrize("release", sorted(folder.name for folder in FOLDER.iterdir()))
def test_a_released_library_opens_whole_and_is_left_as_it_was(opened, release):
    library = opened[release].library
    assert not library.problems
    assert CONTENTS[release] == {
        name: (each.kind, len(each.pictures), each.width, each.min_score)
        for name, each in library.objects.items()
    }
    assert files_in(library.folder) == files_in(FOLDER / release)


@pytest.mark.parametrize(
    ("release", "name", "thing", "view"),
    [
        ("0.1.0", CUP, MUG, 0),
        ("0.1.0", CUP, MUG._replace(yaw=0.9), 1),
        ("0.1.0", "007", DUCK, 0),
        ("0.1.0-cable", "mug", MUG, 0),
    ],
)
def test_each_released_view_finds_its_object(opened, release, name, thing, view):
    shot = photograph(thing.at(300, 260, roll=0.3))
    found = opened[release].detect(shot.bgr)[0]
    assert (found.name, found.view) == (name, view)
    assert overlap(found.box, shot.box()) > 0.8


def test_a_released_cable_is_found_in_another_bend(opened):
    shot = cables.photograph(cables.Cable(cables.BLUE, cables.ARCH))
    (found,) = opened["0.1.0-cable"].detect(shot.bgr)
    assert found.name == LEAD
    assert overlap(found.box, shot.box()) > 0.8


def test_a_released_background_still_counts_against_its_lookalikes(opened):
    """Both libraries have the same views of the mug, and the desk has a ball of its colour."""

    def score_on_the_bare_desk(release, name):
        detector = Detector(opened[release].library.folder, min_score=0, objects=[name])
        return detector.detect(photograph().bgr)[0].score

    assert score_on_the_bare_desk("0.1.0-cable", "mug") < 0.8 * score_on_the_bare_desk("0.1.0", CUP)


def test_a_released_mark_still_silences_its_thing_and_can_be_undone(opened, tmp_path):
    shot = photograph(MUG._replace(solid=solids.tin).at(400, 280, size=130))
    assert not opened["0.1.0-marks"].detect(shot.bgr)
    Library(copy := shutil.copytree(opened["0.1.0-marks"].library.folder, tmp_path / "models")).restore()
    assert Detector(copy).detect(shot.bgr)


def test_a_released_view_keeps_its_true_size(opened):
    sizes = opened["0.1.0-sizes"].library.fitted()["mug"].sizes
    assert (sizes.lengths[0], sizes.height) == pytest.approx((0.2162, 0.04), rel=0.01)


def test_released_removals_can_be_undone(tmp_path):
    library = Library(shutil.copytree(FOLDER / "0.1.0-cable", tmp_path / "models"))
    restored = library.restore(), library.restore()
    assert [(each.name, len(each.pictures)) for each in restored] == [("duck", 1), ("mug", 3)]


def test_released_changes_can_be_undone(tmp_path):
    library, states = Library(shutil.copytree(FOLDER / "0.1.0-history", tmp_path / "models")), []
    for _ in range(7):
        library.restore()
        objects = [(each.name, len(each.pictures), each.min_score) for each in library.objects()]
        states.append((*objects, len(library.background.pictures)))
    duck = "duck", 1, None
    assert states == [
        (("cup", 2, 0.6), duck, 1),
        (("cup", 2, 0.6), 1),
        (("cup", 2, 0.6), 0),
        (("cup", 2, None), 0),
        (("mug", 2, None), 0),
        (("mug", 1, None), 0),
        (0,),
    ]
