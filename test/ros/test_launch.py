import math
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml
from conftest import ROOT
from rcl_interfaces.srv import GetParameters
from sensor_msgs.msg import Image

from demo.rig import PATIENCE

from .robot import load_launch_file, names


@pytest.mark.parametrize("section", ["/**", "/**/detector", "{namespace}/detector"])
def test_ros2_launch_starts_both_nodes_with_the_config_directory(robot, tmp_path, section):
    config = tmp_path / "robot: config"
    config.mkdir()
    settings = "\n  ros__parameters:\n    min_score: 0.6\n    models: elsewhere\n"
    (config / "spor.yaml").write_text(section.format(namespace=robot.namespace) + ":" + settings)
    models = str(shutil.move(robot.models, tmp_path / "007, [mine]"))
    arguments = {
        "image": f"{robot.namespace}/head",
        "config_dir": config,
        "models": models,
    }
    launch = robot.launch("spor", **arguments)

    robot.connect(robot.publisher(Image, "head"))
    assert names(robot.answers[-1].detections) == ["mug"]
    values = robot.call(GetParameters, "detector/get_parameters", names=["min_score", "models"]).values
    assert (values[0].double_value, values[1].string_value) == (0.6, models)
    robot.wait(lambda: f"Ready to teach into {models}" in launch.log)
    launch.stop()
    assert launch.log.count("process has finished cleanly") == 2
    assert "ignored" not in launch.log


def test_launch_finds_the_camera_takes_settings_names_slips_and_respawns(robot, tmp_path):
    (tmp_path / "spor.yaml").write_text("detector:\n  ros__parameters:\n    min_size: 64\n")
    settings = {"min_score": 0.3, "objects": "[mug, duck]", "use_depth": "false"}
    launch = robot.launch("spor", config_dir=tmp_path, **settings, max_rat=5, autostart="false")
    camera = robot.node.create_publisher(Image, f"{robot.namespace}_camera/color/image_raw", 1)
    robot.connect(camera)
    score, objects, depth = robot.call(GetParameters, "detector/get_parameters", names=[*settings]).values
    assert (score.double_value, objects.string_array_value, depth.bool_value) == (0.3, ["mug", "duck"], False)
    assert "There is no launch argument max_rat. Did you mean max_rate?" in launch.log
    assert "autostart is ignored here" in launch.log
    assert "the section /detector is ignored" in launch.log

    os.kill(int(re.search(r"detector-1\]: process started with pid \[(\d+)", launch.log)[1]), signal.SIGKILL)
    robot.wait(lambda: launch.log.count("Ready to detect") == 2)
    robot.connect(camera)
    assert names(robot.answers[-1].detections) == ["mug"]


def test_launch_ends_if_a_node_refuses_a_setting(robot):
    launch = robot.launch("spor", min_score=50)
    robot.processes.remove(launch)  # it is meant to fail
    assert launch.wait(PATIENCE) == 1
    assert "min_score must be a number from 0 to 1, not 50" in launch.log


@pytest.mark.parametrize(
    ("frame", "ahead", "up"),
    [("camera_link", (1, 0, 0), (0, 0, 1)), ("camera_color_optical_frame", (0, 0, 1), (0, -1, 0))],
)
def test_rviz_looks_where_the_camera_looks(frame, ahead, up):
    functions, context = load_launch_file("spor", rviz="true", fixed_frame=frame)
    file = functions["start"](context)[-1].cmd[2][0].text
    view = yaml.safe_load(Path(file).read_text())["Visualization Manager"]["Views"]["Current"]
    yaw, pitch = view["Yaw"], view["Pitch"]
    gaze = -np.array([math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), math.sin(pitch)])
    top = np.array([0, 0, 1]) - gaze[2] * gaze  # RViz keeps z upright
    assert gaze @ ahead > 0.9 < top @ up / np.linalg.norm(top)
    assert np.dot([view["Focal Point"][axis] for axis in "XYZ"], ahead) > 0.5


def test_the_demo(tmp_path):
    output = subprocess.check_output([ROOT / "scripts/demo"], cwd=tmp_path, text=True)
    frames = [line for line in output.splitlines() if line.startswith("frame")]
    assert len(frames) == 7
    assert all(line.count("#") == 3 and "mug #3" in line for line in frames)
    assert output.partition("It remembers:")[2].count("mug at") == 1
    assert (tmp_path / "demo.png").stat().st_size > 0
