"""A camera's three topics: colour, calibration and depth."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from ..core.camera import Depth, Pinhole
from ..errors import InputError, blaming
from ..media.image_messages import decode_camera, decode_depth
from .clocks import seconds_of
from .feed import Feed, Source

Picture: TypeAlias = Image | CompressedImage

FOLLOW_PERIOD = 0.25  # seconds between looks at the ROS graph
SILENCE = 5.0  # seconds without a frame that are worth a warning
SAME_MOMENT, MAX_SKEW = 0.017, 0.05  # seconds between the stamps of colour and depth: ideal, and usable
DEPTH_HISTORY = 8  # messages, for when depth runs ahead of colour
DEPTH_STOPPED = 0.5  # seconds


class Topics(NamedTuple):
    """Resolved names. A suffix is added only after remapping, as image_transport does."""

    image: list[Source]
    info: list[Source]
    depth: list[Source]

    @classmethod
    def of(cls, node: Node, transport: str) -> "Topics":
        image, info, depth = map(node.resolve_topic_name, ("image", "camera_info", "depth"))
        if image.endswith("/compressed"):
            image, transport = image.removesuffix("/compressed"), "compressed"
        if info == node.resolve_topic_name("camera_info", only_expand=True):
            info = image.rpartition("/")[0] + "/camera_info"
        raw, compressed = Source(image, Image), Source(f"{image}/compressed", CompressedImage)
        images = {"raw": [raw], "compressed": [compressed], "auto": [raw, compressed]}[transport]
        depth = depth.removesuffix("/compressedDepth")
        depths = [Source(depth, Image), Source(f"{depth}/compressedDepth", CompressedImage)]
        return cls(images, [Source(info, CameraInfo, latched=True)], depths[:: 1 if raw in images else -1])


class Camera:
    """Listens until closed. The executor's thread feeds it, and another may ask it for depth."""

    def __init__(self, node: Node, topics: Topics, on_frame: Callable[[Picture], None]) -> None:
        self._node, self._topics = node, topics
        self._info: CameraInfo | None = None
        self._depths: deque[Picture] = deque(maxlen=DEPTH_HISTORY)
        self._depth_came = threading.Condition()
        self.image = Feed(node, topics.image, on_frame)
        self.info = Feed(node, topics.info, self._keep_info)
        self.depth = Feed(node, topics.depth, self._keep_depth)

    def follow(self) -> None:
        for feed in self.image, self.info, self.depth:
            feed.follow()

    def close(self) -> None:
        for feed in self.image, self.info, self.depth:
            feed.close()

    def explain_silence(self, feed: Feed) -> str:
        if feed.offered:
            return f"No frames come on {feed.source.topic}, though it has a publisher."
        others = [
            topic
            for topic, kinds in self._node.get_topic_names_and_types()
            if {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"} & {*kinds}
            and any(
                p.node_name != self._node.get_name() for p in self._node.get_publishers_info_by_topic(topic)
            )
        ]
        return f"No frames come on {feed.source.topic}. Image topics: {', '.join(sorted(others)) or 'none'}."

    def pinhole(self, width: int, height: int) -> Pinhole | None:
        """None until a CameraInfo has come."""
        if self._info is None:
            return None
        rectified = "rect" in self._topics.image[0].topic.removesuffix("/compressed").split("/")[-1].split(
            "_"
        )
        with blaming(self.info.source.topic):
            return decode_camera(self._info, width, height, rectified)

    @property
    def has_depth(self) -> bool:
        return bool(self._depths)

    def await_depth(self, header: Header, timeout: float) -> bool:
        """Whether depth from the same moment as this frame has come in time."""
        with self._depth_came:
            return self._depth_came.wait_for(
                lambda: any(abs(_lead(header, depth)) <= SAME_MOMENT for depth in self._depths), timeout
            )

    def depth_for(self, header: Header, shape: tuple[int, ...], metres_per_unit: float) -> Depth:
        """The depth that belongs to a frame, once `has_depth`, or an InputError that says why none does."""
        with self._depth_came:
            message = min(reversed(self._depths), key=lambda depth: abs(_lead(header, depth)))
        with blaming(self.depth.source.topic):
            if abs(lead := _lead(header, message)) > MAX_SKEW:
                if time.monotonic() - self.depth.heard > DEPTH_STOPPED:
                    raise InputError("depth has stopped")
                raise InputError(f"depth is {1000 * abs(lead):.0f} ms {'late' if lead > 0 else 'early'}")
            frames = message.header.frame_id.lstrip("/"), header.frame_id.lstrip("/")
            if all(frames) and frames[0] != frames[1]:
                raise InputError(
                    "depth is in frame {!r} and colour in {!r}; use aligned depth".format(*frames)
                )
            depth = decode_depth(message, metres_per_unit)
            if depth.values.shape != shape[:2]:
                sizes = *depth.values.shape[::-1], *shape[1::-1]
                raise InputError("depth has size {}x{} and colour {}x{}; use aligned depth".format(*sizes))
        return depth

    def _keep_info(self, info: CameraInfo) -> None:
        self._info = info

    def _keep_depth(self, depth: Picture) -> None:
        with self._depth_came:
            self._depths.append(depth)
            self._depth_came.notify()


def _lead(header: Header, depth: Picture) -> float:
    return seconds_of(header.stamp) - seconds_of(depth.header.stamp)
