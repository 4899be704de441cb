"""What the launch files share: their arguments' plumbing, and telling the user of slips."""

import sys
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Any

import launch.logging
from launch.action import Action
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription

from ..config import default_config_dir, read_yaml
from .parameters import DETECTOR, TRAINER, suggestion

Arguments = Mapping[str, tuple[str | None, str]]  # by name: the default, if it is optional, and the meaning

NODES = "detector", "trainer"
#: Not `autostart` or `name`: a launch file that includes ours hands us its own arguments, as Nav2's would.
SETTINGS = (
    "min_score",
    "objects",
    "min_size",
    "effort",
    "verifier",
    "max_rate",
    "learn",
    "oriented_boxes",
    "target_frame",
    "image_transport",
    "use_depth",
    "depth_scale",
)
ARGUMENTS: Arguments = {
    "image": ("image", "The camera's image topic, if there are several cameras."),
    "depth": ("depth", "Depth that is aligned with the image, if it is not found."),
    "camera_info": ("camera_info", "The calibration, if it is not beside the image."),
    "click": ("click", "Clicks that teach, such as rqt_image_view's /spor/debug_image_mouse_left."),
    "namespace": ("/spor", "Of the nodes, their topics and their TF frames."),
    "config_dir": (str(default_config_dir()), "Holds this robot's spor.yaml and models folder."),
    "models": ("", "The library of taught objects, if it is not the config directory's."),
    **{name: ("", f"{DETECTOR[name].description} It wins over spor.yaml.") for name in SETTINGS},
    "use_sim_time": ("", "true to follow /clock."),
    "rviz": ("false", "true to open RViz."),
    "fixed_frame": ("camera_link", "RViz's fixed frame: any that TF joins to the image's."),
    "optical": ("", "true if the fixed frame is optical, with z ahead. If empty, its name decides."),
}

log = launch.logging.get_logger("spor_ros")


def describe(
    file: str, arguments: Arguments, start: Callable[[LaunchContext], list[Action]]
) -> LaunchDescription:
    """The description of the launch `file`: its arguments, a check of those given, and then `start`."""

    def check(context: LaunchContext) -> None:
        for name in (word.partition(":=")[0] for word in context.argv if launched_file() == Path(file).name):
            if name in DETECTOR | TRAINER and name not in arguments:
                log.warning(f"{name} is ignored here: set it in spor.yaml.")
            elif name not in arguments and not name.startswith("launch-prefix"):  # ros2 launch's own
                log.warning(f"There is no launch argument {name}.{suggestion(name, arguments)}")

    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=check), OpaqueFunction(function=start)])


def is_true(context: LaunchContext, argument: str) -> bool:
    return IfCondition(context.launch_configurations[argument]).evaluate(context)


def launched_file() -> str | None:
    """The name of the launch file in `ros2 launch spor_ros FILE`; None if another file includes ours."""
    return dict(pairwise(sys.argv)).get("spor_ros")


def check_sections(file: Path, namespace: str) -> None:
    """ROS passes over a section of a parameter file in silence if its name is not a node's."""
    ours = [f"/{namespace.strip('/')}/{node}".replace("//", "/") for node in NODES]
    for section in _sections(read_yaml(file)):
        folder, _, node = section.rpartition("/")
        for_another_camera = folder and node in (*NODES, "*", "**")
        if not (for_another_camera or any(fnmatchcase(name, section) for name in ours)):
            log.warning(f"{file}: the section {section} is ignored. Name it /** or {' or '.join(ours)}.")


def _sections(tree: Any, path: str = "") -> Iterator[str]:
    """The node names in a parameter file, where a namespace may also be a level of its own."""
    for key, branch in tree.items() if isinstance(tree, dict) else ():
        if key == "ros__parameters":
            yield path
        else:
            yield from _sections(branch, f"{path}/{key.strip('/')}")
