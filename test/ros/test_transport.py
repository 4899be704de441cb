import os
import shutil
import subprocess
import sys

import cv2
import pytest
from conftest import ROOT
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image

from .robot import SHOT, names


def test_a_best_effort_camera_may_start_before_or_after_the_detector(robot):
    camera = robot.node.create_publisher(Image, "image", qos_profile_sensor_data)
    detector = robot.start()
    for qos in 10, qos_profile_sensor_data, None:
        robot.connect(camera)
        assert names(robot.answers[-1].detections) == ["mug"]
        robot.node.destroy_publisher(camera)
        camera = qos and robot.node.create_publisher(Image, "image", qos)
    assert "WARN" not in detector.log


def test_no_large_frame_of_a_reliable_camera_is_lost(robot):
    robot.start()
    robot.connect()
    frame = cv2.resize(SHOT.bgr, (1632, 1224))
    assert [names(robot.ask(frame)) for _ in range(30)] == [["mug"]] * 30


def test_compressed_is_found_behind_a_remapping_and_raw_wins_when_offered(robot):
    compressed = robot.node.create_publisher(CompressedImage, "head/colour/compressed", 10)
    robot.start(remap={"image": "head/colour"})
    robot.connect(compressed, robot.jpeg)
    assert names(robot.ask(robot.jpeg(), compressed)) == ["mug"]
    raw = robot.publisher(Image, "head/colour")
    robot.connect(raw)
    robot.wait(lambda: not compressed.get_subscription_count())


def test_a_wrong_topic_is_told_with_those_that_exist(robot):
    robot.node.create_publisher(Image, "head/colour", 10)
    detector = robot.start(remap={"image": "haed/colour"})
    robot.wait(lambda: "WARN" in detector.log)
    assert f"on {robot.namespace}/haed/colour. Image topics: {robot.namespace}/head/colour." in detector.log
    assert robot.diagnosis()[0].level == DiagnosticStatus.ERROR
    assert detector.log.count("WARN") == 1


@pytest.fixture
def two_hosts(needs):
    """Command prefixes for two network namespaces that are joined to each other alone."""
    hosts = [f"spor-{role}-{os.getpid()}" for role in ("camera", "detector")]

    def ip(command, check=True):
        return subprocess.run(["ip", *command.split()], check=check).returncode

    needs(
        shutil.which("ip") and os.geteuid() == 0 and not ip(f"netns add {hosts[0]}", False),
        "network namespaces",
    )
    try:
        ip(f"netns add {hosts[1]}")
        ip(f"-n {hosts[0]} link add cable type veth peer name cable netns {hosts[1]}")
        for number, host in enumerate(hosts, 1):
            ip(f"-n {host} address add 192.0.2.{number}/24 dev cable")
            ip(f"-n {host} link set cable up")
            ip(f"-n {host} link set lo up")
            ip(f"-n {host} route add 224.0.0.0/4 dev cable")  # DDS discovers by multicast
        profile = ROOT / "test/ros/udp_only.xml"
        over_udp = ["env", *(f"{name}_DEFAULT_PROFILES_FILE={profile}" for name in ("FASTDDS", "FASTRTPS"))]
        yield [
            ["ip", "netns", "exec", host, *over_udp, f"PYTHONPATH={ROOT}:{os.environ['PYTHONPATH']}"]
            for host in hosts
        ]
    finally:
        for host in hosts:
            ip(f"netns delete {host}", check=False)


REMOTE_CAMERA = """
from demo.rig import Rig, repeating
from demo.scene import MUG, photograph
from sensor_msgs.msg import CompressedImage
from spor_ros.ros.messages import compressed_image
from vision_msgs.msg import Detection2DArray

with Rig() as rig:
    answers, bgr = rig.listen(Detection2DArray, "detections"), photograph(MUG).bgr
    camera = rig.publisher(CompressedImage, "image/compressed")
    with repeating(lambda: camera.publish(compressed_image(rig.header(), bgr)), 30):
        rig.wait(lambda: len(answers) >= 30)
    print("seen:", *{each.results[0].hypothesis.class_id for answer in answers for each in answer.detections})
"""


def test_the_camera_may_be_on_another_host(two_hosts, robot):
    robot.start(prefix=two_hosts[1], namespace="/spor", image_transport="compressed")
    camera = robot.run(*two_hosts[0], sys.executable, "-c", REMOTE_CAMERA)
    camera.wait()
    assert "seen: mug" in camera.log
