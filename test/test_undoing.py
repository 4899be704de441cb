"""`restore` undoes every kind of change, and deletes no picture."""

import shutil

import pytest
from test_command import spor
from test_library import SCENE
from test_library_changes import SIDE

from spor_ros import InputError, Library
from spor_ros.core.view import View


def visible_files(folder):
    paths = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {path: (folder / path).read_bytes() for path in paths if "/." not in f"/{path}"}


CHANGES = {
    "a new object": lambda library: library.teach("cup", *SIDE),
    "a view and a width": lambda library: library.add_views("mug", [View(*SIDE)], width=0.1),
    "a background": lambda library: library.background.add([SCENE, SCENE[::-1]]),
    "thresholds": lambda library: library.set_min_scores({"mug": 0.3, "duck": 0.8}),
    "a name": lambda library: library.rename("mug", "Tasse à café"),
    "a removal": lambda library: library.remove("duck"),
}


def test_every_change_is_undone_in_turn_to_the_byte(models):
    library, earlier = Library(models), []
    (models / "mug").rename(models / "kitchen-3")
    for change in CHANGES.values():
        earlier.append(visible_files(models))
        change(library)
        assert visible_files(models) != earlier[-1]
    for files in reversed(earlier):
        library.restore()
        assert visible_files(models) == files


@pytest.mark.parametrize("change", ["a new object", "a view and a width", "a background"])
def test_undoing_keeps_the_pictures_and_says_where(models, change, caplog):
    before = visible_files(models)
    CHANGES[change](Library(models))
    new = {data for path, data in visible_files(models).items() if path not in before}
    assert spor("restore", "--models", models).exit_code == 0
    (kept,) = models.rglob("*.undone")
    assert f"kept in {kept}" in caplog.text
    assert {file.read_bytes() for file in kept.glob("[!.]*")} == new


def test_a_name_picks_its_own_last_change(models):
    library = Library(models)
    library.remove("duck")
    library.set_min_scores({"mug": 0.3, "mallet": 0.4})
    assert library.restore("Duck").name == "duck"
    assert library.restore("mug").min_score is None
    assert library.require("mallet").min_score == 0.4


def test_what_was_undone_by_hand_is_passed_over(models):
    library = Library(models)
    library.set_min_score("mug", 0.5)
    library.teach("mug", *SIDE).pictures[-1].unlink()
    library.set_min_score("mug", 0.7)
    library.require("mug").edit("min_score", 0.5)
    assert library.restore().min_score is None
    assert library.restore("mug") is None
    assert "mug" not in library.names()


def test_an_old_name_that_is_in_use_again_is_not_taken_back(models):
    library = Library(models)
    library.rename("mug", "cup")
    library.rename("duck", "mug")
    with pytest.raises(InputError, match="'mug' has been taught again"):
        library.restore("cup")


@pytest.mark.parametrize("text", ["", "[]", '{"added": 3, "replaced": {}, "folder": ""}'])
def test_a_damaged_record_is_named_and_spoils_no_other(models, text, caplog):
    library = Library(models)
    library.remove("duck")
    (models / "mug/.history/99.json").write_text(text)
    assert library.restore().name == "duck"
    assert "99.json is damaged" in caplog.text


def test_without_its_history_a_library_has_nothing_to_undo(models):
    for history in list(models.rglob(".history")):
        shutil.rmtree(history)
    with pytest.raises(InputError, match="no other change"):
        Library(models).restore()
