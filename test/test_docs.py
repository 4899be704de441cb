import re
import shlex

import cv2
import numpy as np
import pytest
from conftest import ROOT
from helpers import save
from test_command import spor
from test_lessons import film
from test_recordings import FRAMES, record

from demo.scene import MUG, photograph, portrait
from spor_ros.cli import COMMANDS

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands_in(page):
    return [
        shlex.split(line, comments=True) for line in re.findall(r"^spor (.+)", page.read_text(), re.MULTILINE)
    ]


@pytest.mark.parametrize("page", ["teach", "replay", "fix-a-miss", "python"])
def test_a_guides_commands_run_in_order(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    scene = photograph(MUG.at(335, 250)).bgr
    for name in "mug.jpg", "kitchen.jpg", "photos/1.jpg", "frames/1.jpg", "frames/2.jpg":
        save(tmp_path / name, scene)
    save(tmp_path / "views/1.jpg", *portrait(MUG))
    save(tmp_path / "cutout.png", np.dstack(portrait(MUG)))
    save(tmp_path / "empty_room/1.jpg", cv2.flip(photograph().bgr, 1))
    record(tmp_path / "run_3")
    for name in "turn.mp4", "run.mp4":
        film(tmp_path / "film.avi", [scene, FRAMES[-1]]).rename(name)
    spor("train", "mug", "views")

    needs_a_camera_or_display = {"--live", "--select", "/dev/video0"}
    commands = [
        each for each in commands_in(ROOT / f"docs/{page}.md") if not needs_a_camera_or_display & {*each}
    ]
    assert commands
    for command in commands:
        result = spor(*command)
        assert result.exit_code == 0, (command, result.output)


def test_the_reference_lists_every_command():
    table = (ROOT / "docs/python.md").read_text().partition("| command |")[2].partition("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", table)) == {command.name for command in COMMANDS}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(file):
        titles = re.findall("^#+ (.+)", file.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
