import shutil
import signal

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from helpers import overlap, save
from sensor_msgs.msg import CameraInfo, Image
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D

from demo.scene import MUG, portrait
from spor_ros import Detector, Library
from spor_ros.ros.qos import LATCHED
from spor_ros.ros.requests import teach_request

from .robot import SHOT, box_of, calibration, names
from .test_depth import raw_depth


@pytest.fixture(autouse=True)
def nothing_taught(models):
    shutil.rmtree(models)


def train(robot, **parameters):
    assert all(result.successful for result in robot.set("trainer", **parameters))
    return robot.call(Trigger, "train", server="trainer")


def test_an_object_taught_live_is_found_without_a_lost_frame(robot, tmp_path):
    robot.start()
    robot.start("trainer")
    statuses, teach = (
        robot.listen(DiagnosticStatus, "training_status", LATCHED),
        robot.publisher(Detection2D, "teach"),
    )
    robot.connect()
    assert not robot.ask()
    teach.publish(teach_request("red mug", SHOT.loose_box(), "first"))
    (found,) = robot.ask_until(len)  # each frame until then has to be answered
    assert names([found]) == ["red mug"]
    assert overlap(box_of(found), SHOT.box()) > 0.85
    (status,) = robot.wait(lambda: statuses)
    assert (status.level, status.name, status.values[0].value) == (DiagnosticStatus.OK, "red mug", "first")
    robot.wait(lambda: robot.camera.get_subscription_count() == 1)

    Library(tmp_path / "offline").teach("red mug", SHOT.bgr, box=SHOT.loose_box())
    live, offline = (Detector(folder).detect(SHOT.bgr)[0] for folder in (robot.models, tmp_path / "offline"))
    assert live.to_json() == offline.to_json()


def test_teaching_with_depth_measures_the_width(robot):
    robot.start("trainer")
    robot.node.create_publisher(CameraInfo, "camera_info", LATCHED).publish(calibration())
    depth = robot.node.create_publisher(Image, "depth", 1)
    with robot.play(lambda: depth.publish(raw_depth(robot))):
        assert train(robot, name="mug", box=[round(each) for each in SHOT.loose_box()]).success
    assert Library(robot.models).get("mug").width == pytest.approx(SHOT.box()[2] / 600, rel=0.1)


def test_the_service_teaches_from_files_and_explains_each_refusal(robot, tmp_path):
    trainer, picture = robot.start("trainer"), save(tmp_path / "mug.png", *portrait(MUG))
    for parameters, cause in [
        ({}, "a name must be"),
        ({"name": 123}, f"No frames come on {robot.namespace}/image"),
        ({"source": "/no/such.png"}, "/no/such.png: No such file"),
    ]:
        reply = train(robot, **parameters)
        assert not reply.success
        assert cause in reply.message
    assert "four numbers" in robot.set("trainer", box="1,2,3")[0].reason
    with robot.play():
        assert "next to nothing" in train(robot, source="", box="900,0,50,50").message
    assert trainer.log.count("ERROR") == 4
    assert train(robot, source=str(picture), box="").success
    assert Detector(robot.models).detect(SHOT.bgr)[0].name == "123"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_teaching_leaves_the_library_whole(robot, tmp_path, how):
    for number in range(150):
        save(tmp_path / f"views/{number}.png", *portrait(MUG._replace(roll=number / 100)))
    trainer = robot.start("trainer", name="mug", source=tmp_path / "views")
    service = robot.node.create_client(Trigger, "train")
    robot.wait(service.service_is_ready)
    service.call_async(Trigger.Request())
    robot.wait((robot.models / ".draft").exists)
    assert trainer.stop(how) == 0
    taught = Library(robot.models).get("mug")
    assert taught is None or len(taught.pictures) == 150
