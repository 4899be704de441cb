import numpy as np
import pytest
from helpers import compressed_depth
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from demo.rover import calibration
from spor_ros.ros.qos import LATCHED

from .robot import SHOT, names, place_of, xyz

CENTRE = pytest.approx([0.1, 0.05, 1], abs=0.03)
NOWHERE = [0, 0, 0]


def raw_depth(robot, values=SHOT.depth):
    encoding, (height, width) = "32FC1" if values.dtype == np.float32 else "16UC1", values.shape
    return robot.message(
        encoding=encoding, height=height, width=width, step=values.strides[0], data=values.tobytes()
    )


def locate(robot, publisher, depth, late=0, frame_id="camera"):
    """Where the mug is reported when this depth comes with its frame."""
    frame = robot.image(SHOT.bgr)
    stamp = frame.header.stamp
    depth.header.frame_id = frame_id
    depth.header.stamp.sec, depth.header.stamp.nanosec = divmod(
        stamp.sec * 10**9 + stamp.nanosec - late * 10**6, 10**9
    )
    publisher.publish(depth)
    (found,) = robot.ask(frame)
    return place_of(found)


@pytest.fixture
def depth(robot):
    """The depth publisher of a calibrated camera whose detector has begun to give 3D."""
    robot.node.create_publisher(CameraInfo, "camera_info", LATCHED).publish(calibration())
    robot.start()
    robot.connect()
    publisher = robot.publisher(Image, "depth")
    robot.wait(lambda: locate(robot, publisher, raw_depth(robot)) != NOWHERE)
    return publisher


def test_every_form_of_depth_gives_the_same_place(robot, depth):
    place = locate(robot, depth, raw_depth(robot))
    assert place == CENTRE
    same = pytest.approx(place, abs=0.005)
    assert locate(robot, depth, raw_depth(robot, np.uint16(SHOT.depth * 1000))) == same
    for flaw in 0, np.nan, np.inf:
        flawed = SHOT.depth.copy()
        flawed[260:280, 365:385] = flaw
        assert locate(robot, depth, raw_depth(robot, flawed)) == same
    robot.set("detector", depth_scale=0.0001)
    assert locate(robot, depth, raw_depth(robot, np.uint16(SHOT.depth * 10_000))) == same

    robot.set("detector", depth_scale=0)
    robot.node.destroy_publisher(depth)
    compressed = robot.publisher(CompressedImage, "depth/compressedDepth")
    for encoding, scale in ("16UC1", 2), ("32FC1", 3):
        message = robot.message(**compressed_depth(SHOT.depth * scale, encoding))
        scaled = pytest.approx(np.multiply(place, scale), abs=0.01)
        robot.wait(lambda message=message, scaled=scaled: locate(robot, compressed, message) == scaled, 30)


def test_3d_boxes_frames_and_markers_agree(robot, depth):
    topics = {"detections_3d": Detection3DArray, "/tf": TFMessage, "markers": MarkerArray}
    boxes, frames, markers = (robot.listen(kind, topic) for topic, kind in topics.items())
    robot.wait(lambda: locate(robot, depth, raw_depth(robot)) and boxes and frames and markers)
    (box,), (frame,) = boxes[-1].detections, frames[-1].transforms
    assert place_of(box) == xyz(box.bbox.center.position) == CENTRE
    assert sorted(xyz(box.bbox.size)[:2]) == pytest.approx([0.19, 0.2], abs=0.03)
    assert 0 < box.results[0].pose.covariance[14] < 0.1**2
    assert (frame.header.frame_id, frame.child_frame_id) == ("camera", f"{robot.namespace[1:]}/mug_{box.id}")
    assert xyz(frame.transform.translation) == CENTRE == xyz(markers[-1].markers[-1].pose.position)


@pytest.mark.parametrize(
    ("cause", "values", "options"),
    [
        ("ms late", SHOT.depth, {"late": 200}),
        ("size 320x240", SHOT.depth[::2, ::2].copy(), {}),
        ("frame 'infrared'", SHOT.depth, {"frame_id": "infrared"}),
        ("stopped", None, {}),
    ],
)
def test_depth_that_does_not_fit_gives_one_warning_and_no_3d(robot, depth, cause, values, options):
    def place():
        return (
            place_of(robot.ask()[0])
            if values is None
            else locate(robot, depth, raw_depth(robot, values), **options)
        )

    (detector,) = robot.processes
    robot.wait(lambda: place() and cause in detector.log)
    assert [place() for _ in range(20)] == [NOWHERE] * 20
    assert detector.log.count("WARN") == 1


def test_3d_starts_when_a_usable_calibration_comes(robot):
    (robot.models / "mug/object.yaml").write_text("format: 1\nname: mug\nwidth: 0.192")
    detector, camera = (
        robot.start(remap={"image": "head/colour"}),
        robot.node.create_publisher(Image, "head/colour", 1),
    )
    robot.camera, info = camera, robot.publisher(CameraInfo, "head/camera_info")
    robot.connect()
    assert place_of(robot.ask()[0]) == NOWHERE
    assert robot.ask()[0].results[0].pose.covariance[0] >= 1e6

    with robot.play(lambda: info.publish(calibration(0.0))):
        robot.wait(lambda: "not calibrated" in detector.log)
    assert place_of(robot.ask()[0]) == NOWHERE

    binned = calibration(1200.0)  # the same camera, as a window of a larger sensor
    binned.width, binned.height, binned.binning_x, binned.binning_y = 2000, 1500, 2, 2
    binned.roi.x_offset, binned.roi.y_offset, binned.roi.width, binned.roi.height = 100, 200, 1280, 960
    binned.k[2], binned.k[5] = 739.5, 679.5
    info.publish(binned)
    (found,) = robot.ask_until(lambda found: place_of(found[0]) != NOWHERE)
    assert place_of(found) == pytest.approx([0.1, 0.05, 1], abs=0.06)


def test_two_cameras_with_a_detector_each_share_no_name(robot):
    (robot.models / "mug/object.yaml").write_text("format: 1\nname: mug\nwidth: 0.192")
    frames, namespaces = robot.listen(TFMessage, "/tf"), []
    for side in "left", "right":
        robot.start(namespace=f"{robot.namespace}/{side}")
        robot.node.create_publisher(CameraInfo, f"{side}/camera_info", LATCHED).publish(calibration())
        answers, markers = (
            robot.listen(Detection2DArray, f"{side}/detections"),
            robot.listen(MarkerArray, f"{side}/markers"),
        )
        frames.clear()
        with robot.play(camera=robot.publisher(Image, f"{side}/image")):
            robot.wait(lambda answers=answers, markers=markers: answers and markers and len(frames) > 3)
        assert names(answers[-1].detections) == ["mug"]
        assert frames[-1].transforms[0].child_frame_id == f"{robot.namespace[1:]}/{side}/mug_1"
        namespaces.append({marker.ns for marker in markers[-1].markers[1:]})
    assert namespaces[0].isdisjoint(namespaces[1])
    assert not robot.answers
