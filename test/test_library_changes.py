import multiprocessing
import os
import resource
import shutil
import signal
import sys

import pytest
from helpers import names
from test_command import spor
from test_library import SCENE

from demo.scene import MUG, portrait
from spor_ros import Detector, InputError, Library
from spor_ros.library import TaughtObject

SIDE = portrait(MUG._replace(yaw=1.4))


def state(folder):
    """Each object's views. All of it must be readable."""
    return {(it := TaughtObject.read(each)).name: it.contents() for each in Library(folder).object_folders()}


def test_the_commands_list_rename_remove_and_restore(models):
    def run(*arguments):
        return spor(*arguments, "--models", models).output

    before = state(models)
    assert [line.split() for line in run("list").splitlines()[1:]] == [
        [n, "rigid", "1"] for n in sorted(before)
    ]
    assert "'duck' is already taught" in run("rename", "mug", "duck")
    assert "it has bottle, duck, mallet, mug" in run("remove", "mgu")
    run("rename", "mug", "Tasse: 007")
    run("remove", "duck")
    run("remove", "bottle")
    assert names(Detector(models).detect(SCENE)) == ["Tasse: 007"]
    assert "'duck' has 1 view" in run("restore", "duck")
    assert "'bottle' has 1 view" in run("restore")
    assert "nothing has been removed" in run("restore", "cup")
    assert "'mug' has 1 view" in run("restore")
    assert state(models) == before


def test_a_command_names_the_damaged_file_that_hides_an_object(models):
    (models / "mug/object.yaml").write_text("format: 1\nname: mug\nkind: Rigid")
    assert "mug/object.yaml: `kind` must be" in spor("show", "mug", "--models", models).output


def test_a_removed_view_keeps_its_number_and_follows_a_new_name(models):
    library = Library(models)
    with pytest.raises(InputError, match="only view"):
        library.remove("mug", 1)
    both = library.teach("mug", *SIDE).contents()
    library.remove("mug", "002")
    assert library.teach("mug", *portrait(MUG._replace(yaw=2))).pictures[-1].name == "003.png"
    library.rename("mug", "cup")
    assert [library.restore() for _ in range(3)][-1].contents() == both


def test_restoring_never_merges_two_objects(models):
    library = Library(models)
    library.remove("mug")
    shutil.copytree(library.folder / "duck", library.folder / "mine", ignore=shutil.ignore_patterns(".*"))
    (library.folder / "mine/object.yaml").write_text("format: 1\nname: mug")
    with pytest.raises(InputError, match="taught again"):
        library.restore()


def test_the_width_is_carried_over_to_the_new_first_view(models):
    library = Library(models)
    library.teach("mug", *portrait(MUG._replace(roll=1.57))).edit("width", 0.12)
    library.remove("mug", 1)
    width, height = (portrait(MUG)[1].any(axis).sum() for axis in (0, 1))
    assert library.get("mug").width == pytest.approx(0.12 * height / width, rel=0.03)
    assert library.restore().width == pytest.approx(0.12, rel=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "# Mine\r\nformat: 1\r\nname: mug  # red\r\nmin_score:\r\n",
        "\ufeff# Mine, é\nformat: 1\nname: 'mug'  # red",
        "{format: 1, name: mug}  # Mine # red",
        "# Mine # red\nname: >-\n  mug\nformat: 1\n",
    ],
)
def test_changing_a_setting_keeps_the_users_comments(models, text):
    (models / "mug/object.yaml").write_bytes(text.encode())
    Library(models).set_min_score("mug", 0.25)
    taught = Library(models).rename("mug", "no: #1, é")
    assert (taught.name, taught.min_score) == ("no: #1, é", 0.25)
    assert all(comment in (taught.folder / "object.yaml").read_text() for comment in ("# Mine", "# red"))


def in_a_child(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    return process.exitcode


CHANGES = {
    "teach a new one": lambda library: library.teach("cup", *SIDE),
    "add a view": lambda library: library.teach("duck", *SIDE, force=True),
    "rename": lambda library: library.rename("mug", "cup"),
    "remove": lambda library: library.remove("mug"),
    "remove a view": lambda library: library.remove("mug", 2),
    "restore": lambda library: library.restore(),
    "undo a lesson": lambda library: library.restore("duck"),
}


@pytest.fixture(scope="module")
def lived_in(taught, tmp_path_factory):
    library = Library(shutil.copytree(taught, tmp_path_factory.mktemp("lived_in") / "models"))
    for view in SIDE, portrait(MUG._replace(yaw=2)):
        library.teach("mug", *view)
    library.remove("mug", 3)
    return library.folder


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_kill_before_any_step_leaves_the_old_library_or_the_new(lived_in, tmp_path, change):
    change(done := Library(shutil.copytree(lived_in, tmp_path / "done")))
    for steps in range(99):
        library = Library(shutil.copytree(lived_in, tmp_path / str(steps)))

        def work(library=library, steps=steps):
            countdown = iter(range(steps))

            def watch(event, _):
                if event in ("os.rename", "shutil.rmtree") and next(countdown, None) is None:
                    os.kill(os.getpid(), signal.SIGKILL)

            sys.addaudithook(watch)
            change(library)

        status = in_a_child(work)
        assert state(library.folder) in (state(lived_in), state(done.folder))
        if status == 0:
            break
        assert status == -signal.SIGKILL
    assert 0 < steps < 98


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("name", ["mug", "cup"])
def test_a_full_disk_is_named_and_changes_nothing(models, name):
    before = state(models)

    def work():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))  # room for a mask, but not for a picture
        with pytest.raises(InputError, match="too large"):
            Library(models).teach(name, *SIDE)

    assert in_a_child(work) == 0
    assert state(models) == before
    assert not [*models.glob("*/002*"), *models.rglob(".draft*")]
