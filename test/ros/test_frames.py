import cv2
import numpy as np
from builtin_interfaces.msg import Time
from helpers import ENCODINGS, encode, overlap, picture_bomb, turned_duck
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import Trigger

from demo.scene import CARTON, MALLET, MUG, photograph, portrait

from .robot import SHOT, box_of, names


def test_every_encoding_and_a_grey_camera_give_the_same_box(robot):
    robot.start(objects="[mug]", learn=False)
    robot.connect()
    # Until its grey model is fitted. A dark frame comes first, or holding alone would report it.
    grey = encode(SHOT.bgr, "mono8")
    robot.wait(lambda: not robot.ask(0 * SHOT.bgr) and robot.ask(robot.message(**grey)))
    for number, encoding in enumerate(ENCODINGS):
        found = robot.ask(robot.message(**encode(SHOT.bgr, encoding, 2 * (number % 3), number % 4 == 1)))
        assert names(found) == ["mug"], encoding
        assert overlap(box_of(found[0]), SHOT.box()) > 0.85, encoding


def test_a_bad_frame_is_dropped_with_one_message(robot):
    detector = robot.start()
    robot.connect()
    faults = {
        "short": {"data": b"x"},
        "step": {"step": 5},
        "empty": {"width": 0},
        "'hsv8'": {"encoding": "hsv8"},
    }
    for count, (cause, fault) in enumerate(3 * list(faults.items()), 1):
        robot.camera.publish(robot.message(**encode(SHOT.bgr, "bgr8") | fault))
        if count <= len(faults):
            robot.wait(lambda cause=cause: cause in detector.log)
        assert names(robot.ask()) == ["mug"]
    assert detector.log.count("Dropped a frame") == len(faults)
    assert "Dropped a frame" in robot.diagnosis()[0].message


def test_the_payload_decides_and_a_bad_one_is_dropped(robot):
    detector, camera = robot.start(), robot.node.create_publisher(CompressedImage, "image/compressed", 10)
    robot.connect(camera, robot.jpeg)
    for cause, data in {
        "truncated": bytes(robot.jpeg().data)[:9000],
        "past the limit": picture_bomb(),
    }.items():
        camera.publish(robot.message(format="jpeg", data=data))
        robot.wait(lambda cause=cause: cause in detector.log)
    for claim in "", "png", "rgb8; jpeg compressed rgb8":
        assert names(robot.ask(robot.jpeg(claim=claim), camera)) == ["mug"]


def test_boxes_are_in_the_pixels_of_each_frame(robot):
    robot.start()
    robot.connect()
    assert not robot.ask(np.zeros((1, 1, 3), np.uint8))
    for size in (321, 243), (3840, 2160), (640, 480):
        zoom = size[1] / 480
        frame = cv2.warpAffine(SHOT.bgr, np.eye(2, 3) * zoom, size, borderMode=cv2.BORDER_REFLECT_101)
        frame[:, round(640 * zoom) :] = 128
        (found,) = robot.ask(frame)
        assert overlap(box_of(found), np.multiply(SHOT.box(), zoom)) > 0.85


def test_a_thin_tool_on_stripes(robot):
    robot.start()
    robot.connect()
    stripes = np.broadcast_to(
        np.where(np.arange(640) // 14 % 2, 215, 110).astype(np.uint8)[:, None], (480, 640, 3)
    )
    frame, (picture, mask) = (stripes * (0.95, 1, 1)).astype(np.uint8), portrait(MALLET)
    cv2.copyTo(picture, mask, frame[140:340, 220:420])
    (found,) = robot.ask(frame)
    assert overlap(box_of(found), np.add(cv2.boundingRect(mask), (220, 140, 0, 0))) > 0.8


def test_the_newest_frame_wins_and_drops_are_counted(robot):
    robot.start(max_rate=2)
    robot.connect()
    before = len(robot.answers)
    for _ in range(20):
        robot.camera.publish(robot.image(SHOT.bgr))
    assert names(robot.ask()) == ["mug"]
    assert len(robot.answers) - before < 10
    assert int(robot.diagnosis()[1]["dropped_frames"]) > 0


def test_stamps_may_step_back_repeat_or_be_zero(robot):
    robot.start()
    robot.connect()
    ids = []
    for seconds in 100, 101, 50, 50, 0, 0:
        message = robot.image(SHOT.bgr)
        message.header.stamp = Time(sec=seconds)
        (found,) = robot.ask(message)
        ids.append(found.id)
    assert ids[0] == ids[1] != ids[2] != ids[3]
    assert ids[4] == ids[5]


def test_twins_keep_their_ids_while_one_is_hidden(robot):
    robot.start()
    robot.connect()
    twins = MUG.at(180, 270, size=120), MUG.at(400, 250, size=120)
    both, one = photograph(*twins).bgr, photograph(*twins, CARTON.at(180, 270, size=230)).bgr
    ids = []
    for number, frame in enumerate([both, one, one, both]):
        message = robot.image(frame)
        message.header.stamp = Time(sec=1, nanosec=number * 200_000_000)
        ids.append([each.id for each in sorted(robot.ask(message), key=box_of)])
    left, right = ids[0]
    assert ids == [[left, right], [right], [right], [left, right]]


def test_near_black_frames_amid_colour_ones_are_answered_and_start_no_fit(robot):
    detector, camera = robot.start(), robot.node.create_publisher(CompressedImage, "image/compressed", 10)
    robot.connect(camera, robot.jpeg)
    for _ in range(10):
        robot.ask(robot.jpeg(SHOT.bgr // 64), camera)
    robot.wait(lambda: names(robot.ask(robot.jpeg(), camera)) == ["mug"])
    assert robot.diagnosis()[0].message == "active"
    assert "grey camera" not in detector.log


def test_the_node_holds_a_turning_thing_and_forgets_what_it_learnt(robot):
    robot.start()
    robot.connect()
    turning = [photograph(turned_duck(n / 32)).bgr for n in range(33)]
    assert [len(robot.ask(frame)) for frame in turning] == [1] * len(turning)
    darkness = 0 * turning[0]  # a cut, after which everything is searched for at once
    assert not robot.ask(darkness)
    assert robot.ask(turning[-1])
    assert not robot.ask(darkness)
    assert robot.call(Trigger, "forget", "detector").success
    assert not robot.ask(turning[-1])
