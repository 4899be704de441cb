"""Play a bag into the nodes, and watch in RViz: ros2 launch spor_ros replay.launch.py bag:=run_3"""

from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import ExecuteProcess, IncludeLaunchDescription, RegisterEventHandler
from launch.event_handlers import OnProcessIO
from launch.events.process import ProcessIO

from spor_ros.config import READY
from spor_ros.media.bags import CameraBag
from spor_ros.ros.launching import ARGUMENTS, describe, is_true

OWN_ARGUMENTS = {
    "bag": (None, "A ROS 2 bag."),
    "image": ("", "The bag's image topic, if it has several cameras."),
    "rate": ("1.0", "How fast to play."),
    "loop": ("false", "true to play it again and again."),
    "rviz": ("true", "false to leave RViz closed."),
    "fixed_frame": ("", "RViz's fixed frame, if it is not the images' own."),
}
OUR_TOPICS = (  # how their names begin
    *("detections", "known_", "cloud", "markers", "mask", "debug_image"),
    *("label_info", "vision_info", "teach", "click"),
)
DISCOVERY = "2"  # seconds for the detector to meet the player, before the first frame


def generate_launch_description() -> LaunchDescription:
    return describe(__file__, {**ARGUMENTS, **OWN_ARGUMENTS}, replay)


def replay(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    bag = Path(given["bag"]).expanduser().absolute()
    camera = CameraBag(bag, given["image"])
    frame = next(camera.shots()).stamp.frame_id
    fixed_frame = given["fixed_frame"] or frame or "camera_link"
    nodes = IncludeLaunchDescription(
        str(get_package_share_path("spor_ros") / "launch/spor.launch.py"),
        launch_arguments={
            "image": camera.topic,
            "use_sim_time": "true",
            "fixed_frame": fixed_frame,
            "optical": given["optical"] or ("true" if fixed_frame == frame else ""),
        }.items(),
    )

    waiting = [ExecuteProcess(cmd=play_command(context, bag, camera.topics), output="screen")]

    def play_once_ready(output: ProcessIO) -> Action | None:
        """The detector may have to compile or fit first, and would miss the start."""
        return waiting.pop() if waiting and READY.encode() in output.text else None

    on_output = OnProcessIO(on_stdout=play_once_ready, on_stderr=play_once_ready)
    return [RegisterEventHandler(on_output), nodes]


def play_command(context: LaunchContext, bag: Path, topics: list[str]) -> list[str]:
    given = context.launch_configurations
    command = ["ros2", "bag", "play", str(bag), "--rate", given["rate"], "--delay", DISCOVERY]
    command += ["--clock"] * ("/clock" not in topics)  # a simulator's bag plays its own
    command += ["--loop"] * is_true(context, "loop")
    # Recorded answers must not mix with the new ones, nor recorded requests teach again.
    ours = tuple(f"/{given['namespace'].strip('/')}/{topic}" for topic in OUR_TOPICS)
    remappings = [f"{topic}:=/recorded{topic}" for topic in topics if topic.startswith(ours)]
    return command + ["--remap"] * bool(remappings) + remappings
