import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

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


@pytest.mark.parametrize("transport", ["auto", "compressed"])
def test_a_compressed_topic_is_known_by_its_type(robot, transport):
    robot.start(remap={"image": "camera1/image_compressed"}, image_transport=transport)
    camera = robot.node.create_publisher(CompressedImage, "camera1/image_compressed", 10)
    robot.connect(camera, robot.jpeg)
    assert names(robot.answers[-1].detections) == ["mug"]


def test_a_wrong_topic_is_told_with_those_that_exist(robot):
    robot.node.create_publisher(Image, "head/colour", 10)
    detector = robot.start(remap={"image": "haed/colour"})
    robot.wait(lambda: "WARN" in detector.log)
    assert f"on {robot.namespace}/haed/colour. Image topics: {robot.namespace}/head/colour." in detector.log
    assert robot.diagnosis()[0].level == DiagnosticStatus.ERROR
    assert detector.log.count("WARN") == 1


def with_profile(file):
    return ["env", *(f"{name}_DEFAULT_PROFILES_FILE={file}" for name in ("FASTDDS", "FASTRTPS"))]


BEST_EFFORT_CAMERA = """
import sys
import time
import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from demo.rig import Rig

with Rig(sys.argv[1]) as rig:
    camera = rig.node.create_publisher(Image, "image", qos_profile_sensor_data)
    frame = rig.image(np.zeros((1080, 1920, 3), np.uint8))
    try:
        while True:
            camera.publish(frame)
            time.sleep(0.1)
    except KeyboardInterrupt:
        pass
"""


def test_frames_lost_in_transport_are_named_and_the_packaged_profile_keeps_them(robot, tmp_path):
    def camera_with(profile):
        """Without its UDP, which would reach the network."""
        file = tmp_path / "profile.xml"
        file.write_text(profile.replace("<transport_id>stock_udp</transport_id>\n      </user", "</user"))
        assert file.read_text().count("stock_udp") == 1
        program = sys.executable, "-c", BEST_EFFORT_CAMERA, robot.namespace
        return robot.run(*with_profile(file), f"PYTHONPATH={ROOT}:{os.environ['PYTHONPATH']}", *program)

    packaged = (ROOT / "config/fastdds.xml").read_text()
    robot.start(objects="[mug]")
    stock = camera_with(re.sub(r"<(segment_size|port_queue_capacity)>.+", "", packaged))
    status, values = robot.diagnosis_with("lost in transport")
    assert status.level != DiagnosticStatus.OK
    assert int(values["lost_frames"]) > 0
    assert (
        Path(re.search(r"FASTRTPS_DEFAULT_PROFILES_FILE=(.+) set", status.message)[1]).read_text() == packaged
    )

    stock.stop()
    camera_with(packaged)
    robot.wait(lambda: len(robot.answers) > 10 and robot.diagnosis()[0].message == "active")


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
        over_udp = with_profile(ROOT / "test/ros/udp_only.xml")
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
