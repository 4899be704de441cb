"""A robot that sees a mug, looks away, and is asked where the mug is."""

import json
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import ROOT
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import Trigger
from test_command import spor
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray

from demo.rig import repeating
from demo.rover import UNTURNED, Rover
from demo.scene import photograph
from spor_ros import InputError
from spor_ros.ros.client import Client, Outcome
from spor_ros.ros.finders import service_name
from spor_ros.ros.qos import LATCHED

from .robot import SHOT, place_of, xyz
from .test_depth import NOWHERE

IN_BASE, IN_MAP = (pytest.approx([x, -0.1, 0.95], abs=0.04) for x in (1, 3))


def test_a_mug_is_remembered_until_its_place_is_seen_empty(robot):
    robot.start()
    known = robot.listen(Detection3DArray, "known_objects", LATCHED)
    markers, frames = robot.listen(MarkerArray, "known_markers", LATCHED), robot.listen(TFMessage, "/tf")
    clouds = robot.listen(PointCloud2, "cloud")

    def things():
        return known[-1].detections if known else []

    rover = Rover(robot, SHOT)
    with repeating(rover.send, 10):
        robot.wait(lambda: things() and clouds and clouds[-1].width)
        points = np.frombuffer(clouds[-1].data, [("xyz", "<f4", 3), ("label", "<u4")])
        assert np.median(points["xyz"], axis=0) == pytest.approx([0.1, 0.05, 0.95], abs=0.04)
        assert {*points["label"]} == {int(robot.answers[-1].detections[0].id)}

        rover.facing_away, count = True, len(robot.answers)
        robot.wait(lambda: len(robot.answers) > count + 20 and markers and len(markers[-1].markers) == 3)
        (mug,) = things()
        assert (mug.id, mug.header.frame_id, xyz(mug.bbox.center.position)) == ("1", "map", IN_MAP)
        assert (mug.bbox.center.orientation.x, mug.bbox.center.orientation.y) == pytest.approx(
            (0, 0), abs=1e-6
        )
        assert mug.header.stamp.sec < known[-1].header.stamp.sec
        assert markers[-1].markers[1].type == Marker.CUBE
        frames.clear()
        ours = f"{robot.namespace[1:]}/mug"
        frame = robot.wait(
            lambda: [t for each in frames for t in each.transforms if t.child_frame_id == ours]
        )[0]
        assert (frame.header.frame_id, xyz(frame.transform.translation)) == ("map", IN_MAP)
        with Client(robot.namespace) as client:
            (behind,) = robot.wait(lambda: client.where("mug", "base_link"))
            assert behind.location.centre * (-1, -1, 1) == IN_BASE
            with pytest.raises(InputError, match="map to moon"):
                client.where(frame="moon")

        rover.shot, rover.facing_away = photograph(), False
        robot.wait(lambda: not things())
        rover.shot = SHOT
        assert robot.wait(things)[0].id == "1"

        rover.facing_away = True
        robot.wait(lambda: not robot.answers[-1].detections)
        assert robot.call(Trigger, "forget", "detector").success
        robot.wait(lambda: not things(), 30)


def test_the_guides_errand(robot):
    guide = (ROOT / "docs/errand.md").read_text().replace("/spor", robot.namespace)
    robot.start()
    with repeating(Rover(robot, SHOT).send, 10):
        known = robot.listen(Detection3DArray, "known_objects", LATCHED)
        robot.wait(lambda: known and known[-1].detections)
        program = {}
        for block in re.findall(r"```python\n(.*?)```", guide, re.DOTALL):
            exec(block, program)
        assert program["box"].centre == IN_BASE
        for line in re.findall(r"^spor (.+)", guide, re.MULTILINE):
            result = spor(*shlex.split(line, comments=True), "--namespace", robot.namespace)
            assert result.exit_code == 0, result.output
            if "--json" in line:
                assert json.loads(result.stdout)["location"]["centre"] == IN_BASE
        assert spor("where", "duck", "--namespace", robot.namespace).exit_code == 1


def test_find_services_wait_side_by_side_and_follow_the_library(robot):
    robot.start(find_timeout=1)

    def find(name):
        reply = robot.call(Trigger, f"find/{name}", "detector")
        return reply.success, reply.message

    assert find("mug") == (False, "no camera")
    with robot.play(), ThreadPoolExecutor() as pool:
        robot.wait(lambda: robot.answers)
        assert find("duck") == (False, "absent")
        robot.set("detector", find_timeout=100)
        robot.diagnosis()  # by which time it has taken effect
        waiting = pool.submit(find, "duck")
        assert find("mug")[1].startswith("found, id")
        with Client(robot.namespace) as client:
            robot.wait(lambda: client.find("mug"))
            assert client.find("mug", 1, position=True).outcome is Outcome.NO_POSITION
        assert not waiting.done()
        shutil.rmtree(robot.models / "duck")
        assert waiting.result() == (False, "never taught")
    served = robot.node.get_service_names_and_types_by_node
    robot.wait(lambda: not any(name.endswith("/duck") for name, _ in served("detector", robot.namespace)), 30)


@pytest.mark.parametrize("name", ["007", "usb-lead", "Tasse à café", "?"])
def test_any_name_makes_a_valid_service(robot, name):
    assert robot.node.create_client(Trigger, service_name(name))


def test_a_frame_with_x_ahead_gives_no_3d_and_is_named(robot):
    robot.start()
    with repeating(Rover(robot, SHOT, mount=UNTURNED).send, 10):
        robot.diagnosis_with("x ahead")
        assert place_of(robot.answers[-1].detections[0]) == NOWHERE
