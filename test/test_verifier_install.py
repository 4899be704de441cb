"""Installing the verifier, and doing without one that cannot be used. The model is the real one."""

import os
import subprocess
import sys

import pytest
from helpers import names, save
from test_command import SHOT, spor

from spor_ros import Detector, InputError
from spor_ros.verifier import store
from spor_ros.verifier.installing import WEIGHTS


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


def spor_after(statement, *arguments, **environment):
    """The command in a process of its own, which runs that statement first."""
    program = f"import sys; {statement}; from spor_ros.cli import spor; spor()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_it_is_used_from_install_to_remove(home, weights, taught, caplog):
    assert "not installed" in spor("verifier", "status").stdout
    assert Detector(taught).library.verifier is None
    assert "verifier" not in caplog.text

    assert "is installed" in spor("verifier", "install").output
    assert [*store.folder().iterdir()] == [store.network_file()]
    assert "in use: facebook/dinov2-small" in spor("verifier", "status").stdout
    assert Detector(taught).library.verifier == "facebook/dinov2-small"
    assert "Using the verifier" in caplog.text
    assert Detector(taught, verifier="off").library.verifier is None

    assert "removed" in spor("verifier", "remove").stdout
    assert "not installed" in spor("verifier", "remove").stdout
    assert Detector(taught).library.verifier is None


def test_an_offline_robot_is_told_of_the_folder_and_installs_from_it(home, weights, tmp_path):
    offline = {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path / "empty"),
        "HF_HUB_CACHE": str(tmp_path / "empty"),
    }
    refusal = spor_after("pass", "verifier", "install", **offline)
    assert refusal.returncode == 1
    assert "could not be fetched" in refusal.stderr.splitlines()[-1]
    assert "--from" in refusal.stderr.splitlines()[-1]
    assert not store.is_installed()
    without_the_hub = "sys.modules['huggingface_hub'] = None"
    assert spor_after(without_the_hub, "verifier", "install", "--from", weights).returncode == 0
    assert spor("verifier", "status").exit_code == 0


def test_half_a_file_is_refused_and_the_installed_one_stays(verifier, weights, tmp_path):
    before = store.network_file().read_bytes()
    assert f"{WEIGHTS}: No such file" in spor("verifier", "install", "--from", tmp_path).output
    with (weights / WEIGHTS).open("rb") as whole:
        (tmp_path / WEIGHTS).write_bytes(whole.read(1 << 20))
    result = spor("verifier", "install", "--from", tmp_path)
    assert result.exit_code == 1
    assert "cut off or damaged" in result.output
    assert [file.read_bytes() for file in verifier.iterdir()] == [before]


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda data: b"", "is damaged"),
        (lambda data: data[: len(data) // 2], "is damaged"),
        (lambda data: data[:9999] + bytes([data[9999] ^ 1]) + data[10000:], "is damaged"),
        (lambda data: b"\xff" + data[1:], "another version"),
        (lambda data: store.packed(b"no graph"), "cannot load the network"),
    ],
    ids=["empty", "half", "one bit", "format", "graph"],
)
def test_a_damaged_network_is_named_once_and_detection_goes_on(verifier, taught, caplog, harm, cause):
    store.network_file().write_bytes(harm(store.network_file().read_bytes()))
    detector = Detector(taught)
    assert [names(detector.detect(SHOT.bgr)) for _ in range(2)] == [["mug"]] * 2
    (warning,) = [record.message for record in caplog.records if "verifier" in record.message]
    assert cause in warning
    status = spor("verifier", "status")
    assert status.exit_code == 1
    assert cause in status.output


def test_a_missing_package_is_named_once_and_detection_goes_on(verifier, taught, tmp_path):
    missing, scene = "sys.modules['onnxruntime'] = None", save(tmp_path / "scene.png", SHOT.bgr)
    result = spor_after(missing, "detect", scene, scene, "--models", taught)
    assert result.returncode == 0
    assert "mug" in result.stdout
    assert result.stderr.count("onnxruntime cannot be imported") == 1
    (line,) = spor_after(missing, "verifier", "install").stderr.splitlines()
    assert "docs/verifier.md" in line


def test_a_folder_that_cannot_be_made_is_named(weights, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "file"))
    assert f"{store.folder()}: Not a directory" in spor("verifier", "install", "--from", weights).output


def test_the_setting_is_checked(taught):
    with pytest.raises(InputError, match="`verifier` must be auto or off, not 'on'"):
        Detector(taught, verifier="on")
