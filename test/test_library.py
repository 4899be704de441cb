import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import ROOT, THINGS
from helpers import names

from demo.scene import DUCK, MUG, photograph, portrait
from spor_ros import Detector, InputError, Library
from spor_ros.config import library_folder

PICTURE, MASK = portrait(MUG)
SCENE = photograph(MUG, DUCK.at(130, 260)).bgr


def results(folder):
    return [each.to_json() for each in Detector(folder).detect(SCENE)]


@pytest.mark.parametrize(
    "name", ["../../up", "Tasse à café: 1/2", "007", ".", "a\xa0b 👨\u200d🔬", "x" * 900]
)
def test_any_printable_name_stays_inside_the_library(tmp_path, name):
    taught = Library(tmp_path / "a/b").teach(name, PICTURE, MASK)
    assert taught.folder.resolve().parent == tmp_path / "a/b"
    assert names(Detector(tmp_path / "a/b").detect(SCENE)) == [name]


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        (" ", (PICTURE, MASK), "printable"),
        ("mug", (PICTURE, MASK[1:]), "shape"),
        ("mug", (PICTURE, 0 * MASK), "empty"),
        ("mug", (PICTURE, ~MASK), "must be white"),
        ("mug", (PICTURE[::20, ::20], MASK[::20, ::20]), "too small"),
        ("mug", (PICTURE, None, (500, 500, 50, 50)), "next to nothing"),
        ("mug", (PICTURE, None, (0, 0, np.nan, 50)), "a box is"),
        ("mug", (PICTURE, np.outer(*[np.arange(200) % 20 == 5] * 2)), "scattered"),
        ("mug", (0 * PICTURE,), "no object stands out"),
    ],
)
def test_bad_teaching_is_refused_and_leaves_nothing(tmp_path, name, arguments, cause):
    with pytest.raises(InputError, match=cause):
        Library(tmp_path).teach(name, *arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("picture", [PICTURE, np.dstack([PICTURE, MASK])], ids=["plain", "transparent"])
def test_an_object_needs_no_mask(tmp_path, picture):
    Library(tmp_path).teach("mug", picture)
    assert names(Detector(tmp_path).detect(SCENE)) == ["mug"]


def test_a_stray_dot_in_a_mask_changes_nothing(tmp_path):
    dotted = MASK.copy()
    dotted[2:5, 2:5] = 255
    Library(tmp_path).teach("mug", PICTURE, MASK)
    assert len(Library(tmp_path).teach("mug", PICTURE, dotted).pictures) == 1


def test_teachers_at_once_lose_no_view_and_add_none_twice(tmp_path):
    views = [portrait(MUG._replace(yaw=yaw)) for yaw in (0.0, 0.4, 0.4)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda view: Library(tmp_path).teach("mug", *view), views))
    assert [len(each.pictures) for each in Detector(tmp_path).library.objects.values()] == [2]


def test_a_missing_or_damaged_cache_is_fitted_again_to_the_same_result(models, tmp_path, monkeypatch):
    before = results(models)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))  # or another test's fit could stand in
    shutil.rmtree(models / "duck/.cache")
    next((models / "mug/.cache").iterdir()).write_bytes(b"PK damaged")
    assert len(before) == 2
    assert results(models) == before


def test_a_library_that_cannot_hold_a_cache_still_loads(models, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))  # or this fit would stand in for later runs' own
    shutil.rmtree(models / "mug/.cache")
    (models / "mug/.cache").touch()
    assert names(Detector(models).detect(SCENE)) == ["duck", "mug"]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("object.yaml", "format: 2\nname: mug", "newer"),
        ("object.yaml", "format: 1\nname: mug\nwidth: 8 cm", "`width` must be a number"),
        ("object.yaml", "format: 1\nname: mug\nminscore: 0.9", "`minscore` is not one of"),
        ("object.yaml", "{{", "object.yaml"),
        ("001.png", "not a picture", "001.png"),
    ],
)
def test_a_damaged_object_is_named_and_the_others_load(models, caplog, file, content, cause):
    (models / "mug" / file).write_text(content)
    assert names(Detector(models).detect(SCENE)) == ["duck"]
    assert cause in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_edited_description_is_read_however_it_was_saved(models, encoding):
    (models / "mug/object.yaml").write_bytes(
        "format: 1\r\nname: tasse\u0301 \r\nwidth: .12\r\n".encode(encoding)
    )
    assert Detector(models).library.objects["tassé"].width == 0.12


def test_thresholds_go_from_the_general_to_the_particular(models):
    (models / "mug/object.yaml").write_text("format: 1\nname: mug\nmin_score: 1")
    assert names(Detector(models).detect(SCENE)) == ["duck"]
    assert names(Detector(models, min_score=1, min_scores={"mug": 0.5}).detect(SCENE)) == ["mug"]


def test_a_refresh_follows_additions_and_removals(models):
    library = Detector(models).library
    shutil.move(models / "mug", models.parent / "mug")
    library.refresh()
    assert (set(library.objects), library.version) == (THINGS.keys() - {"mug"}, 2)
    shutil.move(models.parent / "mug", models / "mug")
    library.refresh()
    assert (set(library.objects), library.version) == (set(THINGS), 3)


def test_the_packaged_objects_open(tmp_path):
    assert set(Detector(shutil.copytree(ROOT / "models", tmp_path / "copy")).library.objects) == {
        "duck",
        "mallet",
    }


def test_explicit_models_win_over_the_yaml_and_the_yaml_over_the_default(tmp_path):
    assert library_folder() == tmp_path / "ros_home/spor/models"
    (tmp_path / "spor.yaml").write_text("/**:\n  ros__parameters:\n    models: kitchen\n")
    assert library_folder(None, tmp_path) == tmp_path / "kitchen"
    assert library_folder(tmp_path / "garage", tmp_path) == tmp_path / "garage"
