"""Which topics make a camera, in a bag or on a robot: its pictures, its calibration and its aligned depth."""

import re
from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple

from ..errors import InputError

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"

OUR_PICTURES = "debug_image", "mask", "preview"
#: Names that drivers and image_proc give to forms of one picture, with the best first.
FORMS = (
    "image_raw",
    "image",
    "image_compressed",
    "image_rect_color",
    "image_color",
    "image_rect",
    "image_undistorted",
    "image_mono",
)
#: Patterns for a device's depth in the colour camera's view, with the surest first.
ALIGNED_DEPTH = (
    r"(aligned_)?depth_to_(color|rgb)/\w+",  # RealSense, Orbbec, Azure Kinect
    r"depth/depth_registered|depth_registered/\w+",  # ZED, OpenNI
    r"depth(_image)?|depth/image(_raw|_rect)?",  # Gazebo, Orbbec; not RealSense's unaligned image_rect_raw
    r"stereo/(image_raw|depth)",  # OAK
)
#: What a ZED or an OAK publishes beside its main picture.
SIDE_STREAMS = r"((left|right|stereo)(_raw)?(_gray)?|rgb_(raw|gray|raw_gray)|rgb/(preview|\w+/raw)|nn)/.+"


class Topic(NamedTuple):
    name: str
    kind: str  # the message type
    encoding: str = ""  # a sample's `encoding` or `format`, if one has been seen


class Content(IntEnum):
    """What an image topic shows, from the likeliest camera to the least likely."""

    COLOUR = 0
    GREY = 1
    DEPTH_OR_GREY = 2  # 16UC1 with no sign of depth in its name
    DEPTH = 3


def choose_image(topics: Collection[Topic], wanted: str | None = None, option: str = "--topic") -> Topic:
    """The topic that is `wanted`, or else the only camera's. The error lists what `option` could be."""
    images = [topic for topic in topics if topic.kind in (IMAGE, COMPRESSED_IMAGE)]
    if wanted:
        names = _absolute(wanted), _absolute(wanted) + "/compressed"
        fitting = [topic for name in names for topic in images if _absolute(topic.name) == name][:1]
    else:
        fitting = cameras(images)
    if len(fitting) == 1:
        return fitting[0]
    if not images:
        raise InputError("it has no images")
    raise InputError(f"choose a {option} from {', '.join(sorted(each.name for each in fitting or images))}")


def cameras(topics: Collection[Topic]) -> list[Topic]:
    """One topic for each colour camera, raw if it can be. Grey cameras count only where there is none."""
    contents = {
        topic: content
        for topic, content in _contents(topics).items()
        if content != Content.DEPTH and not is_ours(topic)
    }
    best = min(contents.values(), default=None)
    pictures = sorted((topic for topic in contents if contents[topic] == best), key=_preference)
    devices = {_device(topic) for topic in pictures if "/rgb/" in topic.name} - {""}
    by_camera: dict[str, Topic] = {}
    for topic in pictures:
        if not any(re.fullmatch(f"{re.escape(device)}/{SIDE_STREAMS}", _stem(topic)) for device in devices):
            by_camera.setdefault(_namespace(topic) if _leaf(topic) in FORMS else _stem(topic), topic)
    return sorted(by_camera.values())


def info_of(image: Topic, topics: Collection[Topic]) -> Topic | None:
    """The CameraInfo that belongs to an image topic."""
    infos = {_absolute(topic.name): topic for topic in topics if topic.kind == CAMERA_INFO}
    return infos.get(f"{_stem(image)}/camera_info") or infos.get(f"{_namespace(image)}/camera_info")


def depth_of(image: Topic, topics: Collection[Topic]) -> Topic | None:
    """The depth that its name says is aligned with an image topic, and compressed if that is."""
    depths = [
        topic
        for topic, content in _contents(topics).items()
        if content >= Content.DEPTH_OR_GREY and _stem(topic) != _stem(image) and "jpeg" not in topic.encoding
    ]
    # A robot also offers depth as /compressed, which is JPEG unless the driver is told otherwise.
    depths.sort(key=lambda topic: (topic.name.endswith("/compressed"), topic.kind != image.kind))
    patterns = (f"{re.escape(_device(image))}/({pattern})" for pattern in ALIGNED_DEPTH)
    return next((each for pattern in patterns for each in depths if re.fullmatch(pattern, _stem(each))), None)


def is_ours(topic: Topic) -> bool:
    """Whether it is a picture that one of our nodes draws."""
    return _leaf(topic) in OUR_PICTURES


def is_rectified(name: str) -> bool:
    """Whether an image topic's name says that its lens distortion has been taken out."""
    return bool(re.search(r"[/_](rect|undistorted)(_\w+|/image)?$", name.removesuffix("/compressed")))


def _contents(topics: Collection[Topic]) -> dict[Topic, Content]:
    """Of the image topics. One whose encoding is unknown shows what its raw form does."""
    raw = {_stem(topic): topic.encoding for topic in topics if topic.kind == IMAGE}
    return {
        topic: _content(topic, topic.encoding or raw.get(_stem(topic), ""))
        for topic in topics
        if topic.kind in (IMAGE, COMPRESSED_IMAGE)
    }


def _content(topic: Topic, encoding: str) -> Content:
    """The encoding decides. The name does only where the encoding is unknown, or serves both."""
    named = _content_by_name(topic)
    if topic.name.endswith("/compressedDepth") or re.search("compressedDepth|FC1", encoding):
        return Content.DEPTH
    if encoding.startswith("16UC1"):
        return Content.DEPTH if named == Content.DEPTH else Content.DEPTH_OR_GREY
    if encoding.startswith("mono16"):
        return Content.DEPTH if named == Content.DEPTH else Content.GREY
    if encoding.startswith(("mono8", "8UC1")):
        return Content.GREY
    if re.match("rgb|bgr|bayer|yu|uy|nv|.*UC[34]", encoding):
        return Content.GREY if _leaf(topic) == "depth" else Content.COLOUR  # depth that is painted for people
    return named


def _content_by_name(topic: Topic) -> Content:
    """/camera/depth/image_raw is depth, but /depth_camera/image_raw is that camera's colour."""
    name = _stem(topic).lower()
    if re.search(r"(depth|disparity|confidence)[^/]*$|/(aligned_)?depth(_to_\w+|_registered)?/\w+$", name):
        return Content.DEPTH
    if re.search(r"/depth_\d/|/oak[^/]*/stereo/", name):  # RealSense's own recorder, and OAK
        return Content.DEPTH
    return Content.GREY if re.search(r"[/_](infra\d?|ir|mono|gray)(/|$)", name) else Content.COLOUR


def _preference(topic: Topic) -> tuple[int, bool]:
    return FORMS.index(_leaf(topic)) if _leaf(topic) in FORMS else len(FORMS), topic.kind != IMAGE


def _absolute(name: str) -> str:
    return "/" + name.lstrip("/")


def _stem(topic: Topic) -> str:
    """The name without image_transport's suffix."""
    return re.sub("/(compressed|compressedDepth)$", "", _absolute(topic.name))


def _namespace(topic: Topic) -> str:
    return _stem(topic).rpartition("/")[0]


def _leaf(topic: Topic) -> str:
    return _stem(topic).rpartition("/")[2]


def _device(image: Topic) -> str:
    """The namespace that a camera's colour and depth share: /oak for /oak/rgb/image_raw."""
    return re.sub(r"/(color|rgb|left)(/color/(rect|raw))?$", "", _namespace(image))
