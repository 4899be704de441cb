"""Stray files, copies, links, wrong clicks and wrong units spoil no taught object."""

import shutil

import numpy as np
import pytest
from helpers import names, save
from test_command import spor
from test_library import MASK, PICTURE, SCENE
from test_library_changes import SIDE
from test_undoing import visible_files

from demo.scene import BOTTLE, DUCK, MUG, photograph, portrait
from spor_ros import Depth, Detector, InputError, Library, Pinhole
from spor_ros.core.images import without_colour
from spor_ros.core.view import View
from spor_ros.library.files import signature
from spor_ros.library.likeness import find_strangers
from spor_ros.teaching.lesson import Lesson

OTHER = portrait(BOTTLE)


@pytest.mark.parametrize("stray", ["holiday.png", "000.jpg", "001.jpg", "002.jpg", "001 (copy).png"])
def test_a_picture_without_its_own_mask_is_left_out_and_named(models, stray, caplog):
    file = save(models / "mug" / stray, OTHER[0])
    for command in ["list"], ["show", "mug"]:
        caplog.clear()
        spor(*command, "--models", models)
        assert f"{file} is left out" in caplog.text
    caplog.clear()
    assert "mug" not in names(Detector(models).detect(photograph(BOTTLE).bgr))
    assert f"{file} is left out" in caplog.text
    pictures = Library(models).teach("mug", *SIDE).pictures
    assert [each.name for each in pictures] == ["001.png", "003.png" if stray == "002.jpg" else "002.png"]


def test_views_that_were_added_by_hand_count(models):
    save(models / "mug/cutout.png", np.dstack(SIDE))
    save(models / "mug/photo.jpg", *SIDE)
    taught = Library(models).require("mug")
    assert [each.name for each in taught.pictures] == ["001.png", "cutout.png", "photo.jpg"]
    assert not taught.stray_warnings()


def lit(view, gains):
    return View((view[0] * np.array(gains)).clip(0, 255).astype(np.uint8), view[1])


def cut_out(view):
    return View(view[0] * (view[1][..., None] > 0), view[1])


@pytest.mark.parametrize(
    "view",
    [
        View(*SIDE),
        *(lit(SIDE, gains) for gains in (0.4, 2, (0.7, 1, 1.25), (1.3, 1, 0.75))),
        View(without_colour(SIDE[0]), SIDE[1]),
        cut_out(SIDE),
    ],
    ids=["side", "dark", "bright", "warm", "cool", "grey", "cut out"],
)
def test_another_side_in_another_light_is_no_stranger(view):
    assert find_strangers([view], [View(PICTURE, MASK)]) == []


def test_cutouts_of_two_colours_are_strangers():
    assert find_strangers([cut_out(OTHER)], [cut_out((PICTURE, MASK))]) == [0]


def test_a_side_of_another_colour_is_reached_by_the_views_between():
    blue, half = PICTURE[..., ::-1].copy(), PICTURE.copy()
    half[:, 100:] = blue[:, 100:]
    known = [View(PICTURE, MASK)]
    assert find_strangers([View(blue, MASK)] * 2, known) == [0, 1]
    assert find_strangers([View(blue, MASK), View(half, MASK)], known) == []


def test_a_view_of_something_else_is_refused_unless_forced(models, tmp_path):
    before, file = visible_files(models), save(tmp_path / "other.png", *OTHER)
    refusal = spor("train", "mug", file, "--models", models)
    assert (refusal.exit_code, "--force" in refusal.output) == (1, True)
    with pytest.raises(InputError, match="unlike every other view of 'mug'"):
        Library(models).teach("mug", *OTHER)
    assert visible_files(models) == before
    assert "2 views" in spor("train", "mug", file, "--force", "--models", models).output


def test_an_odd_picture_in_a_folder_is_left_out_and_named(tmp_path, caplog):
    for number, view in enumerate([OTHER, (PICTURE, MASK), SIDE]):
        save(tmp_path / f"views/{number}.png", *view)
    assert "2 views" in spor("train", "mug", tmp_path / "views").output
    assert "0.png is left out" in caplog.text


def test_case_and_outer_spaces_make_no_new_object(models):
    library = Library(models)
    assert {library.teach(name, PICTURE, MASK).name for name in ("Mug", "mug ", " MUG")} == {"mug"}
    with pytest.raises(InputError, match="'mug' is already taught"):
        library.rename("duck", "Mug")
    assert names(Detector(models, objects=["MUG"]).detect(SCENE)) == ["mug"]
    assert names(Detector(models, min_scores={"Mug ": 1}).detect(SCENE)) == ["duck"]
    assert library.rename("MUG", " Mug ").name == "Mug"


def test_a_library_with_several_spellings_keeps_them_apart(models):
    for folder, name in ("duck", "Mug"), ("mallet", "'mug '"):
        (models / folder / "object.yaml").write_text(f"format: 1\nname: {name}")
    library = Library(models)
    assert names(Detector(models).detect(SCENE)) == ["Mug", "mug"]
    assert [library.require(name).folder.name for name in ("mug", "Mug", "mug ")] == ["mug", "duck", "mallet"]
    with pytest.raises(InputError, match="may mean"):
        library.remove("MUG")
    library.remove("Mug")
    assert library.restore().name == "Mug"


@pytest.mark.parametrize(("own", "copy"), [("mug", "backup-mug"), ("mug", "a"), ("cup", "copy of cup")])
def test_a_copy_is_named_and_never_takes_the_objects_place(models, own, copy, caplog):
    library = Library(models)
    shutil.copytree((models / "mug").rename(models / own), models / copy)
    before = visible_files(models / copy)
    assert library.teach("mug", *SIDE).folder == models / own
    spor("list", "--models", models)
    assert f"{copy} is a copy of 'mug'" in caplog.text
    loaded = Detector(models).library
    assert loaded.objects["mug"].folder == models / own
    for change in lambda: library.rename("mug", "tasse"), lambda: library.remove("mug"):
        change()
        loaded.refresh()
        assert "mug" not in {*library.names(), *loaded.objects}
        assert len(library.restore().pictures) == 2
    assert visible_files(models / copy) == before

    library.remove("mug")
    (models / copy).rename(models / "mug")
    loaded.refresh()
    assert len(loaded.objects["mug"].pictures) == 1


def test_a_copy_is_not_taught_in_place_of_a_damaged_object(models):
    shutil.copytree(models / "mug", models / "backup")
    (models / "mug/object.yaml").write_text("{{")
    with pytest.raises(InputError, match=r"mug/object\.yaml"):
        Library(models).teach("mug", *SIDE)


@pytest.mark.parametrize("relative", [True, False])
def test_a_linked_object_is_removed_and_restored_as_a_link(models, relative):
    library, target = Library(models), (models / "mug").rename(models.parent / "shared")
    (models / "mug").symlink_to("../shared" if relative else target)
    library.remove("duck")
    library.remove("mug")
    assert (target / "001.png").exists()
    assert [library.restore(name).name for name in ("duck", "mug")] == ["duck", "mug"]
    assert (models / "mug").resolve() == target


def test_dead_links_stop_nothing(models):
    library, before = Library(models), signature(models / "mug")
    library.background.add([SCENE])
    for link in "mug/002.png", "mug/notes.txt", "_background/002.jpg":
        (models / link).symlink_to("nowhere")
    assert signature(models / "mug") == before
    assert "002.png is left out: it is a dead link" in library.require("mug").stray_warnings()[0]
    assert library.background.add([PICTURE])[0].name == "003.jpg"
    assert len(library.teach("mug", *SIDE).pictures) == 2


@pytest.mark.parametrize("damage", ["format: 1\nname: mug\nwidth: 11.6", "{{", "", "dead link"])
def test_a_damaged_object_can_be_removed_and_restored(models, damage):
    library = Library(models)
    if damage == "dead link":
        shutil.rmtree(models / "mug")
        (models / "mug").symlink_to("nowhere")
    else:
        (models / "mug/object.yaml").write_text(damage)
    library.remove("duck")
    library.remove("mug")
    assert not library.catalogue().faults
    assert library.restore("duck").name == "duck"
    assert library.restore("mug") is None
    assert [*library.catalogue().faults] == [models / "mug"]


@pytest.mark.parametrize("width", [11.6, 0.0001, 0, np.nan])
def test_an_impossible_width_is_reported_and_not_stored(models, width):
    library = Library(models)
    with pytest.raises(InputError, match="a width must be"):
        library.add_views("cup", [View(PICTURE, MASK)], width)
    with pytest.raises(InputError, match="`width` must be"):
        library.require("mug").edit("width", width)


def test_a_lesson_stores_no_size_from_depth_in_the_wrong_unit(models):
    lesson = Lesson(Library(models), "mug")
    lesson.add_view(PICTURE, MASK, Pinhole.typical(*MASK.shape[::-1]), Depth(np.full(MASK.shape, 90.0)))
    report = lesson.finish()
    assert report.taught.width is None
    assert "No width was stored" in report.warnings[0]


def test_a_view_that_could_not_be_read_is_not_stored(tmp_path):
    with pytest.raises(InputError, match="too small"):
        Library(tmp_path).add_views("duck", [View(*(each[::20, ::20].copy() for each in portrait(DUCK)))])


def test_a_later_lesson_gives_a_missing_width_as_in_the_first_view(models):
    lying = View(*portrait(MUG._replace(roll=1.57)))
    width, height = (MASK.any(axis).sum() for axis in (0, 1))
    taught = Library(models).add_views("mug", [lying], 0.1)
    assert taught.width == pytest.approx(0.1 * width / height, rel=0.03)
