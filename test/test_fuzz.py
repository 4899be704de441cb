"""Damaged and outlandish input gets a sound result or an InputError, and nothing else.

`--seeds N` tries more. With NUMBA_BOUNDSCHECK=1, a kernel that reaches outside an array raises too.
"""

import io
import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace as Message

import cv2
import numpy as np
import pytest
from conftest import THINGS
from helpers import ENCODINGS, compressed_depth, encode
from PIL import Image
from test_image_messages import PICTURE, camera_info

from demo import cables
from demo.scene import photograph, portrait
from spor_ros import Detector, InputError, Library, Tracker
from spor_ros.core.aim import Aim
from spor_ros.core.camera import Depth
from spor_ros.core.images import widen_lone_pixel
from spor_ros.library import TaughtObject
from spor_ros.library.cutter import cutter
from spor_ros.media.image_messages import decode_camera, decode_colour, decode_depth
from spor_ros.media.pictures import FORMATS
from spor_ros.recognisers import KINDS

COUNTS = 0, 1, 2, 3, 5, 16, 95, 97, 255, 16_384, 16_385, 2**31 - 1, 2**31, 2**32 - 1
NUMBERS = 0, -1, 1e-300, 1e-9, 0.5, 600, 1e9, 1e300, np.inf, -np.inf, np.nan
YAML_PIECES = [
    *b"[ ] { } : , - ? | > ' \" # % &a *a <<: !!binary !x --- ... ~ \\ \\ud800 \\U99999999 \\0".split(),
    *b"format: name: kind: width: min_score: 1 nan -1 1e999 [a] {a:} &a[*a]".split(),
    *(b"\n", b" ", b"\t", b"\x00", b"\xff\xfe"),
]


@pytest.fixture
def trial():
    """`with trial():` lets an InputError pass. A test whose trials all end alike has missed its aim."""
    endings = Counter()

    @contextmanager
    def attempt():
        try:
            yield
            endings["answered"] += 1
        except InputError as error:
            assert str(error)
            endings["refused"] += 1

    yield attempt
    assert len(endings) == 2, endings


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def damage(rng, data, pieces=(b"", b"\x00", b"\xff", b"\x01", b"\x7f\xff\xff\xff", bytes(4))):
    """Overwritten, lengthened or cut, most often near the start, where the headers are."""
    data = bytearray(data)
    for _ in range(rng.integers(4)):
        at = int(len(data) * rng.random() ** pick(rng, [1, 4]))
        piece = pick(rng, pieces) if rng.random() < 0.7 else rng.bytes(1)
        data[at : at + pick(rng, [len(piece)] * 5 + [0, 0, 7, len(data)])] = piece
    return bytes(data)


def assert_is_bgr(picture):
    assert (picture.dtype, picture.ndim, picture.shape[-1]) == (np.uint8, 3, 3)
    assert picture.size


def test_raw_image_messages(rng, trial):
    for _ in range(1500):
        fields = encode(PICTURE[:8, :12], pick(rng, ENCODINGS), int(rng.integers(4)))
        for key in rng.choice(["width", "height", "step", "is_bigendian"], rng.integers(3)):
            fields[key] = pick(rng, COUNTS)
        if rng.random() < 0.3:
            fields["encoding"] = pick(rng, [*ENCODINGS, "32FC1", "64FC1", "8SC3", "", "\x00"])
        message = Message(**fields | {"data": damage(rng, fields["data"])})
        with trial():
            assert_is_bgr(picture := decode_colour(message))
            assert picture.shape[:2] == (message.height, message.width)
        with trial():
            assert decode_depth(message).values.shape == (message.height, message.width)


@pytest.mark.parametrize("container", FORMATS)
def test_compressed_image_messages(rng, trial, container):
    modes = {"PNG": ["P", "LA", "I;16", "1"], "TIFF": ["F", "I;16", "CMYK", "LAB"], "JPEG": ["CMYK"]}
    for mode in "RGB", "L", *modes.get(container, []):
        Image.frombytes(mode, (12, 8), rng.bytes(12 * 8 * 4)).save(stream := io.BytesIO(), container)
        for _ in range(100):
            with trial():
                assert_is_bgr(decode_colour(Message(format="", data=damage(rng, stream.getvalue()))))


@pytest.mark.parametrize("encoding", ["16UC1", "32FC1"])
def test_compressed_depth_messages(rng, trial, encoding):
    fields = compressed_depth(rng.uniform(0.3, 4, (6, 9)), encoding)
    for _ in range(500):
        with trial():
            values, unit = decode_depth(Message(**fields | {"data": damage(rng, fields["data"])}))
            assert (values.ndim, unit) == (2, 1 if values.dtype == np.float32 else 0.001)


def test_camera_info(rng, trial):
    for _ in range(500):
        info = camera_info(d=rng.normal(0, 0.1, pick(rng, [0, 4, 5, 5, 8, 15])).tolist())
        info.distortion_model = pick(rng, ["plumb_bob", "equidistant", ""])
        for numbers in info.k, info.p, info.d:
            if numbers and rng.random() < 0.5:
                numbers[rng.integers(len(numbers))] = pick(rng, NUMBERS)
        part = pick(rng, [info, info.roi])
        setattr(part, pick(rng, [k for k, v in vars(part).items() if isinstance(v, int)]), pick(rng, COUNTS))
        with trial():
            camera = decode_camera(info, 640, 480, rectified=rng.random() < 0.5)
            assert np.isfinite(camera.rays([(0, 0), (640, 480)])).all()


def test_object_descriptions(rng, trial, tmp_path):
    sound = 'format: 1\nname: "Tasse à café"\nkind: rigid\nwidth: 0.12\nmin_score: 0.7\n'.encode()
    for _ in range(1000):
        (tmp_path / "object.yaml").write_bytes(damage(rng, sound, YAML_PIECES))
        with trial():
            taught = TaughtObject.read(tmp_path)
            (tmp_path / "object.yaml").write_bytes(taught.description())
            assert TaughtObject.read(tmp_path) == taught


@pytest.mark.parametrize("text", ["- " * 2000, "%YAML 1." + "9" * 5000, 'name: "\\U99999999"'], ids=len)
def test_what_trips_the_yaml_parser_is_an_input_error(tmp_path, text):
    (tmp_path / "object.yaml").write_text(text)
    with pytest.raises(InputError, match=r"object\.yaml"):
        TaughtObject.read(tmp_path)


def odd_picture(rng):
    """Of any proportions, and with whatever might mislead a search: noise, stripes, or parts of objects."""
    height, width = (pick(rng, [1, 2, 3, 5, 9, 14, 27, 28, 57, 200, 480, 641, 2000]) for _ in range(2))
    colours = rng.integers(256, size=(3, 3), dtype=np.uint8)
    rows, columns = np.ogrid[:height, :width]
    match rng.integers(7):
        case 0:
            return rng.integers(pick(rng, [1, 2, 256]), size=(height, width, 3), dtype=np.uint8)
        case 1:
            return colours[(rows * rng.integers(3) + columns) // rng.integers(1, 30) % rng.integers(1, 4)]
        case 2:
            return cv2.resize(portrait(pick(rng, [*THINGS.values()]))[0], (width, height))
        case 3 | 4:
            picture = np.full((height, width, 3), cables.DESK, np.uint8)
            for colour in cables.BLUE, *colours.tolist():  # lines that cross, close and run off the frame
                corners = rng.integers(-9, (width + 9, height + 9), (rng.integers(2, 6), 2), np.int32)
                cv2.polylines(picture, [corners], rng.random() < 0.5, colour, int(rng.integers(1, 20)))
            return picture
        case _:
            things = [
                thing.at(*rng.uniform(0, (640, 480)), size=rng.uniform(30, 500), roll=rng.uniform(0, 7))
                for thing in THINGS.values()
            ]
            return photograph(*things).bgr[-height:, -width:]


def odd_array(rng):
    """An odd picture, laid out in memory in any way, and now and then no picture at all."""
    picture = odd_picture(rng)
    forms = [
        *[lambda: picture] * 6,
        lambda: picture[::-1, ::-2],
        lambda: picture.swapaxes(0, 1),
        lambda: np.asfortranarray(picture),
        lambda: np.broadcast_to(picture[:1], picture.shape),
        lambda: picture[..., 0],
        lambda: picture[..., [0, 1, 2, 0, 1][: rng.integers(6)]],
        lambda: picture.astype(pick(rng, [bool, np.int8, np.uint16, np.float32, object])),
        lambda: pick(rng, [picture[None], picture[:0], picture[0, 0], picture[0, 0, :1].reshape(())]),
    ]
    return pick(rng, forms)()


def assert_sound(detections, picture):
    scores = [each.score for each in detections]
    assert scores == sorted(scores, reverse=True)
    for each in detections:
        json.dumps(each.to_json(), allow_nan=False)
        corners = np.cumsum(np.reshape(each.box, (2, 2)), axis=0)
        assert 0 <= each.score <= 1
        assert (np.diff([(0, 0), *corners, picture.shape[1::-1]], axis=0) > -1e-3).all()


@pytest.fixture(scope="module")
def detectors(taught, tmp_path_factory):
    """One for each recogniser."""
    with_cable = tmp_path_factory.mktemp("cable")
    Library(with_cable).teach("lead", *cables.portrait(cables.Cable(cables.BLUE)), kind="curvilinear")
    paper = Detector(taught, method="paper", objects=["duck"])
    return {"default": Detector(taught), "curvilinear": Detector(with_cable), "paper": paper}


@pytest.mark.parametrize(("recogniser", "count"), [("default", 60), ("curvilinear", 60), ("paper", 15)])
def test_any_array_gives_detections_or_an_input_error(rng, trial, detectors, recogniser, count):
    tracker = Tracker(detector := detectors[recogniser])
    pixels = [np.zeros((1, 1, channels), np.uint8) for channels in range(5)]
    for number, picture in enumerate([*pixels, *(odd_array(rng) for _ in range(count))]):
        detector.min_score, detector.min_size = pick(rng, [0, 0, 0.5]), pick(rng, [16, 32, 240])
        with trial():
            assert_sound(detector.detect(picture), picture)
            for step in range(3):  # tracks that run off the frame
                moved = np.roll(picture, 5 * step, axis=1)
                assert_sound(tracker.update(moved, number + step / 30), picture)


@pytest.mark.parametrize("kind", KINDS)
def test_any_mask_teaches_or_gives_an_input_error(rng, trial, tmp_path, kind):
    picture = cv2.resize(widen_lone_pixel(odd_picture(rng)), (120, 90))
    corners = rng.integers(-20, 140, (rng.integers(3, 8), 2), np.int32)
    masks = {
        "polygon": cv2.fillPoly(np.zeros((90, 120), np.uint8), [corners], (255,)),
        "line": cv2.polylines(
            np.zeros((90, 120), np.uint8), [corners], False, (255,), int(rng.integers(1, 6))
        ),
        "bar": cv2.line(np.zeros((90, 120), np.uint8), (10, 20), (110, 70), (255,), 6),
        "all": np.ones((90, 120), bool),
        "none": np.full((90, 120), pick(rng, [0, np.nan])),
    }
    picture[masks["bar"] > 0] ^= 128  # so that either kind has something to learn
    for name, mask in masks.items():
        with trial():
            Library(tmp_path).teach(name, picture, mask, kind=kind)
    detector = Detector(tmp_path, min_score=0)
    assert not detector.library.problems
    for frame in picture, odd_picture(rng):
        assert_sound(detector.detect(frame), frame)


@pytest.mark.parametrize("kind", KINDS)
def test_any_box_or_click_cuts_out_or_gives_an_input_error(rng, trial, kind):
    for _ in range(25):
        picture = odd_picture(rng)
        x, y, width, height = rng.uniform(-0.1, 1.1, 4) * np.tile(picture.shape[1::-1], 2)
        x = pick(rng, [x] * 40 + [*NUMBERS])
        for box, point in ([x - width / 2, y - height / 2, width, height], None), (None, [x, y]):
            with trial():
                assert cutter(kind, Aim(box, point))(picture).shape == picture.shape[:2]


def test_any_depth_and_further_points_cut_out_or_give_an_input_error(rng, trial):
    for _ in range(25):
        picture = odd_picture(rng)
        size = picture.shape[1::-1]
        terraces = cv2.resize(rng.choice([0, 0.5, 0.6, 1, 1, 1, *NUMBERS], (7, 7)), size, interpolation=0)
        depth = Depth(terraces, pick(rng, [1, 1, 1, 1e-3, 50]))
        points = rng.uniform(0, 1, (4, 2)) * size
        for aim in Aim(None, points[:2], points[2:]), Aim([*points[0] / 2, *points[1]], None, points[2:]):
            with trial():
                assert cutter("rigid", aim, None, depth)(picture).shape == picture.shape[:2]


def test_bounds_checks_are_not_defeated_by_the_kernel_cache(tmp_path):
    (tmp_path / "reach.py").write_text(
        "import numpy\nfrom spor_ros.core.jit import kernel\n"
        "@kernel\ndef third(values):\n    return values[2]\n"
        "third(numpy.zeros(9)[:2])\n"
    )
    for checks, ending in ("0", []), ("1", ["IndexError: index is out of bounds"]):
        environment = os.environ | {"NUMBA_BOUNDSCHECK": checks, "XDG_CACHE_HOME": str(tmp_path)}
        command = [sys.executable, tmp_path / "reach.py"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert result.stderr.splitlines()[-1:] == ending
        assert list(tmp_path.glob("spor_ros/**/reach.third*"))
