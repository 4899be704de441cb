from test_verifier import NEW_SIDE
from vision_msgs.msg import VisionInfo

from spor_ros.ros.qos import LATCHED

from .robot import names


def method_of(robot):
    infos = robot.listen(VisionInfo, "vision_info", LATCHED)
    return robot.wait(lambda: infos)[0].method


def test_the_node_uses_the_verifier_and_says_so(verifier, robot):
    process = robot.start()
    assert method_of(robot) == "spor_ros with facebook/dinov2-small"
    assert "Using the verifier" in process.log
    robot.connect()
    assert names(robot.ask_until(lambda found: "mallet" in names(found), NEW_SIDE.bgr)) == ["mallet"]


def test_a_bare_off_turns_it_off(verifier, robot):
    robot.start(verifier="off")
    assert method_of(robot) == "spor_ros"
