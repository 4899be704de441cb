import numpy as np
import pytest
from rclpy.serialization import deserialize_message
from rosbags.highlevel import AnyReader
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from test_command import spor
from test_recordings import record
from vision_msgs.msg import Detection2DArray

from spor_ros.config import READY

from .robot import load_launch_file


def raw_messages(bag):
    with AnyReader([bag]) as reader:
        return [bytes(raw) for _, _, raw in reader.messages()]


def offline(bag, models):
    spor("detect", bag, "--models", models, "--bag", bag.with_name("offline"))
    return [deserialize_message(raw, Detection2DArray) for raw in raw_messages(bag.with_name("offline"))]


def test_a_bag_replayed_over_dds_gives_what_the_offline_run_gave(robot, tmp_path):
    bag = record(tmp_path / "run")
    detector = robot.start(use_sim_time="true")
    clock = robot.node.create_publisher(Clock, "/clock", 10)
    robot.connect(make=lambda: robot.image(np.zeros((48, 64, 3), np.uint8)))
    robot.ask(np.zeros((48, 64, 3), np.uint8))
    assert READY in detector.log

    live = []
    for raw in raw_messages(bag):
        image = deserialize_message(raw, Image)
        clock.publish(Clock(clock=image.header.stamp))
        live.append(robot.ask(image))
    assert [len(each) for each in live] == [1] * 6
    assert live == [array.detections for array in offline(bag, robot.models)]


def test_ros2_launch_replays_a_bag_from_its_first_frame(robot, tmp_path):
    pytest.importorskip("ros2bag")
    bag = record(
        tmp_path / "my run", topics=[f"{robot.namespace}_camera/image/compressed"], storage="SQLITE3"
    )
    robot.launch("replay", bag=bag, rviz="false")
    assert robot.wait(lambda: robot.answers)[0].detections == offline(bag, robot.models)[0].detections


@pytest.mark.parametrize(("topics", "adds_a_clock"), [(["/image"], True), (["/clock", "/image"], False)])
def test_a_replay_has_one_clock(topics, adds_a_clock):
    functions, context = load_launch_file("replay", bag="run")
    assert ("--clock" in functions["play_command"](context, "run", topics)) == adds_a_clock
