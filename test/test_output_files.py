"""An output replaces an earlier one and nothing else, and a failure to write it is reported."""

import resource
from contextlib import contextmanager

import cv2
import numpy as np
import pytest
from helpers import save
from test_bags import colour, picture, write
from test_command import spor

from spor_ros import InputError
from spor_ros.media.detection_bags import detections_bag
from spor_ros.media.sheets import save_sheet
from spor_ros.media.shots import Stamp
from spor_ros.media.videos import Video, VideoWriter
from spor_ros.space.world import Survey

NOISE = picture(0)


@contextmanager
def full_disk(after):
    """No file can grow past this many bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (after, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def film(file, rate=30.0, count=5):
    writer = VideoWriter(file, rate, NOISE.shape[1::-1])
    for number in range(count):
        writer.write(picture(number))
    writer.close()


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(params=["png", "mp4"])
def drawing(request, tmp_path):
    """A command, and the file that it draws."""
    work = tmp_path / "work"
    (work / "out").mkdir(parents=True)
    source = save(work / "a.png", NOISE) if request.param == "png" else write(work / "a", [colour(0)])
    return ["detect", source, "--draw", work / "out"], work / f"out/a.{request.param}"


@pytest.mark.parametrize("thing", ["picture", "empty", "link", "hard link", "dangling link"])
def test_a_drawing_replaces_nothing_of_the_users(tmp_path, drawing, thing):
    command, file = drawing
    theirs = save(tmp_path / "work/a.png", NOISE)
    {
        "picture": lambda: file.write_bytes(theirs.read_bytes()),
        "empty": file.touch,
        "link": lambda: file.symlink_to(theirs),
        "hard link": lambda: file.hardlink_to(theirs),
        "dangling link": lambda: file.symlink_to(tmp_path / "work/absent"),
    }[thing]()
    before, result = contents(tmp_path / "work"), spor(*command)
    assert (result.exit_code, contents(tmp_path / "work")) == (1, before)
    assert "choose another" in result.output


def test_a_drawing_replaces_an_earlier_one(drawing):
    command, file = drawing
    spor(*command)
    first = file.stat().st_ino
    assert spor(*command).exit_code == 0
    assert file.stat().st_ino != first
    assert list(file.parent.iterdir()) == [file]


def test_an_earlier_drawing_is_kept_while_it_is_the_source(tmp_path, drawing):
    command, file = drawing
    spor(*command)
    (link := tmp_path / file.name).symlink_to(file)
    assert "holds the sources" in spor("detect", link, "--draw", file.parent).output


@pytest.mark.parametrize("rate", [89.937, 29.97003, 0.3333, 119.881, 239.76])
def test_a_video_may_have_any_rate(tmp_path, rate):
    film(tmp_path / "a.mp4", rate)
    video = Video(tmp_path / "a.mp4")
    assert (len([*video.frames(pytest.fail)]), video.rate) == (5, pytest.approx(rate, abs=0.006))


@pytest.mark.parametrize("room", [0, 20_000])
@pytest.mark.parametrize(("name", "make"), [("a.mp4", film), ("a.png", lambda file: save_sheet(file, NOISE))])
def test_a_full_disk_is_reported_and_keeps_the_earlier_output(tmp_path, room, name, make):
    make(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name}: File too large"), full_disk(room):
        make(tmp_path / name)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("room", [0, 50_000])
def test_a_full_disk_is_reported_for_a_bag(tmp_path, room):
    with (
        pytest.raises(InputError, match="found: "),
        full_disk(room),
        detections_bag(tmp_path / "found") as add,
    ):
        for number in range(100):
            add(Stamp(number, number, "x" * 1000), Survey([], [], [], "", None))


def test_a_sheet_is_not_written_through_a_link(tmp_path):
    theirs = save(tmp_path / "theirs.png", NOISE)
    for name, target in ("link.png", theirs), ("dangling.png", tmp_path / "absent.png"):
        (tmp_path / name).symlink_to(target)
        with pytest.raises(InputError, match="not overwritten"):
            save_sheet(tmp_path / name, np.zeros_like(NOISE))
    assert np.array_equal(cv2.imread(str(theirs)), NOISE)


def test_an_interrupted_run_keeps_its_video(tmp_path, monkeypatch):
    def interrupt_the_third(shot, *_):
        if shot.number == 2:
            raise KeyboardInterrupt
        return ""

    monkeypatch.setattr("spor_ros.cli.reports.json_line", interrupt_the_third)
    spor("detect", write(tmp_path / "run", map(colour, range(4))), "--json", "--draw", tmp_path / "out")
    assert Video(tmp_path / "out/run.mp4").length == 2
