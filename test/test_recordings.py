import cv2
import numpy as np
import pytest
from helpers import encode
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
from test_command import json_lines, spor

from demo.scene import MUG, photograph

FRAMES = [photograph(MUG.at(250 + 10 * number, 260)).bgr for number in range(6)]


def record(path, topics=("/camera/image",), storage="MCAP", zstd=False, damaged=None):
    ros1 = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    writer = (
        rosbag1.Writer(path)
        if ros1
        else rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    )
    if zstd:
        writer.set_compression(rosbag2.CompressionMode.FILE, rosbag2.CompressionFormat.ZSTD)
    with writer:
        for topic in topics:
            kind = "sensor_msgs/msg/" + ("CompressedImage" if topic.endswith("/compressed") else "Image")
            connection = writer.add_connection(topic, kind, typestore=store)
            for number, bgr in enumerate(FRAMES):
                stamp = store.types["builtin_interfaces/msg/Time"](100, number * 50_000_000)
                header = store.types["std_msgs/msg/Header"](*[number] * ros1, stamp, "camera")
                fields = (
                    {"format": "jpeg", "data": cv2.imencode(".jpg", bgr)[1]}
                    if "Comp" in kind
                    else encode(bgr, "rgb8")
                )
                fields["data"] = np.frombuffer(fields["data"], np.uint8)[: 9 if number == damaged else None]
                serialise = store.serialize_ros1 if ros1 else store.serialize_cdr
                writer.write(connection, number, serialise(store.types[kind](header=header, **fields), kind))
    return path


def tracks(lines):
    return [[(each["name"], each["track_id"]) for each in line["detections"]] for line in lines]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("run", {}),
        ("run.bag", {}),
        ("run", {"storage": "SQLITE3", "zstd": True}),
        ("run", {"topics": ["/camera/image/compressed", "/camera/depth", "/spor/debug_image"]}),
    ],
)
def test_every_frame_of_a_bag_is_tracked_with_its_stamp(tmp_path, taught, name, options):
    lines = json_lines(record(tmp_path / name, **options), "--models", taught)
    assert tracks(lines) == [[("mug", 1)]] * 6
    assert [line["stamp"] for line in lines] == pytest.approx(100 + 0.05 * np.arange(6))


def test_several_cameras_are_listed_until_one_is_chosen(tmp_path, taught):
    bag = record(tmp_path / "run", ["/left/image", "/right/image/compressed"])
    assert "--topic from /left/image, /right/image/compressed" in spor("detect", bag).output
    assert len(json_lines(bag / "run.mcap", "--topic", "right/image", "--models", taught)) == 6


def test_a_bad_frame_stops_no_other(tmp_path, taught, caplog):
    lines = json_lines(record(tmp_path / "run", damaged=2), "--models", taught)
    assert [line["frame"] for line in lines] == [0, 1, 3, 4, 5]
    assert "frame 2: the data is short" in caplog.text


@pytest.mark.parametrize("name", ["run.mp4", "run.mcap", "run.bag", "run.db3"])
def test_a_broken_recording_is_named(tmp_path, name):
    (tmp_path / name).write_text("oops")
    result = spor("detect", tmp_path / name)
    assert result.exit_code == 1
    assert f"{name}: " in result.output


def test_a_bag_becomes_an_annotated_video_which_is_a_source_too(tmp_path, taught):
    spor("detect", record(tmp_path / "run"), "--models", taught, "--draw", tmp_path / "out")
    assert len(spor("detect", tmp_path / "out/run.mp4").stdout.splitlines()) == 1 + len(FRAMES)
    drawing = cv2.VideoCapture(str(tmp_path / "out/run.mp4")).read()[1]
    assert 0.002 < np.mean(cv2.absdiff(drawing, FRAMES[0]) > 40) < 0.05


def test_a_video_is_tracked(tmp_path, taught):
    video = cv2.VideoWriter(str(tmp_path / "run.AVI"), cv2.VideoWriter.fourcc(*"MJPG"), 20, (640, 480))
    for frame in FRAMES:
        video.write(frame)
    video.release()
    assert tracks(json_lines(tmp_path / "run.AVI", "--models", taught)) == [[("mug", 1)]] * 6


def test_a_real_cameras_bag(photographs):
    assert len(json_lines(photographs / "bags/realsense.bag")) == 1


def test_detections_are_recorded_as_upstreams_type_with_the_original_stamps(tmp_path, taught):
    command = record(tmp_path / "run"), "--models", taught, "--bag", tmp_path / "found"
    lines = json_lines(*command)
    with AnyReader([tmp_path / "found"]) as reader:
        (connection,) = reader.connections
        times, arrays = zip(*((t, reader.deserialize(raw, c.msgtype)) for c, t, raw in reader.messages()))
    assert connection.digest == "RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"
    assert times == tuple(range(6))
    for number, (array, line) in enumerate(zip(arrays, lines, strict=True)):
        assert (array.header.stamp.sec, array.header.stamp.nanosec) == (100, number * 50_000_000)
        (found,), (printed,) = array.detections, line["detections"]
        assert (found.header.frame_id, found.id, found.results[0].hypothesis.class_id) == (
            "camera",
            "1",
            "mug",
        )
        assert found.bbox.size_x == pytest.approx(printed["box"][2], abs=0.01)
    assert "never overwritten" in spor("detect", *command).output


def test_a_bag_teaches_from_the_frame_that_the_box_is_in(tmp_path):
    bag = record(tmp_path / "run")
    assert "1 view" in spor("train", "mug", bag, "--frame", 3, "--box", "200,180,160,160").stdout
    assert tracks(json_lines(bag)) == [[("mug", 1)]] * 6
