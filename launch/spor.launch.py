"""Start the detector and the trainer on the robot's camera: ros2 launch spor_ros spor.launch.py"""

import math
from pathlib import Path

import yaml
from ament_index_python.packages import get_package_share_path
from launch import Action, LaunchContext, LaunchDescription
from launch.events.process import ProcessExited
from launch.logging import launch_config
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from spor_ros.config import library_folder
from spor_ros.errors import InputError
from spor_ros.ros.launching import (
    ARGUMENTS,
    NODES,
    SETTINGS,
    check_sections,
    describe,
    is_true,
    launched_file,
)
from spor_ros.ros.main import REFUSED

PACKAGED = get_package_share_path("spor_ros") / "config"
RESPAWN_DELAY = 2.0  # seconds
#: From just above the camera, along z, with y down. RViz's orbit always turns about z.
OPTICAL_VIEW = {"Focal Point": {"X": 0, "Y": 0, "Z": 0.9}, "Pitch": -1.27, "Yaw": 1.5 * math.pi}
OPTICAL_GRID = {"Plane": "XZ"}


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, ARGUMENTS, start)


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    clock = {"use_sim_time": is_true(context, "use_sim_time")} if given["use_sim_time"] else {}
    return nodes(given, clock) + ([rviz(context, clock)] if is_true(context, "rviz") else [])


def nodes(given: dict[str, str], clock: dict[str, bool]) -> list[Action]:
    config_dir, files = Path(given["config_dir"]).expanduser(), [PACKAGED / "spor.yaml"]
    if (own := config_dir / "spor.yaml").exists():
        check_sections(own, given["namespace"])
        files.append(own)
    explicit = {name: LaunchConfiguration(name) for name in SETTINGS if given[name]} | clock
    explicit["models"] = ParameterValue(str(library_folder(given["models"], config_dir)), value_type=str)
    return [
        Node(
            package="spor_ros",
            executable=name,
            name=name,
            namespace=given["namespace"],
            parameters=[*map(str, files), explicit],
            remappings=[(topic, given[topic]) for topic in ("image", "depth", "camera_info", "click")],
            output="screen",
            respawn=True,
            respawn_delay=RESPAWN_DELAY,
            on_exit=stop_if_refused,
        )
        for name in NODES
    ]


def stop_if_refused(event: ProcessExited, _context: LaunchContext) -> None:
    """A node would refuse the same settings again. But a robot's own launch is not ours to stop."""
    if event.returncode == REFUSED and launched_file():
        raise InputError(f"{event.process_name} cannot start, for the reason above")


def rviz(context: LaunchContext, clock: dict[str, bool]) -> Action:
    given, config = context.launch_configurations, PACKAGED / "spor.rviz"
    if is_true(context, "optical") if given["optical"] else "optical" in given["fixed_frame"]:
        config = with_optical_view(config)
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=given["namespace"],
        arguments=["-d", str(config), "-f", given["fixed_frame"]],
        parameters=[{"use_sim_time": False} | clock],
        remappings=[(f"/spor/{topic}", topic) for topic in ("markers", "debug_image")],
    )


def with_optical_view(config: Path) -> Path:
    """A copy of RViz's config file, beside this launch's log."""
    settings, copy = yaml.safe_load(config.read_text()), Path(launch_config.log_dir, config.name)
    manager = settings["Visualization Manager"]
    manager["Views"]["Current"] |= OPTICAL_VIEW
    next(display for display in manager["Displays"] if display["Name"] == "Grid").update(OPTICAL_GRID)
    copy.write_text(yaml.safe_dump(settings))
    return copy
