"""One camera of a rosbag: its frames, each with the calibration, depth and TF of its moment."""

import logging
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..errors import InputError, blaming
from ..space.transforms import TransformTree
from ..space.world import TF_PATIENCE
from .bag_files import BagFiles, OnDamage, Record
from .bit_depth import BitDepth
from .image_messages import decode_camera, decode_colour
from .pairing import MAX_SKEW, aligned_depth, lead, nanoseconds_of, nearest
from .shots import Geometry, Shot, Stamp
from .topics import choose_image, depth_of, info_of, is_rectified

MAX_APART = 40  # messages by which colour may be recorded before its depth, or after it
TF_TOPICS = {"/tf": False, "/tf_static": True}  # and whether each is static
TF_MESSAGES = "tf2_msgs/msg/TFMessage", "tf/msg/tfMessage"
MIN_RATE, MAX_RATE = 1.0, 120.0  # frames a second, for a bag's annotated video

log = logging.getLogger(__name__)


class CameraBag:
    """The image topic `topic`, or else the only camera's. Without `with_depth`, depth is not even read."""

    def __init__(self, path: Path, topic: str | None = None, with_depth: bool = True) -> None:
        self._path, faults = path, list[str]()
        with blaming(path):
            if path.is_file() and not path.suffix.islower():
                raise InputError(f"its name must end in {path.suffix.lower()}, in lower case")
            self._files = BagFiles(path)
        survey = self._files.survey(faults.append)
        if faults and not survey.topics:
            raise InputError(faults[0])
        topics = survey.topics.values()
        with blaming(path):
            image = choose_image(topics, topic)
        info, depth = info_of(image, topics), depth_of(image, topics) if with_depth else None

        self.topic, self.topics = image.name, sorted(survey.topics)
        self.info_topic, self.depth_topic = info.name if info else None, depth.name if depth else None
        self._tf_topics = {  # a robot's namespace may come before them
            each.name: static
            for each in topics
            for ending, static in TF_TOPICS.items()
            if each.kind in TF_MESSAGES and f"/{each.name}".endswith(ending)
        }
        self.length = survey.counts[self.topic]
        self.rate = float(np.clip(1e9 * (self.length - 1) / max(survey.nanoseconds, 1), MIN_RATE, MAX_RATE))
        self._bit_depth = BitDepth()
        self._warned: set[str | None] = set()

    def shots(self, on_damage: OnDamage = log.warning) -> Iterator[Shot]:
        transforms = TransformTree()
        for number, (record, info, depth) in enumerate(self._moments(transforms, on_damage)):
            image, stamp = record.message, Stamp(0, record.recorded)
            if image:
                stamp = Stamp(nanoseconds_of(image.header), record.recorded, image.header.frame_id)
            place = f"{self._path}, frame {number}"
            decode = partial(self._decode, place, image)
            geometry = partial(self._geometry, place, image, info, depth)
            seconds = (stamp.taken or stamp.recorded) / 10**9
            yield Shot(self._path, number, seconds, decode, stamp, geometry, transforms=transforms)

    def _moments(self, transforms: TransformTree, on_damage: OnDamage) -> Iterator[tuple[Record, Any, Any]]:
        """Each frame, with the CameraInfo and the depth whose stamps are nearest to its own.

        By then, `transforms` has all that was recorded up to a little after it.
        """
        queue = _Queue(bool(self.info_topic), bool(self.depth_topic), bool(self._tf_topics))
        wanted = {name for name in (self.topic, self.info_topic, self.depth_topic, *self._tf_topics) if name}
        for record in self._files.records(wanted, on_damage):
            if record.topic == self.topic:
                queue.frames.append(record)
            elif record.message and record.topic in self._tf_topics:
                transforms.add_message(record.message, static=self._tf_topics[record.topic])
            elif record.message:
                (queue.infos if record.topic == self.info_topic else queue.depths).append(record.message)
            else:
                self._warn_once(record.topic, f"{self._path}: {record.topic}: a message is damaged")
            while queue.is_ready():
                yield queue.pop()
        while queue.frames:
            yield queue.pop()

    def _decode(self, place: str, image: Any) -> np.ndarray:
        with blaming(place):
            if not image:
                raise InputError("the message is damaged")
            return decode_colour(image, self._bit_depth)

    def _geometry(self, place: str, image: Any, info: Any, depth: Any, bgr: np.ndarray) -> Geometry:
        """As in the node, depth counts only with a calibration, and neither can cost the frame."""
        camera = None
        try:
            if info:
                fields = {name.lower(): value for name, value in vars(info).items()}  # ROS 1 has K, D and P
                height, width = bgr.shape[:2]
                camera = decode_camera(SimpleNamespace(**fields), width, height, is_rectified(self.topic))
            if depth and not camera:
                raise InputError("the bag has no CameraInfo for it")
            return camera, depth and aligned_depth(image.header, bgr.shape, depth)
        except InputError as error:
            topic = self.info_topic if info and not camera else self.depth_topic
            self._warn_once(topic, f"{place}: {topic}: {error}")
            return camera, None

    def _warn_once(self, topic: str | None, fault: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            log.warning("Warning: %s. Frames go without this topic wherever it does not fit.", fault)


class _Queue:
    """Frames that wait for the other messages of their moment, in bounded memory."""

    def __init__(self, has_info: bool, has_depth: bool, has_tf: bool) -> None:
        self._has_info, self._has_depth, self._has_tf = has_info, has_depth, has_tf
        self.frames: deque[Record] = deque()
        self.infos: deque[Any] = deque(maxlen=2 * MAX_APART)
        self.depths: deque[Any] = deque(maxlen=2 * MAX_APART)

    def is_ready(self) -> bool:
        """Whether the oldest frame has nothing to wait for."""
        if len(self.frames) < 2:  # its CameraInfo may be recorded just after it
            return False
        if len(self.frames) > MAX_APART or not (image := self.frames[0].message):
            return True
        if self._has_tf and self.frames[-1].recorded - self.frames[0].recorded < TF_PATIENCE * 10**9:
            return False
        if self._has_info and not self.infos:
            return False
        return not self._has_depth or (bool(self.depths) and lead(image.header, self.depths[-1]) <= 0)

    def pop(self) -> tuple[Record, Any, Any]:
        frame = self.frames.popleft()
        if not frame.message:
            return frame, None, None
        header = frame.message.header
        info, depth = (
            nearest(header, reversed(kept)) if kept else None for kept in (self.infos, self.depths)
        )
        while len(self.depths) > 1 and lead(header, self.depths[0]) > MAX_SKEW:
            self.depths.popleft()
        return frame, info, depth
