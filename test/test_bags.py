"""Reading bags: damaged ones, and the calibration and depth beside their frames."""

import shutil
import sqlite3
import tracemalloc
from contextlib import closing

import cv2
import mcap.writer
import numpy as np
import pytest
from helpers import compressed_depth, encode
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from test_command import spor

from spor_ros import Tracker
from spor_ros.media.clips import open_clips

ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_HUMBLE)
COLOUR, INFO, DEPTH = "/cam/color/image_raw", "/cam/color/camera_info", "/cam/depth/image_raw"
COUNT, PERIOD = 20, 100_000_000
WIDTH, HEIGHT = 256, 192


def message(kind, number, store=ROS2, frame_id="optical", **fields):
    stamp = store.types["builtin_interfaces/msg/Time"](*divmod(10**11 + round(number * PERIOD), 10**9))
    header = store.types["std_msgs/msg/Header"](*[0] * (store is ROS1), stamp, frame_id)
    if "data" in fields:
        fields["data"] = np.frombuffer(fields["data"], np.uint8)
    made = store.types[f"sensor_msgs/msg/{kind}"](header=header, **fields)
    serialise = store.serialize_ros1 if store is ROS1 else store.serialize_cdr
    return made.__msgtype__, bytes(serialise(made, made.__msgtype__))


def picture(number):
    """Noise, so that a share of a compressed file is the same share of its frames."""
    return np.random.default_rng(number).integers(256, size=(HEIGHT, WIDTH, 3), dtype=np.uint8)


def colour(number, **options):
    return COLOUR, *message("Image", number, **encode(picture(number), "bgr8"), **options)


def depth(number, width=WIDTH, **options):
    """Its millimetres are 1000 more than its number."""
    data = np.full((HEIGHT, width), 1000 + number, "<u2").tobytes()
    fields = {"height": HEIGHT, "width": width, "encoding": "16UC1", "is_bigendian": 0, "step": 2 * width}
    return DEPTH, *message("Image", number, data=data, **fields, **options)


def info(number, focal=300.0, store=ROS2):
    k = np.array([focal, 0, WIDTH / 2, 0, focal, HEIGHT / 2, 0, 0, 1])
    arrays = dict(zip("DKRP" if store is ROS1 else "dkrp", [np.zeros(5), k, np.zeros(9), np.zeros(12)]))
    roi = store.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
    sizes = {"height": HEIGHT, "width": WIDTH, "binning_x": 0, "binning_y": 0, "roi": roi}
    return INFO, *message("CameraInfo", number, store, distortion_model="plumb_bob", **sizes, **arrays)


def write(path, messages, storage="SQLITE3", compression=None):
    """In the order given."""
    store = ROS1 if storage == "ROS1" else ROS2
    if store is ROS1:
        writer = rosbag1.Writer(path)
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for recorded, (topic, kind, data) in enumerate(messages):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], recorded, data)
    return path


def write_mcap(file, numbers, **options):
    file.parent.mkdir(exist_ok=True)
    with file.open("wb") as stream:
        writer = mcap.writer.Writer(stream, **options)
        writer.start("ros2")
        schema = writer.register_schema("sensor_msgs/msg/Image", "ros2msg", b"")
        channel = writer.register_channel(COLOUR, "cdr", schema)
        for number in numbers:
            writer.add_message(channel, number, colour(number)[2], number)
        writer.finish()
    return file


def cut(file, share):
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])


def read(path):
    """The numbers of the frames, each of which must be whole, and whether damage was named."""
    (clip,) = open_clips([path])
    numbers = []
    for shot in clip.shots:
        numbers.append(round((shot.seconds - 100) * 1e9 / PERIOD))
        assert np.array_equal(shot.decode(), picture(numbers[-1]))
    return numbers, clip.damage.found


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_ros_2_folder_may_be_called_bag(tmp_path, storage):
    assert read(write(tmp_path / "run.bag", map(colour, range(3)), storage)) == ([0, 1, 2], False)


@pytest.mark.parametrize("compression", [None, "MESSAGE", "FILE"])
@pytest.mark.parametrize("metadata", [None, "", "rosbag2_bagfile_information: {"])
def test_a_bag_is_read_without_its_metadata(tmp_path, caplog, compression, metadata):
    file = write(tmp_path / "run", map(colour, range(3)), compression=compression) / "metadata.yaml"
    file.unlink() if metadata is None else file.write_text(metadata)
    assert read(tmp_path / "run") == ([0, 1, 2], False)
    assert "metadata.yaml is missing or damaged" in caplog.text


@pytest.mark.parametrize(
    "options",
    [
        {"use_chunking": False},
        *(
            {"compression": kind, "chunk_size": size}
            for kind in mcap.writer.CompressionType
            for size in (2**19, 2**30)
        ),
    ],
    ids=str,
)
def test_every_whole_frame_of_a_cut_off_mcap_is_read(tmp_path, caplog, options):
    cut(write_mcap(tmp_path / "run/run_0.mcap", range(COUNT), **options), 14.9 / COUNT)
    assert read(tmp_path / "run") == ([*range(14)], True)
    assert caplog.text.count("run_0.mcap: it is cut off or damaged") == 1


@pytest.mark.parametrize("compression", [None, "FILE"])
def test_every_whole_frame_of_a_cut_off_database_is_read(tmp_path, compression):
    bag = write(tmp_path / "run", map(colour, range(COUNT)), compression=compression)
    cut(next(bag.glob("*.db3*")), 14.9 / COUNT)
    assert read(bag) == ([*range(14)], True)


def test_frames_that_a_crash_left_in_the_write_ahead_log_are_read(tmp_path):
    bag = write(tmp_path / "run", [colour(0)])
    with closing(sqlite3.connect(bag / "run.db3", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages (topic_id, timestamp, data) VALUES (1, 1, ?)", [colour(1)[2]])
        shutil.copytree(bag, tmp_path / "crashed")
    assert read(tmp_path / "crashed") == ([0, 1], True)


def test_a_damaged_chunk_costs_only_its_own_frames(tmp_path):
    file = write_mcap(tmp_path / "run.mcap", range(5), chunk_size=1)
    before, _, after = file.read_bytes().rpartition(b"\x28\xb5\x2f\xfd")  # the mark of zstd
    before, _, between = before.rpartition(b"\x28\xb5\x2f\xfd")
    file.write_bytes(before + b"oops" + between + b"\x28\xb5\x2f\xfd" + after)
    assert read(file) == ([0, 1, 2, 4], True)


def test_a_split_bag_is_read_in_order_past_its_damaged_files(tmp_path):
    for part in range(11):
        write_mcap(tmp_path / f"run/run_{part}.mcap", [2 * part, 2 * part + 1])
    cut(tmp_path / "run/run_3.mcap", 0.98)
    cut(tmp_path / "run/run_10.mcap", 0)
    assert read(tmp_path / "run") == ([*range(7), *range(8, 20)], True)


def test_a_file_that_the_metadata_lists_is_missed(tmp_path, caplog):
    metadata = write(tmp_path / "run", [colour(0)]) / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("- run.db3", "- gone.db3\n  - run.db3"))
    assert read(tmp_path / "run") == ([0], True)
    assert "gone.db3: No such file" in caplog.text


@pytest.mark.parametrize("command", ["detect", "regions"])
def test_a_garbled_message_costs_one_frame_and_the_exit_status(tmp_path, caplog, command):
    garbled = *colour(0)[:2], b"\0\1\0\0oops"
    result = spor(command, write(tmp_path / "run", [garbled, colour(1), colour(2)]), "--json")
    assert (len(result.stdout.splitlines()), result.exit_code) == (2, 1)
    assert "frame 0: the message is damaged" in caplog.text


def test_a_crashed_bag_still_teaches_the_background(tmp_path):
    bag = write(tmp_path / "run", [colour(0), (*colour(1)[:2], b"oops"), colour(2), colour(3)])
    cut(bag / "run.db3", 0.9)
    assert "Added 2 " in spor("background", bag).stdout


def geometry(path):
    """Each frame's focal length, and the number of its depth."""
    (clip,) = open_clips([path])
    pairs = (shot.geometry(shot.decode()) for shot in clip.shots)
    return [(camera and camera.matrix[0, 0], found and found.values[0, 0] - 1000) for camera, found in pairs]


@pytest.mark.parametrize("lag", [-8, 0, 8])
def test_depth_and_calibration_are_paired_by_stamp(tmp_path, caplog, lag):
    timed = [(n, each) for n in range(COUNT) for each in (colour(n), info(n, 300.0 + n))]
    timed += [(n + lag, depth(n + 0.1)) for n in range(COUNT)]
    bag = write(tmp_path / "run", [each for _, each in sorted(timed)])
    assert geometry(bag) == [(300 + n, n) for n in range(COUNT)]
    assert not caplog.text


def test_a_ros_1_bag_has_them_too(tmp_path):
    messages = [make(0, store=ROS1) for make in (colour, depth, info)]
    assert geometry(write(tmp_path / "run.bag", messages, "ROS1")) == [(300, 0)]


def test_compressed_depth_is_paired(tmp_path):
    packed = message("CompressedImage", 0, **compressed_depth(np.full((HEIGHT, WIDTH), 1.007), "16UC1"))
    bag = write(tmp_path / "run", [info(0), colour(0), (f"{DEPTH}/compressedDepth", *packed)])
    assert geometry(bag) == [(300, 7)]


@pytest.mark.parametrize(
    ("others", "focal", "cause"),
    [
        (lambda n: [info(n), depth(n, width=128)], 300, "depth has size 128x192"),
        (lambda n: [info(n), depth(n, frame_id="infrared")], 300, "depth is in frame 'infrared'"),
        (lambda n: [info(n), depth(n + 50)], 300, "ms early"),
        (lambda n: [info(n), (*depth(n)[:2], b"oops")], 300, "a message is damaged"),
        (lambda n: [info(n, focal=0.0), depth(n)], None, "not calibrated"),
        (lambda n: [depth(n)], None, "no CameraInfo"),
    ],
)
def test_what_does_not_fit_is_left_out_and_named_once(tmp_path, caplog, others, focal, cause):
    bag = write(tmp_path / "run", [each for n in range(3) for each in (colour(n), *others(n))])
    assert geometry(bag) == [(focal, None)] * 3
    (warning,) = caplog.messages
    assert cause in warning


def test_frames_do_not_pile_up_when_depth_stops(tmp_path):
    frame = colour(1)
    (clip,) = open_clips([write(tmp_path / "run", [info(0), depth(0), *[frame] * 200])])
    tracemalloc.start()
    count = sum(1 for _ in clip.shots)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 200
    assert peak < 60 * len(frame[2])


@pytest.mark.parametrize(("options", "has_depth"), [([], True), (["--no-depth"], False)])
def test_detect_hands_the_tracker_both(tmp_path, monkeypatch, options, has_depth):
    calls = []
    run = Tracker.run
    monkeypatch.setattr(Tracker, "run", lambda tracker, seen: calls.append(seen) or run(tracker, seen))
    spor("detect", write(tmp_path / "run", [colour(0), depth(0), info(0)]), *options)
    (seen,) = calls
    assert (seen.seconds, seen.camera.matrix[0, 0], seen.depth is not None) == (100, 300, has_depth)


def test_a_dark_frame_of_a_16_bit_bag_stays_dark(tmp_path):
    frames = picture(0), picture(1) // 32
    messages = [(COLOUR, *message("Image", n, **encode(bgr, "bgr16"))) for n, bgr in enumerate(frames)]
    (clip,) = open_clips([write(tmp_path / "run", messages)])
    assert [cv2.norm(shot.decode(), bgr) for shot, bgr in zip(clip.shots, frames)] == [0, 0]
