"""A camera's three topics: colour, calibration and depth."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import TypeAlias

from ament_index_python.packages import get_package_share_path
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from ..core.camera import Depth, Pinhole
from ..errors import InputError, blaming
from ..media.image_messages import decode_camera
from ..media.pairing import MAX_SKEW, SAME_MOMENT, aligned_depth, lead, nearest
from ..media.topics import is_rectified
from .feed import Feed
from .wiring import Wiring

Picture: TypeAlias = Image | CompressedImage

SILENCE = 5.0  # seconds without a frame that are worth a warning
DEPTH_HISTORY = 8  # messages, for when depth runs ahead of colour
DEPTH_STOPPED = 0.5  # seconds
TOLERATED_LOSS, FEW_LOST = 0.05, 2  # a share of the frames, and a number of them, that are no trouble


class Camera:
    """Listens until closed. The executor's thread feeds it, and another may ask it for depth."""

    def __init__(
        self, node: Node, wiring: Wiring, use_depth: bool, on_frame: Callable[[Picture], None]
    ) -> None:
        self._wiring, topics = wiring, wiring.look()
        self._info: CameraInfo | None = None
        self._depths: deque[Picture] = deque(maxlen=DEPTH_HISTORY)
        self._depth_came = threading.Condition()
        self.image = Feed(node, topics.image, on_frame)
        self.info = Feed(node, topics.info, self._keep_info)
        self.depth = Feed(node, topics.depth, self._keep_depth) if use_depth else None

    def follow(self) -> None:
        """Call every FOLLOW_PERIOD."""
        topics, info_topic = self._wiring.look(), self.info.source.topic
        for feed, sources in zip((self.image, self.info, self.depth), topics):
            if feed:
                feed.follow(sources)
        if self.info.source.topic != info_topic:  # it is another camera
            with self._depth_came:
                self._info = None
                self._depths.clear()

    def close(self) -> None:
        for feed in filter(None, (self.image, self.info, self.depth)):
            feed.close()

    @property
    def expects_depth(self) -> bool:
        return self.depth is not None and (self.depth.offered or "depth" in self._wiring.given)

    def explain_silence(self, feed: Feed) -> str:
        if loss := explain_loss(feed):
            return loss
        if feed.offered:
            return f"No frames come on {feed.source.topic}, though it has a publisher."
        if doubt := self._wiring.doubt():
            return f"No frames come on {feed.source.topic}. {doubt}"
        pictures = ", ".join(self._wiring.pictures()) or "none"
        return f"No frames come on {feed.source.topic}. Image topics: {pictures}."

    def pinhole(self, width: int, height: int) -> Pinhole | None:
        """None until a CameraInfo has come."""
        if (info := self._info) is None:
            return None
        with blaming(self.info.source.topic):
            return decode_camera(info, width, height, is_rectified(self.image.source.topic))

    @property
    def has_info(self) -> bool:
        return self._info is not None

    @property
    def has_depth(self) -> bool:
        return bool(self._depths)

    def await_depth(self, header: Header, timeout: float, skew: float = SAME_MOMENT) -> bool:
        """Whether depth that is stamped within `skew` of this frame has come in time."""
        with self._depth_came:
            return self._depth_came.wait_for(
                lambda: any(abs(lead(header, depth)) <= skew for depth in self._depths), timeout
            )

    def depth_for(self, header: Header, shape: tuple[int, ...], metres_per_unit: float) -> Depth | None:
        """A frame's depth, or an InputError that says why it has none. None until any depth comes."""
        with self._depth_came:
            message = nearest(header, reversed(self._depths)) if self._depths else None
        if not (message and self.depth):
            return None
        if not self.has_info:
            raise InputError(f"no CameraInfo comes on {self.info.source.topic}")
        with blaming(self.depth.source.topic):
            if abs(lead(header, message)) > MAX_SKEW and time.monotonic() - self.depth.heard > DEPTH_STOPPED:
                raise InputError("depth has stopped")
            return aligned_depth(header, shape, message, metres_per_unit)

    def _keep_info(self, info: CameraInfo) -> None:
        self._info = info

    def _keep_depth(self, depth: Picture) -> None:
        with self._depth_came:
            self._depths.append(depth)
            self._depth_came.notify()


def explain_loss(feed: Feed) -> str | None:
    """How many of a feed's recent frames did not arrive, if that is too many, and what to do."""
    lost, sent = feed.recent_loss()
    if lost <= max(FEW_LOST, TOLERATED_LOSS * sent):
        return None
    profile = get_package_share_path("spor_ros") / "config/fastdds.xml"
    remedy = (
        "Use a compressed topic, or a smaller picture"
        if feed.reliable
        else f"Start its driver with FASTRTPS_DEFAULT_PROFILES_FILE={profile} set, or make it reliable"
    )
    return f"{lost} of the last {sent} frames of {feed.source.topic} were lost in transport. {remedy}."
