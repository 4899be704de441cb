"""Imports point one way, and each part keeps to its own libraries."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from conftest import ROOT

import spor_ros

#: A part may import those of its own layer and of the layers below.
LAYERS = [
    {"cli", "ros"},
    {"__init__", "evaluation", "explaining", "teaching"},
    {"detector", "locator", "tracker"},
    {"library", "media"},
    {"recognisers", "tracking"},
    {"curvilinear", "paper", "verifier"},
    {"rigid"},
    {"cutting"},
    {"space"},
    {"core"},
    {"cache", "config", "errors", "resources"},
]
ROS = "rclpy", "ament_index_python", "launch", "launch_ros", "cv_bridge", "rosbag2_py", "tf2_ros"
VISION = {"cv2", "numba", "onnxruntime", "PIL", "scipy", "sklearn"}
EXTRA = {"huggingface_hub", "onnx", "onnxruntime", "safetensors"}


def read_imports():
    """By part of the package: the other parts and the libraries that it imports, even within a function."""
    parts, libraries = defaultdict(set), defaultdict(set)
    for file in (ROOT / "spor_ros").rglob("*.py"):
        path = file.relative_to(ROOT).with_suffix("").parts
        ours = parts[path[1]]
        for name in imported_names(ast.parse(file.read_bytes()), ".".join(path[:-1])):
            package, part, *_ = *name.split("."), ""
            if package != "spor_ros":
                libraries["/".join(path[1:])].add(package)
            elif part != path[1]:
                ours.add("__init__" if part in spor_ros.__all__ else part)
    return parts, libraries


def imported_names(tree, package):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


PARTS, LIBRARIES = read_imports()


@pytest.mark.parametrize("part", sorted(PARTS))
def test_no_part_imports_a_layer_above_it(part):
    depths = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}
    assert part in depths, "give the new part a layer"
    assert not {name for name in PARTS[part] if depths[name] < depths[part]}


def test_no_parts_import_each_other():
    order = list(TopologicalSorter(PARTS).static_order())  # raises at a cycle
    assert order.index("core") < order.index("media") < order.index("library") < order.index("ros")


def test_only_the_ros_part_imports_ros():
    users = {
        file.partition("/")[0]
        for file, libraries in LIBRARIES.items()
        if any(name in ROS or name.endswith(("_msgs", "_srvs", "_interfaces")) for name in libraries)
    }
    assert users == {"ros"}


def test_nodes_and_commands_hold_no_vision_code():
    used = {(file, name) for file in LIBRARIES for name in LIBRARIES[file] & VISION}
    output_only = {("ros/messages", "cv2")}  # it compresses the debug image
    assert {(file, name) for file, name in used if file.partition("/")[0] in LAYERS[0]} <= output_only


@pytest.mark.parametrize("command", [["--help"], ["list", "--models", ROOT / "models"]], ids=["help", "list"])
def test_quick_commands_do_not_wait_for_numba(command):
    program = [sys.executable, "-X", "importtime", "-c", "from spor_ros.cli import spor; spor()"]
    result = subprocess.run([*program, *command], capture_output=True, text=True, check=True)
    modules = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "spor_ros.cli" in modules
    assert "numba" not in modules


def test_only_installing_the_verifier_can_reach_the_hub():
    assert {file for file in LIBRARIES if "huggingface_hub" in LIBRARIES[file]} == {"verifier/installing"}


def test_detection_needs_none_of_the_verifiers_packages():
    program = "import sys, spor_ros; spor_ros.Tracker(spor_ros.Detector()); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "spor_ros.detector" in modules
    assert not EXTRA.intersection(modules)


def test_the_core_imports_no_other_room():
    assert PARTS["core"] <= LAYERS[-1]
