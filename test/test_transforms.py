import json
import os
import subprocess

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spor_ros.core.rotations import matrix_of, quaternion_of
from spor_ros.space.transforms import HISTORY, MAX_FRAMES, TransformTree

ASK_TF2 = """
import json, sys, rospy, tf2_py
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
links, questions = json.load(sys.stdin)
core, answers = tf2_py.BufferCore(), []
for parent, child, pose, seconds in links:
    link = TransformStamped(child_frame_id=child)
    link.transform = Transform(Vector3(*pose[:3]), Quaternion(*pose[3:]))
    link.header.frame_id, link.header.stamp = parent, rospy.Time.from_sec(seconds or 0)
    (core.set_transform if seconds else core.set_transform_static)(link, "test")
for target, source, seconds in questions:
    try:
        found = core.lookup_transform_core(target, source, rospy.Time.from_sec(seconds)).transform
        shift, turn = found.translation, found.rotation
        answers.append([shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w])
    except tf2_py.TransformException:
        answers.append(None)
print(json.dumps(answers))
"""
PARENTS = {"odom": "map", "base": "odom", "head": "base", "camera": "head", "arm": "base", "moon": "earth"}
STATIC = "camera", "arm"


def at(x):
    return x, 0, 0, 0, 0, 0, 1


def test_every_lookup_agrees_with_tf2(rng, needs):
    python = "/usr/bin/python3"
    probe = [python, "-c", "import tf2_py, rospy, geometry_msgs.msg"]
    needs(os.path.exists(python) and not subprocess.run(probe, env={}).returncode, "Debian's python3-tf2")
    links = [
        (parent, child, [*rng.normal(size=3), *(turn / np.linalg.norm(turn))], seconds)
        for child, parent in PARENTS.items()
        for seconds in ([None] if child in STATIC else 100 + np.arange(20) / 4 + rng.uniform(0, 0.6, 20))
        for turn in [rng.normal(size=4)]
    ]
    frames = [*PARENTS, "map", "nowhere"]
    questions = [(*rng.choice(frames, 2, replace=False), rng.uniform(99.5, 106)) for _ in range(300)]
    reply = subprocess.check_output(
        [python, "-c", ASK_TF2], input=json.dumps([links, questions]).encode(), env={}
    )
    tree = TransformTree()
    for link in links:
        tree.add(*link)

    answers = json.loads(reply)
    assert 50 < sum(map(bool, answers)) < 250
    for question, expected in zip(questions, answers):
        found = tree.lookup(*question)
        assert (found is None) == (expected is None), question
        if expected:
            assert found[:3, 3] == pytest.approx(expected[:3], abs=1e-5)
            assert found[:3, :3] == pytest.approx(Rotation.from_quat(expected[3:]).as_matrix(), abs=1e-5)


@pytest.mark.parametrize("turn", [*np.pi * np.eye(3), (0, 0, 0), (0.3, -2, 1)])
def test_a_rotation_survives_becoming_a_quaternion(turn):
    matrix = Rotation.from_rotvec(turn).as_matrix()
    assert matrix_of(quaternion_of(matrix)) == pytest.approx(matrix)


def test_a_link_holds_its_nearest_pose_only_when_asked():
    tree = TransformTree()
    tree.add("/map", "/base", at(1), 10)
    assert tree.lookup("map", "base", 11) is None
    assert tree.lookup("map", "/base", 11, hold=True)[0, 3] == 1


def test_a_looping_bag_starts_a_link_afresh():
    tree = TransformTree()
    for seconds, x in (10, 1), (12, 1), (14, 1), (10, 5), (11, 5):
        tree.add("map", "base", at(x), seconds)
    assert tree.lookup("map", "base", 10.5)[0, 3] == 5
    assert tree.lookup("map", "base", 13) is None


@pytest.mark.parametrize("pose", [at(np.nan), (0,) * 7, (0, 0, 0, 0, 0, 0, np.inf)])
def test_nonsense_is_ignored(pose):
    tree = TransformTree()
    tree.add("map", "base", at(1))
    tree.add("map", "base", pose)
    assert tree.lookup("map", "base", 0)[0, 3] == 1


def test_a_loop_of_frames_ends():
    tree = TransformTree()
    for parent, child in "ab", "bc", "ca":
        tree.add(parent, child, at(1))
    assert tree.lookup("elsewhere", "a", 0) is None


def test_old_poses_and_old_frames_make_room_but_static_ones_stay():
    tree = TransformTree()
    tree.add("base", "camera", at(1))
    for n in range(2 * MAX_FRAMES):
        tree.add("map", "base", at(0), n / 10)
        tree.add("camera", f"mug_{n}", at(0), n / 10)
    assert tree.lookup("map", "camera", n / 10 - HISTORY + 1) is not None
    assert tree.lookup("map", "camera", n / 10 - HISTORY - 1) is None
    assert not tree.path("camera", "mug_0")
