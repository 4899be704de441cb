"""The memory's topics, which are latched."""

import threading

from rclpy.node import Node
from std_msgs.msg import Header
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

from ..media.detection_messages import known_objects
from ..space.memory import Known
from .clocks import seconds_of
from .markers import known_markers
from .messages import TYPES
from .qos import LATCHED
from .result import Result


class KnownObjects:
    """A thing that comes or goes is told at once. The rest waits for `publish`, off the frame's thread."""

    def __init__(self, node: Node) -> None:
        self._namespace, self._lock = node.get_namespace(), threading.RLock()
        self._objects = node.create_publisher(Detection3DArray, "known_objects", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "known_markers", LATCHED)
        self._header, self._things = Header(), list[Known]()
        self._told, self._drawn = False, False
        self.publish()

    def note(self, result: Result) -> None:
        self._set(Header(stamp=result.header.stamp, frame_id=result.survey.frame), result.survey.known)

    def clear(self) -> None:
        self._set(self._header, [])

    def publish(self) -> None:
        with self._lock:
            header, things = self._header, self._things
            if not self._told:
                self._objects.publish(known_objects(TYPES, header, things))
                self._told, self._drawn = True, False
            if not self._drawn and header.frame_id and self._markers.get_subscription_count():
                now = seconds_of(header.stamp)
                self._markers.publish(known_markers(header.frame_id, things, now, self._namespace))
                self._drawn = True

    def _set(self, header: Header, things: list[Known]) -> None:
        with self._lock:
            before, now = ({each.location.instance for each in group} for group in (self._things, things))
            self._told &= not (before or now) and header.frame_id == self._header.frame_id
            self._header, self._things = header, things
            if before != now:
                self.publish()
