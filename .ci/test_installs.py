"""Each way to install, tried outside the checkout. These download packages, so only CI runs them unasked."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
from conftest import ROOT
from helpers import save
from test_recordings import FRAMES, record

from demo.scene import DUCK, MUG, photograph, portrait

# Root ignores permissions unless it gives up these two capabilities.
OBEYING_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
WITHOUT_ROS = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("AMENT_", "PYTHONPATH", "LD_LIBRARY_PATH", "_ROS", "ROS_", "XDG_"))
}


def run(*command, cwd, environment=WITHOUT_ROS, status=0):
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def names_by_frame(result):
    return [[each["name"] for each in json.loads(line)["detections"]] for line in result.stdout.splitlines()]


def assert_has_the_data(prefix):
    patterns = "package.xml", "launch/*.launch.py", "config/*", "models/*/*.*"
    for file in (file for pattern in patterns for file in ROOT.glob(pattern) if file.is_file()):
        assert (prefix / "share/spor_ros" / file.relative_to(ROOT)).read_bytes() == file.read_bytes()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it would be committed now."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).stdout.split("\0")[:-1]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def venv(repository, tmp_path_factory):
    """Nothing but what pip brings with a wheel of the source distribution."""
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", ".", cwd=folder)
    run(sys.executable, "setup.py", "sdist", "--dist-dir", folder, cwd=repository, environment=os.environ)
    run("bin/pip", "wheel", "--no-deps", "--use-pep517", *folder.glob("*.tar.gz"), cwd=folder)
    run("bin/pip", "install", *folder.glob("*.whl"), cwd=folder)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_pip_gives_a_command_for_pictures_videos_and_bags(venv, repository, tmp_path, origin):
    if origin == "git":
        run("bin/pip", "uninstall", "--yes", "spor_ros", cwd=venv)
        run("bin/pip", "install", f"git+{repository.as_uri()}", cwd=venv)
    video = cv2.VideoWriter(str(tmp_path / "run.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 20, (640, 480))
    video.write(FRAMES[0])
    video.release()
    sources = save(tmp_path / "desk.jpg", FRAMES[0]), "run.avi", record(tmp_path / "bag")

    spor, environment = venv / "bin/spor", WITHOUT_ROS | {"HOME": str(venv)}
    view = save(tmp_path / "mug.png", *portrait(MUG))
    run(spor, "train", "mug", view, "--models", "models", cwd=tmp_path, environment=environment)
    found = run(
        spor, "detect", *sources, "--models", "models", "--json", cwd=tmp_path, environment=environment
    )
    assert names_by_frame(found) == [["mug"]] * (2 + len(FRAMES))
    assert_has_the_data(venv)


@pytest.mark.parametrize("command", ["detector", "trainer", "spor find mug"])
def test_what_needs_ros_says_so_in_one_line(venv, command):
    (line,) = run(*f"bin/{command}".split(), cwd=venv, status=1).stderr.splitlines()
    assert "a sourced ROS 2" in line


def test_a_read_only_install_home_and_library_detect_but_refuse_to_teach(venv, tmp_path):
    scene = save(tmp_path / "desk.png", photograph(DUCK).bgr)
    view = save(tmp_path / "mug.png", *portrait(MUG))
    spor, models = [*OBEYING_PERMISSIONS, venv / "bin/spor"], ["--models", venv / "share/spor_ros/models"]
    homeless = WITHOUT_ROS | {"HOME": str(tmp_path)}
    run("chmod", "-R", "a-w", venv, tmp_path, cwd=venv)
    try:
        found = run(*spor, "detect", scene, *models, "--json", cwd=tmp_path, environment=homeless)
        refusal = run(*spor, "train", "mug", view, *models, cwd=tmp_path, environment=homeless, status=1)
    finally:
        run("chmod", "-R", "u+w", venv, tmp_path, cwd=venv)
    assert names_by_frame(found) == [["duck"]]
    assert "XDG_CACHE_HOME" in found.stderr
    assert refusal.stderr.splitlines()[-1] == f"Error: {models[1]}: Permission denied"


@pytest.mark.parametrize("options", [[], ["--symlink-install"], ["--merge-install"]], ids=str)
def test_colcon_builds_and_tests_in_a_fresh_workspace(repository, tmp_path, options):
    shutil.copytree(repository, tmp_path / "src/spor_ros")
    # The checkout's own build stays on the path, beneath this one, so each answer names its place.
    in_workspace = {"cwd": tmp_path, "environment": os.environ}
    colcon = sys.executable, "-m", "colcon"
    run(*colcon, "build", *options, **in_workspace)
    a_few = "--return-code-on-test-failure", "--pytest-args", "test/test_install.py"
    run(*colcon, "test", *{*options} & {"--merge-install"}, *a_few, **in_workspace)
    assert "Summary: 0 tests" not in run(*colcon, "test-result", **in_workspace).stdout

    def sourced(script):
        return run("bash", "-c", f". install/local_setup.bash && {script}", **in_workspace).stdout.strip()

    prefix = Path(sourced("echo ${AMENT_PREFIX_PATH%%:*}"))
    module = Path(sourced("python -c 'import spor_ros; print(spor_ros.__file__)'"))
    assert all(place.is_relative_to(tmp_path) for place in (prefix, module, Path(sourced("command -v spor"))))
    as_under_colcon_test = f". {prefix}/share/spor_ros/package.sh && command -v spor"
    assert run("sh", "-c", as_under_colcon_test, **in_workspace).stdout.startswith(str(prefix))
    assert "Usage: spor" in sourced("spor --help")
    assert all(os.access(prefix / "lib/spor_ros" / name, os.X_OK) for name in ("detector", "trainer"))
    assert (prefix / "share/ament_index/resource_index/packages/spor_ros").exists()
    assert_has_the_data(prefix)
