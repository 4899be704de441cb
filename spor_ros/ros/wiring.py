"""Which topics a node listens to: those that it was given, and for the rest those that it finds."""

import logging
from typing import NamedTuple

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ..media.topics import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, Topic, depth_of, info_of, is_ours
from .feed import Source, terms_for
from .survey import GraphSurvey

FOLLOW_PERIOD = 0.25  # seconds between looks at the ROS graph
INPUTS = "image", "camera_info", "depth"

log = logging.getLogger(__name__)


class Topics(NamedTuple):
    """Where each input may come from, with the best source first."""

    image: list[Source]
    info: list[Source]
    depth: list[Source]


class Wiring:
    """An input is given if `owner` remaps it, or if someone publishes on its own name, such as /spor/image.

    `listener` is the node that looks at the graph.
    """

    def __init__(self, owner: Node, listener: Node, transport: str) -> None:
        self._node, self._transport, self._survey = listener, transport, GraphSurvey(listener, transport)
        self._names = {each: owner.resolve_topic_name(each) for each in INPUTS}
        self.given = {
            each for each in INPUTS if self._names[each] != owner.resolve_topic_name(each, only_expand=True)
        }
        self._told: dict[str, str] = {}

    def look(self) -> Topics:
        """Call every FOLLOW_PERIOD. What is found is logged."""
        for each, name in self._names.items():
            if each not in self.given and self._on_offer(self._sources(each, name)):
                self.given.add(each)
        self._survey.look(choose="image" not in self.given)
        names = self._names | {each: name for each, name in self._find().items() if each not in self.given}
        topics = Topics(*(self._sources(each, names[each]) for each in INPUTS))
        self._tell(topics)
        return topics

    def rest(self) -> None:
        """Subscribe to nothing until the next look. The choice of camera stays."""
        self._survey.rest()

    def doubt(self) -> str | None:
        """The choice that is left to the user, if there is one."""
        if len(cameras := self._survey.cameras) < 2:
            return None
        using = f"{self._survey.chosen} came first, and is used. " if self._survey.chosen else ""
        return f"There are several cameras: {', '.join(cameras)}. {using}Choose one with image:=TOPIC."

    def pictures(self) -> list[str]:
        """Every image topic that a driver publishes."""
        return [
            each.name for each in self._survey.published if each.kind != CAMERA_INFO and not is_ours(each)
        ]

    def _find(self) -> dict[str, str]:
        """The camera, and the CameraInfo and the aligned depth that belong to it."""
        name = self._names["image"] if "image" in self.given else self._survey.chosen or self._names["image"]
        sources = self._sources("image", name)
        source = self._on_offer(sources) or sources[0]
        image = Topic(source.topic, IMAGE if source.kind is Image else COMPRESSED_IMAGE)
        info, depth = info_of(image, self._survey.topics), depth_of(image, self._survey.topics)
        beside = name.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
        found = {"image": name, "camera_info": info.name if info else beside}
        return found | {"depth": depth.name} if depth else found

    def _sources(self, input_name: str, topic: str) -> list[Source]:
        """The topic's type says whether it is compressed. A suffix is added only after remapping."""
        if input_name == "camera_info":
            return [Source(topic, CameraInfo, latched=True)]
        suffix = "/compressed" if input_name == "image" else "/compressedDepth"
        raw, compressed = Source(topic, Image), Source(topic, CompressedImage)
        suffixed = Source(topic + suffix, CompressedImage)
        if topic.endswith(suffix):
            return [compressed, raw]
        if input_name == "depth":  # it may lack the form that the colour has
            return (
                [suffixed, compressed, raw]
                if self._transport == "compressed"
                else [raw, compressed, suffixed]
            )
        by_transport = {
            "auto": [raw, compressed, suffixed],
            "raw": [raw, compressed],
            "compressed": [suffixed, compressed],
        }
        return by_transport[self._transport]

    def _on_offer(self, sources: list[Source]) -> Source | None:
        return next((source for source in sources if terms_for(self._node, source)), None)

    def _tell(self, topics: Topics) -> None:
        offers = dict(zip(INPUTS, map(self._on_offer, topics)))
        names = {each: source.topic if source else "none" for each, source in offers.items()}
        if offers["image"] and names != self._told:
            self._told = names
            log.info("Camera: %s. CameraInfo: %s. Aligned depth: %s.", *names.values())
