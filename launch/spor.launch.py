"""Start the detector and the trainer: ros2 launch spor_ros spor.launch.py image:=/camera/image_raw"""

from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from spor_ros.config import default_config_dir, library_folder

ARGUMENTS = {
    "image": ("image", "The camera's image topic, without /compressed."),
    "depth": ("depth", "Depth that is aligned with the image, for 3D."),
    "camera_info": ("camera_info", "The calibration, if it is not beside the image."),
    "click": ("click", "Clicks that teach, such as rqt_image_view's /spor/debug_image_mouse_left."),
    "namespace": ("/spor", "Of the nodes, their topics and their TF frames."),
    "config_dir": (str(default_config_dir()), "Holds this robot's spor.yaml and models folder."),
    "models": ("", "The library of taught objects, if it is not the config directory's."),
    "use_sim_time": ("", "true to follow /clock."),
    "rviz": ("false", "true to open RViz."),
    "fixed_frame": ("camera_link", "RViz's fixed frame: any that TF joins to the image's."),
}


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])


def nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    packaged, config_dir = (
        get_package_share_path("spor_ros") / "config",
        Path(given["config_dir"]).expanduser(),
    )
    files = [str(file) for file in (packaged / "spor.yaml", config_dir / "spor.yaml") if file.exists()]
    explicit = {"models": ParameterValue(str(library_folder(given["models"], config_dir)), value_type=str)}
    if given["use_sim_time"]:
        explicit["use_sim_time"] = IfCondition(given["use_sim_time"]).evaluate(context)

    ours = [
        Node(
            package="spor_ros",
            executable=name,
            name=name,
            namespace=given["namespace"],
            parameters=[*files, explicit],
            remappings=[(topic, given[topic]) for topic in ("image", "depth", "camera_info", "click")],
            output="screen",
        )
        for name in ("detector", "trainer")
    ]
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=given["namespace"],
        arguments=["-d", str(packaged / "spor.rviz"), "-f", given["fixed_frame"]],
        parameters=[{"use_sim_time": explicit.get("use_sim_time", False)}],
        remappings=[(f"/spor/{topic}", topic) for topic in ("markers", "debug_image")],
        condition=IfCondition(given["rviz"]),
    )
    return [*ours, rviz]
