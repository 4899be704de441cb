from test_verifier import find_new_side
from vision_msgs.msg import VisionInfo

from spor_ros.ros.qos import LATCHED

from .robot import names


def method_of(robot):
    infos = robot.listen(VisionInfo, "vision_info", LATCHED)
    return robot.wait(lambda: infos)[0].method


def test_the_node_uses_the_verifier_and_says_so(verifier, robot):
    shot, threshold = find_new_side(robot.models)
    process = robot.start(min_score=threshold)
    assert method_of(robot) == "spor_ros with facebook/dinov2-small"
    assert "Using the verifier" in process.log
    robot.connect()
    assert names(robot.ask_until(lambda found: "duck" in names(found), shot.bgr)) == ["duck"]


def test_a_bare_off_turns_it_off(verifier, robot):
    robot.start(verifier="off")
    assert method_of(robot) == "spor_ros"
