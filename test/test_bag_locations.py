"""A bag with depth and TF gives what the node would."""

import numpy as np
import pytest
from helpers import encode
from rosbags.highlevel import AnyReader
from test_bags import COLOUR, DEPTH, INFO, PERIOD, ROS2, message, write
from test_command import json_lines

from demo.scene import FOCAL_LENGTH, MUG, photograph

SHOT, COUNT = photograph(MUG.at(380, 270)), 5
IN_CAMERA, IN_MAP = pytest.approx([0.1, 0.05, 1], abs=0.04), pytest.approx([3, -0.1, 0.95], abs=0.04)


def make(kind, *fields):
    return ROS2.types[kind.replace("/", "/msg/")](*fields)


def link(topic, number, parent, child, shift, turn=(0, 0, 0, 1)):
    stamp = make("builtin_interfaces/Time", *divmod(10**11 + round(number * PERIOD), 10**9))
    pose = make(
        "geometry_msgs/Transform",
        make("geometry_msgs/Vector3", *shift),
        make("geometry_msgs/Quaternion", *turn),
    )
    stamped = make("geometry_msgs/TransformStamped", make("std_msgs/Header", stamp, parent), child, pose)
    kind = "tf2_msgs/msg/TFMessage"
    return topic, kind, bytes(ROS2.serialize_cdr(make("tf2_msgs/TFMessage", [stamped]), kind))


def record(path, frame_id="optical"):
    """The base's pose is stamped between the frames, and is recorded two frames late."""
    k = np.array([FOCAL_LENGTH, 0, 319.5, 0, FOCAL_LENGTH, 239.5, 0, 0, 1])
    size = {"height": 480, "width": 640, "frame_id": frame_id}
    window = {"binning_x": 0, "binning_y": 0, "roi": make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)}
    lens = {"distortion_model": "", "d": np.zeros(5), "k": k, "r": np.zeros(9), "p": np.zeros(12)}
    depth = {"encoding": "32FC1", "is_bigendian": 0, "step": 2560, "data": SHOT.depth.tobytes()}
    messages = [
        link("/tf_static", 0, "base_link", "optical", (0, 0, 1), (-0.5, 0.5, -0.5, 0.5)),
        (INFO, *message("CameraInfo", 0, **size, **window, **lens)),
    ]
    for n in range(COUNT + 3):
        if n < COUNT:
            messages += [(COLOUR, *message("Image", n, frame_id=frame_id, **encode(SHOT.bgr, "bgr8")))]
            messages += [(DEPTH, *message("Image", n, **size, **depth))]
        messages += [link("/tf", n - 2.5, "map", "base_link", (2 + (-1) ** n / 2, 0, 0))]
    return write(path, messages)


def locations(*arguments):
    return [found["location"] for line in json_lines(*arguments) for found in line["detections"]]


def test_locations_are_in_the_map_and_are_recorded(tmp_path, taught):
    found = locations(record(tmp_path / "run"), "--models", taught, "--bag", tmp_path / "found")
    assert [(each["frame"], each["centre"]) for each in found] == [("map", IN_MAP)] * COUNT
    assert [each["instance"] for each in found] == [None, None, 1, 1, 1]
    assert found[0]["orientation"][:2] == [0, 0]

    with AnyReader([tmp_path / "found"]) as reader:
        last = {each.topic: reader.deserialize(data, each.msgtype) for each, _, data in reader.messages()}
    expected = {
        "detections": ("optical", IN_CAMERA),
        "detections_3d": ("optical", IN_CAMERA),
        "known_objects": ("map", IN_MAP),
    }
    for topic, (frame, centre) in expected.items():
        (mug,) = last[f"/spor/{topic}"].detections
        place = mug.results[0].pose.pose.position
        assert (mug.header.frame_id, [place.x, place.y, place.z]) == (frame, centre)


def test_a_target_that_tf_does_not_reach_leaves_them_in_the_images_frame(tmp_path, taught, caplog):
    found = locations(record(tmp_path / "run"), "--models", taught, "--target-frame", "moon")
    assert [(each["frame"], each["centre"], each["instance"]) for each in found] == [
        ("optical", IN_CAMERA, None)
    ] * COUNT
    assert caplog.text.count("does not join optical to moon") == 1


def test_images_without_a_frame_get_no_location(tmp_path, taught, caplog):
    assert locations(record(tmp_path / "run", frame_id=""), "--models", taught) == [None] * COUNT
    assert caplog.text.count("no frame_id") == 1
