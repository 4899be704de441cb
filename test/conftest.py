import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from demo.scene import BOTTLE, DUCK, MALLET, MUG, portrait
from spor_ros import Detector, Library
from spor_ros.resources import limit_threads
from spor_ros.verifier import installing, store

ROOT = Path(__file__).parents[1]
THINGS = {"mug": MUG, "duck": DUCK, "mallet": MALLET, "bottle": BOTTLE}
#: Tests that are left out on a machine without a module that they import.
IMPORTS = {
    "rclpy": ["ros"],
    "pycocotools": ["test_evaluate_command.py", "test_evaluation_scores.py", "test_real_photographs.py"],
}

collect_ignore = []  # the hook for this has another signature in Humble's pytest 6

limit_threads(1)
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # without it, a field of the wrong type aborts the process
os.environ["XDG_DATA_HOME"] = os.devnull  # hides a developer's own verifier, from child processes too


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail the tests that lack something to run.")
    parser.addoption("--seeds", type=int, default=1, help="Run each randomised test with this many seeds.")


def pytest_generate_tests(metafunc):
    if "rng" in metafunc.fixturenames:
        metafunc.parametrize("rng", range(metafunc.config.getoption("--seeds")), indirect=True)


@pytest.hookimpl(tryfirst=True)  # before -m reads the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if "photographs" in item.fixturenames:
            item.add_marker("photographs")


def pytest_configure(config):
    config.addinivalue_line("markers", "photographs: reads the labelled photographs; set by the fixture")
    if not config.getoption("--no-skips"):
        collect_ignore.extend(path for module in IMPORTS if not find_spec(module) for path in IMPORTS[module])


@pytest.fixture
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture(scope="session")
def needs(request):
    """needs(condition, what): skip without it, or fail under --no-skips."""

    def check(condition, what):
        if not condition:
            (pytest.fail if request.config.getoption("--no-skips") else pytest.skip)(f"needs {what}")

    return check


@pytest.fixture(scope="session")
def photographs(needs):
    """They cannot be installed, so even --no-skips goes on without them, unless their folder was named."""
    named = os.environ.get("SPOR_PHOTOGRAPHS")
    folder = Path(named or ROOT.parent / "shared/bench")
    what = "the labelled photographs, in the folder that SPOR_PHOTOGRAPHS names"
    if not (named or folder.is_dir()):
        pytest.skip(f"needs {what}")
    needs((folder / "sets").is_dir(), what)
    return folder


@pytest.fixture(scope="session")
def weights(needs):
    """The folder with the verifier's real model. The hub's cache keeps it from one run to the next."""
    packages = "huggingface_hub", "onnx", "onnxruntime", "safetensors"
    needs(all(map(find_spec, packages)), "the packages of the extra `verifier`")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    try:
        return Path(hf_hub_download(store.MODEL, installing.WEIGHTS, revision=installing.REVISION)).parent
    except LocalEntryNotFoundError:
        needs(False, f"a way to fetch {store.MODEL}")


@pytest.fixture(scope="session")
def data_with_verifier(weights, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(folder := tmp_path_factory.mktemp("data")))
        installing.install(weights)
    return folder


@pytest.fixture
def verifier(data_with_verifier, tmp_path, monkeypatch):
    """The folder of a verifier that is installed for this test alone."""
    monkeypatch.setenv("XDG_DATA_HOME", str(shutil.copytree(data_with_verifier, tmp_path / "data")))
    return store.folder()


@pytest.fixture(autouse=True)
def private_config_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros_home"))


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """A library of THINGS, with one view each. Not to be changed: `models` is a copy."""
    folder = tmp_path_factory.mktemp("taught")
    for name, thing in THINGS.items():
        Library(folder).teach(name, *portrait(thing))
    return folder


@pytest.fixture
def models(taught, tmp_path):
    return shutil.copytree(taught, tmp_path / "models")


@pytest.fixture
def detector(taught):
    return Detector(taught)
