import os
import subprocess
import sys
from types import SimpleNamespace as Message

import cv2
import numpy as np
import pytest
from helpers import ENCODINGS, compressed_depth, encode, picture_bomb

from spor_ros import InputError
from spor_ros.media.image_messages import decode_camera, decode_colour, decode_depth

PICTURE = cv2.resize(np.random.default_rng(0).integers(30, 226, (2, 3, 3), np.uint8), (96, 64))
JPEG = cv2.imencode(".jpg", PICTURE)[1].tobytes()


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (5, False), (2, True)])
def test_every_encoding_gives_the_same_picture(encoding, padding, big_endian):
    decoded = decode_colour(Message(**encode(PICTURE, encoding, padding, big_endian)))
    grey = encoding.startswith("mono") or encoding.endswith("C1")
    expected = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY)[..., None] if grey else PICTURE
    assert decoded.shape == PICTURE.shape
    assert abs(decoded.astype(int) - expected).mean() < 2


ASK_CV_BRIDGE = """
import sys, types, numpy, cv_bridge
fields = {name: value.item() for name, value in numpy.load(sys.argv[1]).items() if name != "data"}
message = types.SimpleNamespace(data=numpy.load(sys.argv[1])["data"].tobytes(), **fields)
numpy.save(sys.argv[2], cv_bridge.CvBridge().imgmsg_to_cv2(message, "bgr8"))
"""


@pytest.fixture(scope="module")
def cv_bridge_python(needs):
    """cv_bridge's binary needs NumPy 1, so it may have to run in the system's Python."""
    for python, environment in (sys.executable, os.environ), ("/usr/bin/python3", {}):
        probe = [python, "-c", "import cv_bridge.boost.cv_bridge_boost"]
        if (
            os.path.exists(python)
            and not subprocess.run(probe, env=environment, capture_output=True).returncode
        ):
            return python, environment
    needs(False, "cv_bridge")


@pytest.mark.parametrize("encoding", [*ENCODINGS[:18], "yuv422"])
def test_the_decoder_agrees_with_cv_bridge(encoding, cv_bridge_python, tmp_path):
    python, environment = cv_bridge_python
    fields, request, reply = encode(PICTURE, encoding), tmp_path / "in.npz", tmp_path / "out.npy"
    np.savez(request, **fields | {"data": np.frombuffer(fields["data"], np.uint8)})
    subprocess.run([python, "-c", ASK_CV_BRIDGE, request, reply], env=environment, check=True)
    assert abs(decode_colour(Message(**fields)).astype(int) - np.load(reply)).max() <= 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"data": bytes(10)}, "data is short"),
        ({"step": 7}, "step of 7"),
        ({"width": 0}, "empty"),
        ({"encoding": "32FC1"}, "32FC1"),
        ({"encoding": "yuv422", "width": 95}, "even width"),
        ({"width": 20_000, "height": 20_000}, "past the limit"),
        ({"format": "jpeg", "data": JPEG[:-200]}, "truncated"),
        ({"format": "jpeg", "data": b""}, "not a picture"),
        ({"format": "jpeg", "data": picture_bomb()}, "12000x12000 is past the limit"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(fault, cause):
    with pytest.raises(InputError, match=cause):
        decode_colour(Message(**encode(PICTURE, "bgr8") | fault))


@pytest.mark.parametrize("claim", ["", "jpeg", "rgb8; jpeg compressed rgb8"])
def test_the_payload_decides_the_compressed_format(claim):
    png = cv2.imencode(".png", PICTURE)[1].tobytes()
    assert np.array_equal(decode_colour(Message(format=claim, data=png)), PICTURE)


@pytest.mark.parametrize("encoding", ["16UC1", "32FC1"])
def test_compressed_depth_is_in_metres(encoding):
    metres = np.array([[0, 0.4], [1.25, 3]])
    values, unit = decode_depth(Message(**compressed_depth(metres, encoding)))
    assert values * unit == pytest.approx(metres, abs=0.001)


def camera_info(window=(0, 0, 0, 0), **changes):
    fields = {"width": 1280, "height": 960, "binning_x": 0, "binning_y": 0, "distortion_model": "plumb_bob"}
    fields |= {
        "k": [1000, 0, 639.5, 0, 1000, 479.5, 0, 0, 1],
        "p": [500, 0, 639.5, 0, 0, 500, 479.5, 0, 0, 0, 1, 0],
    }
    roi = Message(**dict(zip(("x_offset", "y_offset", "width", "height"), window)))
    return Message(**fields | {"d": [], "roi": roi} | changes)


@pytest.mark.parametrize(
    ("info", "size", "pixel"),
    [
        (camera_info(), (1280, 960), (940, 480)),
        (camera_info(binning_x=2, binning_y=2), (640, 480), (470, 240)),
        (camera_info(binning_x=2), (640, 960), (470, 480)),
        (camera_info((600, 400, 400, 200), binning_x=2, binning_y=2), (200, 100), (170, 40)),
        (camera_info(d=[0.5, 0, 0, 0, 0]), (1280, 960), (640 + 300 * 1.045, 480)),
        (
            camera_info(d=[0] * 4, distortion_model="equidistant"),
            (1280, 960),
            (640 + 1000 * np.arctan(0.3), 480),
        ),
    ],
)
def test_binning_window_and_distortion_are_applied(info, size, pixel):
    assert decode_camera(info, *size).rays([pixel])[0] == pytest.approx([0.3, 0], abs=1e-4)


def test_a_rectified_picture_is_not_undistorted_again():
    camera = decode_camera(camera_info(d=[0.5, 0, 0, 0, 0]), 1280, 960, rectified=True)
    assert camera.rays([(790, 480)])[0] == pytest.approx([0.3, 0])


@pytest.mark.parametrize(
    ("info", "cause"),
    [
        (camera_info(k=[0] * 9), "not calibrated"),
        (camera_info(height=720), "1280x720"),
        (camera_info(k=[1000, 0, 1500, 0, 1000, 480, 0, 0, 1]), "principal point 1500,480"),
    ],
)
def test_a_useless_calibration_is_refused(info, cause):
    with pytest.raises(InputError, match=cause):
        decode_camera(info, 640, 480)


def test_orbbecs_eight_fisheye_coefficients_are_its_four():
    forms = [0.1, 0.02, 0.03, 0.01], [0.1, 0.02, 0, 0, 0.03, 0.01, 0, 0]
    cameras = [decode_camera(camera_info(d=d, distortion_model="equidistant"), 1280, 960) for d in forms]
    assert cameras[0].rays([(50, 50)]) == pytest.approx(cameras[1].rays([(50, 50)]))


def test_float_depth_in_millimetres_is_refused_until_its_scale_is_set():
    values = np.full((48, 64), 800, "<f4")
    fields = {"height": 48, "width": 64, "step": 256, "is_bigendian": 0}
    message = Message(encoding="32FC1", data=values.tobytes(), **fields)
    with pytest.raises(InputError, match="depth_scale"):
        decode_depth(message)
    assert decode_depth(message, 0.001).metres_per_unit == 0.001
