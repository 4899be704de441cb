import math
import shutil

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from helpers import overlap
from sensor_msgs.msg import CompressedImage, Image
from vision_msgs.msg import LabelInfo, VisionInfo
from visualization_msgs.msg import Marker, MarkerArray

from demo.scene import MALLET, photograph
from spor_ros.media.image_messages import decode_colour
from spor_ros.ros.qos import LATCHED

from .robot import SHOT, box_of, names


def test_the_conventions_of_a_detection(robot):
    robot.start()
    robot.connect()
    shot = photograph(MALLET.at(300, 260, roll=1))
    (found,) = robot.ask_until(lambda found: names(found) == ["mallet"], shot.bgr)
    assert found.header == robot.answers[-1].header
    assert found.bbox.center.theta == 0
    assert overlap(box_of(found), shot.box()) > 0.85
    turn = found.results[0].pose.pose.orientation
    assert 2 * math.atan2(turn.z, turn.w) == pytest.approx(-1, abs=0.1)

    robot.set("detector", oriented_boxes=True)
    box = robot.ask(shot.bgr)[0].bbox
    assert box.center.theta == pytest.approx(1 - math.pi / 2, abs=0.1)
    assert (box.size_x, box.size_y) == pytest.approx((116, 72), abs=8)


def test_the_mask_and_the_debug_images(robot):
    robot.start()
    masks, labels = robot.listen(Image, "mask"), robot.listen(LabelInfo, "label_info", LATCHED)
    raw, jpeg = robot.listen(Image, "debug_image"), robot.listen(CompressedImage, "debug_image/compressed")
    with robot.play():
        robot.wait(lambda: masks and labels and raw and jpeg)
    mug = next(each.class_id for each in labels[-1].class_map if each.class_name == "mug")
    mask = decode_colour(masks[-1])[..., 0]
    assert set(np.unique(mask)) == {mug, 255}
    assert np.mean(mask[SHOT.masks[0] > 0] == mug) > 0.9 < np.mean(SHOT.masks[0][mask == mug] > 0)
    drawing = decode_colour(raw[-1])
    assert 0 < np.mean(drawing != SHOT.bgr) < 0.05
    assert abs(decode_colour(jpeg[-1]).astype(int) - drawing).mean() < 4


def test_markers_vanish_with_their_object(robot):
    robot.start()
    arrays = robot.listen(MarkerArray, "markers")
    robot.connect()
    robot.ask_until(lambda _: arrays)
    clear, outline, label, axes = arrays[-1].markers
    assert clear.action == Marker.DELETEALL
    assert {point.z for point in outline.points} == {1}
    assert label.text.startswith("mug #1")
    assert 0 < label.scale.x < label.scale.z  # the width of a space, and the height of a letter
    assert len(axes.points) == len(axes.colors) == 6
    robot.ask_until(lambda _: len(arrays[-1].markers) == 1, photograph().bgr)


def test_the_version_rises_with_the_library_and_class_ids_stay(robot):
    robot.start()
    infos, labels = (
        robot.listen(VisionInfo, "vision_info", LATCHED),
        robot.listen(LabelInfo, "label_info", LATCHED),
    )
    robot.wait(lambda: infos and labels)
    shutil.move(robot.models / "bottle", robot.models.parent)
    robot.wait(lambda: len(infos) == len(labels) == 2)
    assert infos[1].database_version > infos[0].database_version
    assert labels[1].class_map == labels[0].class_map[1:]
    robot.set("detector", min_score=0.75)
    robot.wait(lambda: labels[-1].threshold == 0.75)
    assert len(infos) == 2


def test_diagnostics_of_a_healthy_detector(robot):
    robot.start()
    with robot.play():
        robot.wait(lambda: len(robot.answers) > 5)
        status, values = robot.diagnosis()
    assert (status.level, status.message, values["objects"]) == (DiagnosticStatus.OK, "active", "4")
    assert min(float(values[key]) for key in ("rate_hz", "frame_age_ms", "processed_frames")) > 0


def test_a_corrupt_object_is_named_and_the_others_load(robot):
    (robot.models / "duck/001.png").write_text("oops")
    detector = robot.start()
    robot.connect()
    assert names(robot.ask()) == ["mug"]
    assert "duck/001.png" in detector.log
    assert "duck/001.png" in robot.diagnosis()[0].message
