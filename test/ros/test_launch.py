import shutil
import subprocess

import pytest
from conftest import ROOT
from rcl_interfaces.srv import GetParameters
from sensor_msgs.msg import Image

from .robot import names


@pytest.mark.parametrize("section", ["/**", "/**/detector", "{namespace}/detector"])
def test_ros2_launch_starts_both_nodes_with_the_config_directory(robot, tmp_path, section):
    pytest.importorskip("launch_ros")
    config = tmp_path / "robot: config"
    config.mkdir()
    settings = "\n  ros__parameters:\n    min_score: 0.6\n    models: elsewhere\n"
    (config / "spor.yaml").write_text(section.format(namespace=robot.namespace) + ":" + settings)
    models = str(shutil.move(robot.models, tmp_path / "007, [mine]"))
    arguments = {
        "image": f"{robot.namespace}/head",
        "namespace": robot.namespace,
        "config_dir": config,
        "models": models,
    }
    launch = robot.run(
        "ros2", "launch", "spor_ros", "spor.launch.py", *(f"{k}:={v}" for k, v in arguments.items())
    )

    robot.connect(robot.publisher(Image, "head"))
    assert names(robot.answers[-1].detections) == ["mug"]
    values = robot.call(GetParameters, "detector/get_parameters", names=["min_score", "models"]).values
    assert (values[0].double_value, values[1].string_value) == (0.6, models)
    robot.wait(lambda: f"Ready to teach into {models}" in launch.log)
    launch.stop()
    assert launch.log.count("process has finished cleanly") == 2


def test_the_demo(tmp_path):
    output = subprocess.check_output([ROOT / "scripts/demo"], cwd=tmp_path, text=True)
    frames = [line for line in output.splitlines() if line.startswith("frame")]
    assert len(frames) == 7
    assert all(line.count("#") == 3 and "mug #3" in line for line in frames)
    assert (tmp_path / "demo.png").stat().st_size > 0
