"""The lists of requirements agree, and a library that cannot be imported is named with its reason."""

import os
import re
import subprocess
import sys

import pytest
from conftest import ROOT

ALWAYS, _, EXTRAS = (ROOT / "setup.py").read_text().partition("extras_require")
REQUIRED = dict(re.findall(r'"([\w-]+)>=([^"]+)",', ALWAYS))
FROM_PIP = {"mcap", "numba", "rosbags"}
#: What the import raises, as numba's does beside an old coverage or an old NumPy.
FAULTS = {
    "coverage": "AttributeError(\"module 'coverage.types' has no attribute 'Tracer'\")",
    "numpy": 'ImportError("Numba needs NumPy 1.22 or greater")',
}


def apts_packages(distribution):
    return "".join(file.read_text() for file in ROOT.glob(f".ci/libraries/{distribution}*.txt"))


def test_each_minimum_is_the_version_that_humble_has():
    humble = dict(re.findall(r"^([\w-]+)==(\S+)", apts_packages("humble"), re.MULTILINE))
    assert {name for name, version in REQUIRED.items() if humble.get(name) != version} == FROM_PIP
    assert not FROM_PIP & {*humble}


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("docs/install.md", FROM_PIP),
        ("scripts/environment/requirements.txt", {*REQUIRED} - {"numpy", "opencv-python-headless"}),
    ],
    ids=["docs", "scripts"],
)
def test_every_route_asks_for_the_versions_of_setup_py(file, names):
    asked = dict(re.findall(r"([\w-]+)>=([\d.,!=<]+)", (ROOT / file).read_text()))
    assert {name: asked.get(name) for name in names} == {name: REQUIRED[name] for name in names}


@pytest.mark.parametrize("file", ["docs/verifier.md", "scripts/environment/requirements.txt"])
def test_every_route_asks_for_the_whole_extra(file):
    extra = re.findall(r'"(.+?)"', re.search(r'"verifier": \[(.+?)\]', EXTRAS, re.DOTALL)[1])
    assert extra
    assert {*extra} <= {*re.split(r'[\s"]+', (ROOT / file).read_text())}


@pytest.mark.parametrize("distribution", ["humble", "jazzy"])
def test_ci_imitates_exactly_what_rosdep_installs(distribution):
    keys = set(re.findall(r">(python3-[\w-]+)<", (ROOT / "package.xml").read_text()))
    skipped = set(re.findall(r"--skip-keys (\S+)", (ROOT / "docs/install.md").read_text()))
    part_of_python = {"python3-tk", "python3-venv"}
    assert set(re.findall(r"# (python3-\S+)", apts_packages(distribution))) == keys - skipped - part_of_python


@pytest.fixture(params=FAULTS.values(), ids=list(FAULTS))
def with_broken_numba(request, tmp_path):
    """Runs a Python program, checks that its last line gives the cause, and returns all its lines."""
    (tmp_path / "numba.py").write_text(f"raise {request.param}")
    kind, reason = re.fullmatch(r'(\w+)\("(.+)"\)', request.param).groups()
    path = os.pathsep.join([str(tmp_path), str(ROOT), os.environ.get("PYTHONPATH", "")])

    def run(program, *arguments):
        lines = failure_of(program, *arguments, env=os.environ | {"PYTHONPATH": path})
        assert f"numba cannot be imported ({kind}: {reason})" in lines[-1]
        return lines

    return run


def failure_of(program, *arguments, **options):
    command = [sys.executable, "-c", program, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert result.returncode == 1
    return result.stderr.splitlines()


def test_the_api_shows_why_an_import_failed(with_broken_numba):
    assert any("numba.py" in line for line in with_broken_numba("from spor_ros import Detector"))


@pytest.mark.parametrize(
    "command", [["detect"], ["train", "duck", "--box", "1,1,50,50"]], ids=["detect", "train"]
)
def test_a_command_shows_why_an_import_failed_in_one_line(with_broken_numba, command):
    picture = ROOT / "models/duck/001.png"
    assert len(with_broken_numba("from spor_ros.cli import spor; spor()", *command, picture)) == 1


def test_a_command_names_a_library_that_is_missing():
    program = "import sys; sys.modules['numba'] = None; from spor_ros.cli import spor; spor()"
    (line,) = failure_of(program, "detect", ROOT / "models/duck/001.png", cwd=ROOT)
    assert line.startswith("Error: numba cannot be imported (ModuleNotFoundError")
