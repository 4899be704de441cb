"""The cameras in the ROS graph, and which of them a node takes when it is given none."""

import time
from functools import partial

from rclpy.node import Node
from sensor_msgs.msg import Image

from ..media.topics import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, Topic, cameras
from .feed import Feed, Source

SETTLE = 1.5  # seconds for which the cameras must stay the same, as DDS introduces them one by one
ALL_KINDS = {IMAGE, COMPRESSED_IMAGE, CAMERA_INFO}
UNWANTED_KINDS = {"auto": [], "raw": [COMPRESSED_IMAGE], "compressed": [IMAGE]}  # by transport


class GraphSurvey:
    def __init__(self, node: Node, transport: str) -> None:
        self.published: list[Topic] = []  #: the image and CameraInfo topics that have a publisher
        self.topics: list[Topic] = []  #: those that `transport` allows
        self.cameras: list[str] = []
        self.chosen: str | None = None
        self._node, self._unwanted = node, UNWANTED_KINDS[transport]
        self._changed, self._had_rivals = time.monotonic(), False
        self._encodings: dict[str, str] = {}
        self._samplers: dict[str, Feed] = {}

    def look(self, choose: bool) -> None:
        self.published = sorted(
            Topic(name, kind, self._encodings.get(name, ""))
            for name, kinds in self._node.get_topic_names_and_types()
            if ALL_KINDS & {*kinds}
            for kind in ALL_KINDS & {p.topic_type for p in self._node.get_publishers_info_by_topic(name)}
        )
        self.topics = [topic for topic in self.published if topic.kind not in self._unwanted]
        found = [topic.name for topic in cameras(self.topics)] if choose else []
        # Names are often enough. Where they are not, one frame of each topic tells colour from the rest.
        unclear = choose and len(found) != 1
        self._sample([t.name for t in self.topics if unclear and t.kind == IMAGE and not t.encoding])
        if found != self.cameras:
            self.cameras, self._changed = found, time.monotonic()
        elif time.monotonic() - self._changed > SETTLE:
            self._choose()

    def rest(self) -> None:
        self._sample([])

    def _choose(self) -> None:
        """While the chosen camera's driver restarts, a camera that ran beside it must not take its place."""
        if len(self.cameras) > 1:
            self._had_rivals = self.chosen is not None
        elif self.cameras and not self._had_rivals:
            self.chosen = self.cameras[0]

    def _sample(self, names: list[str]) -> None:
        for name in self._samplers.keys() - names:
            self._samplers.pop(name).close()
        for name in names:
            sources = [Source(name, Image)]
            if name in self._samplers:
                self._samplers[name].follow(sources)
            else:
                self._samplers[name] = Feed(self._node, sources, partial(self._note_encoding, name))

    def _note_encoding(self, name: str, message: Image) -> None:
        self._encodings[name] = message.encoding
