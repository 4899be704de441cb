import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_srvs.srv import Trigger

from demo.rover import calibration
from spor_ros import Library
from spor_ros.ros import survey
from spor_ros.ros.feed import terms_for
from spor_ros.ros.wiring import Wiring

from .robot import SHOT, place_of
from .test_depth import CENTRE, raw_depth

#: By driver: its namespace; its colour, CameraInfo and aligned depth; and then its other pictures.
DRIVERS = {
    "RealSense": "/camera/camera/ color/image_raw color/camera_info aligned_depth_to_color/image_raw "
    "depth/image_rect_raw infra1/image_rect_raw",
    "RealSense, not aligned": "/camera/camera/ color/image_raw color/camera_info - depth/image_rect_raw",
    "Orbbec": "/camera/ color/image_raw color/camera_info depth/image_raw left_ir/image_raw",
    "ZED": "/zed/zed_node/ rgb/color/rect/image rgb/color/rect/camera_info depth/depth_registered",
    "older ZED": "/zed/zed_node/ rgb/image_rect_color rgb/camera_info depth/depth_registered "
    "rgb_raw/image_raw_color left/image_rect_color right/image_rect_color stereo/image_rect_color",
    "OAK": "/oak/ rgb/image_raw rgb/camera_info stereo/image_raw rgb/image_rect rgb/preview/image_raw",
    "usb_cam": "/camera1/ image_raw camera_info -",
    "Gazebo": "/rgbd_camera/ image camera_info depth_image",
}


@pytest.fixture
def wiring(robot, monkeypatch):
    monkeypatch.setattr(survey, "SETTLE", 0)
    return Wiring(robot.node, robot.node, "auto")


def inputs(robot, wiring):
    """The topics that would be read, once the choice has settled."""
    topics = [wiring.look() for _ in range(3)][-1]
    return [next((each.topic for each in sources if terms_for(robot.node, each)), "-") for sources in topics]


@pytest.mark.parametrize("driver", DRIVERS)
def test_each_common_drivers_topics_are_found(robot, wiring, driver):
    prefix, *names = DRIVERS[driver].split()
    topics = [name if name == "-" else prefix + name for name in names]
    for topic in set(topics) - {"-"}:
        if topic.endswith("camera_info"):
            robot.node.create_publisher(CameraInfo, topic, 1)
        else:
            robot.node.create_publisher(Image, topic, 1)
            for plugin in "compressed", "compressedDepth":
                robot.node.create_publisher(CompressedImage, f"{topic}/{plugin}", 1)
    robot.wait(lambda: inputs(robot, wiring) == topics[:3], 10)


def test_a_frame_tells_colour_from_the_rest_where_names_do_not(robot, wiring):
    colour, grey, tof = (robot.node.create_publisher(Image, f"/{name}/image", 1) for name in "abc")
    robot.wait(lambda: inputs(robot, wiring) and wiring.doubt())

    def others():
        grey.publish(robot.image(np.zeros((4, 4), np.uint8)))
        tof.publish(raw_depth(robot, np.zeros((4, 4), np.uint16)))

    with robot.play(others, colour):
        robot.wait(lambda: inputs(robot, wiring)[0] == "/a/image")
    robot.wait(lambda: not (grey.get_subscription_count() or tof.get_subscription_count()))


def test_a_later_camera_never_takes_over_but_the_nodes_own_topic_does(robot, wiring):
    head = robot.node.create_publisher(Image, "/head/image_raw", 1)
    robot.wait(lambda: inputs(robot, wiring)[0] == "/head/image_raw")
    robot.node.create_publisher(Image, "/wrist/image_raw", 1)
    robot.wait(lambda: inputs(robot, wiring) and wiring.doubt())
    assert inputs(robot, wiring)[0] == "/head/image_raw"
    robot.node.destroy_publisher(head)
    robot.wait(lambda: inputs(robot, wiring) and not wiring.doubt())
    assert inputs(robot, wiring)[0] == "-"
    robot.wait(lambda: robot.camera.topic_name == inputs(robot, wiring)[0])


def test_several_cameras_are_listed_and_none_is_guessed(robot):
    cameras = [robot.node.create_publisher(Image, f"/{name}/image_raw", 1) for name in ("head", "wrist")]
    detector = robot.start()
    with robot.play(camera=cameras[0]), robot.play(camera=cameras[1]):
        status, _ = robot.diagnosis_with("several cameras: /head/image_raw, /wrist/image_raw. Choose one")
    assert status.level == DiagnosticStatus.ERROR
    assert status.message in detector.log
    assert not robot.answers


def test_both_nodes_find_the_only_camera_with_its_depth(robot):
    names = "color/image_raw", "color/camera_info", "aligned_depth_to_color/image_raw"
    topics = [f"/camera/camera/{name}" for name in names]
    camera, info, depth = (
        robot.node.create_publisher(*each, 1) for each in zip((Image, CameraInfo, Image), topics)
    )
    detector, _ = robot.start(), robot.start("trainer", name="cup", box=f"{[*map(round, SHOT.loose_box())]}")
    with robot.play(lambda: info.publish(calibration()) or depth.publish(raw_depth(robot)), camera):
        robot.wait(lambda: robot.answers and place_of(robot.answers[-1].detections[0]) == CENTRE)
        assert robot.call(Trigger, "train", server="trainer").success
    robot.node.create_publisher(Image, "/wrist/image_raw", 1)
    assert robot.change_state("deactivate") and robot.change_state("activate")
    robot.connect(camera)
    assert "Camera: {}. CameraInfo: {}. Aligned depth: {}.".format(*topics) in detector.log
    assert Library(robot.models).get("cup").width
