import itertools
import shutil
import signal
import subprocess

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Point
from helpers import overlap, save
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D
from visualization_msgs.msg import MarkerArray

from demo import cables
from demo.rig import installed
from demo.rover import calibration
from demo.scene import BOTTLE, DUCK, MUG, photograph, portrait
from spor_ros import Detector, Library
from spor_ros.media.image_messages import decode_colour
from spor_ros.ros.qos import LATCHED
from spor_ros.ros.requests import Request, points_text, teach_request

from .robot import SHOT, box_of, names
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


def test_the_width_is_stored_even_if_depth_begins_late_or_else_the_report_says_why(robot):
    robot.start("trainer", box=f"{[round(each) for each in SHOT.loose_box()]}")
    with robot.play():
        assert "No width was stored: the camera gives no aligned depth." in train(robot, name="plain").message

    info, depth = (
        robot.node.create_publisher(*each, 1) for each in [(CameraInfo, "camera_info"), (Image, "depth")]
    )
    listened = itertools.count()

    def begin_late():
        if depth.get_subscription_count() and (frames := next(listened)) > 5:
            depth.publish(raw_depth(robot))
            if frames > 15:
                info.publish(calibration())

    with robot.play(begin_late):
        assert "No width" not in train(robot, name="mug").message
    assert Library(robot.models).get("mug").width == pytest.approx(SHOT.box()[2] / 600, rel=0.1)

    with robot.play(lambda: depth.publish(raw_depth(robot, 0 * SHOT.depth)) or info.publish(calibration())):
        assert "No width was stored: the depth has too few readings" in train(robot, name="glass").message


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


def test_a_click_teaches_the_named_object_and_the_preview_shows_it(robot):
    robot.start("trainer", name="mug")
    statuses = robot.listen(DiagnosticStatus, "training_status", LATCHED)
    with robot.play():
        robot.publisher(Point, "click").publish(Point(x=370.0, y=280.0))
        assert "Taught: 'mug' has 1 view" in robot.wait(lambda: statuses)[0].message
    assert overlap(Detector(robot.models).detect(SHOT.bgr)[0].box, SHOT.box()) > 0.8
    previews = robot.listen(Image, "preview", LATCHED)
    assert cv2.inRange(decode_colour(robot.wait(lambda: previews)[0]), (0, 200, 0), (80, 255, 80)).any()


def test_the_command_teaches_a_turning_object_through_the_trainer(robot):
    robot.start("trainer")
    previews = robot.listen(Image, "preview", LATCHED)
    shots = [photograph(DUCK.at(330, 260, yaw=n / 10)) for n in range(32)]
    command = [installed("spor"), "train", "duck", "--live", "--namespace", robot.namespace]
    # It turns a step for each frame that the trainer has shown, however slow the machine is.
    with robot.play(lambda: robot.image(shots[min(len(previews), 31)].bgr)):
        report = subprocess.check_output([*command, "--point", "330,280"], text=True)
        refusal = subprocess.run(
            [*command, "--box", "900,0,50,50"], capture_output=True, text=True, check=False
        )
    assert "sides" in report
    assert len(Library(robot.models).get("duck").pictures) >= 5
    assert (refusal.returncode, "next to nothing" in refusal.stderr) == (1, True)
    robot.wait(lambda: robot.camera.get_subscription_count() == 0)


@pytest.mark.parametrize("way", ["ctrl-c", "topic"])
def test_a_cancelled_lesson_teaches_nothing_and_the_next_one_is_taught(robot, way):
    robot.start("trainer")
    previews, cancel = robot.listen(Image, "preview", LATCHED), robot.publisher(String, "cancel")
    statuses = robot.listen(DiagnosticStatus, "training_status", LATCHED)
    shots = [photograph(DUCK.at(330, 260, yaw=n / 10)) for n in range(32)]
    command = [installed("spor"), "train", "duck", "--live", "--namespace", robot.namespace]
    with robot.play(lambda: robot.image(shots[min(len(previews), 31)].bgr)):
        with subprocess.Popen([*command, "--point", "330,280"]) as teacher:
            robot.wait(lambda: len(previews) > 2)
            teacher.send_signal(signal.SIGINT) if way == "ctrl-c" else cancel.publish(String())
            assert teacher.wait(60) == 1
        assert "cancelled" in robot.wait(lambda: statuses)[0].message
        assert not Library(robot.models).names()
        assert train(robot, name="duck", box=f"{[round(each) for each in shots[0].loose_box()]}").success


def test_the_command_says_when_no_trainer_runs(robot):
    command = [installed("spor"), "train", "duck", "--live", "--namespace", robot.namespace]
    assert "no trainer runs" in subprocess.run(command, capture_output=True, text=True, check=False).stderr


def test_a_cable_taught_live_comes_with_its_mask_and_its_axis(robot):
    robot.start()
    robot.start("trainer")
    masks, markers = robot.listen(Image, "mask", 1), robot.listen(MarkerArray, "markers")
    taught, bent = (cables.photograph(cables.Cable(cables.BLUE, way)) for way in (cables.WAVE, cables.ARCH))
    with robot.play(lambda: robot.image(taught.bgr)):
        assert train(robot, name="lead", kind="curvilinear", box=list(taught.box())).success
    (found,) = robot.ask_until(len, bent.bgr)
    assert overlap(box_of(found), bent.box()) > 0.9
    masks.clear()
    with robot.play(lambda: robot.image(bent.bgr)):
        labels = np.reshape(robot.wait(lambda: masks[1:])[-1].data, (480, 640))
    assert np.mean(bent.masks[0][labels == 0] > 0) > 0.7
    (axis,) = [each for each in markers[-1].markers if each.ns.endswith("/axis")]
    assert (axis.type, len(axis.points) > 10) == (axis.LINE_STRIP, True)


def test_the_node_runs_the_papers_method(robot):
    Library(robot.models).teach("mug", SHOT.bgr, SHOT.masks[0])
    robot.start(method="paper")
    robot.connect()
    (found,), (expected,) = robot.ask(), Detector(robot.models, method="paper").detect(SHOT.bgr)
    assert box_of(found) == pytest.approx(expected.box)


def test_a_view_unlike_all_others_is_taught_only_if_the_request_forces_it(robot):
    Library(robot.models).teach("mug", *portrait(BOTTLE))
    robot.start("trainer")
    statuses = robot.listen(DiagnosticStatus, "training_status", LATCHED)
    teach = robot.publisher(Detection2D, "teach")
    with robot.play():
        for force in False, True:
            teach.publish(teach_request("mug", SHOT.loose_box(), force=force))
        robot.wait(lambda: len(statuses) == 2)
    assert "unlike every other view" in statuses[0].message
    assert "has 2 views" in statuses[1].message


def test_a_request_carries_further_points():
    marks = {"points": points_text([(3, 4), (5.5, 6)]), "outside": points_text([(7, 8)])}
    request = Request().updated_by(teach_request("mug", (1, 2, 0, 0), **marks))
    assert (request.point, request.outside) == ([[1, 2], [3, 4], [5.5, 6]], [[7, 8]])
