"""Frames from the camera, on demand. Between lessons it is not subscribed."""

import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from ..core.images import as_bgr
from ..core.observation import Observation
from ..errors import InputError, blaming
from ..media.bit_depth import BitDepth
from ..media.image_messages import decode_colour
from ..media.pairing import MAX_SKEW
from .camera import DEPTH_HISTORY, SILENCE, Camera, Picture
from .clocks import steady_timer
from .feed import QUEUE
from .parameters import Parameters
from .wiring import FOLLOW_PERIOD, Wiring

DEPTH_WAIT = 3.0  # seconds for depth and CameraInfo to begin, which they may do well after colour


class Snapshot(NamedTuple):
    seen: Observation  # its seconds count from the first
    lack: str = ""  # why it has no depth


class Photographer:
    """It has a hidden node of its own, so that a callback of `owner` can wait for a frame."""

    def __init__(self, owner: Node, settings: Parameters) -> None:
        self._settings = settings
        self._node = Node(
            f"_{owner.get_name()}_camera",
            namespace=owner.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._wiring = Wiring(owner, self._node, settings["image_transport"])
        steady_timer(owner, FOLLOW_PERIOD, self._watch_graph)

    def listen(self, kind: type, topic: str, callback: Callable, qos: QoSProfile) -> None:
        """Subscribe to a topic that is to be heard while a callback of the owner films."""
        self._node.create_subscription(kind, topic, callback, qos)

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()

    def film(self) -> Generator[Snapshot, None, None]:
        """The next frame that has depth, if any will, and then always the newest, until the camera stops."""
        frames: deque[Picture] = deque(maxlen=DEPTH_HISTORY)
        with closing(Camera(self._node, self._wiring, self._settings["use_depth"], frames.append)) as camera:
            if not self._wait(camera, lambda: bool(frames), SILENCE):
                raise InputError(camera.explain_silence(camera.image).rstrip("."))
            first = self._first_with_depth(camera, frames) if camera.expects_depth else frames[0]
            frames.clear()
            with blaming(camera.image.source.topic):
                bgr = decode_colour(first, bit_depth := BitDepth())
            yield self._snapshot(camera, first.header, bgr, 0)
            start = time.monotonic()
            while self._wait(camera, lambda: bool(frames), SILENCE):
                self.take_what_waits()  # what came meanwhile is old
                newest = frames.pop()
                frames.clear()
                with suppress(InputError):
                    bgr = decode_colour(newest, bit_depth)
                    yield self._snapshot(camera, newest.header, bgr, time.monotonic() - start)

    def _watch_graph(self) -> None:
        """Between lessons too, so that it takes the camera that the detector took."""
        self._executor.spin_once(0)
        self._wiring.look()

    def _first_with_depth(self, camera: Camera, frames: deque[Picture]) -> Picture:
        """Or else the very first, which is the one that the request meant."""
        first = frames[0]

        def paired() -> list[Picture]:
            return [frame for frame in (first, *frames) if camera.await_depth(frame.header, 0, MAX_SKEW)]

        self._wait(camera, lambda: camera.has_info and bool(paired()), DEPTH_WAIT)
        return next(iter(paired()), first)

    def _snapshot(self, camera: Camera, header: Header, bgr: np.ndarray, seconds: float) -> Snapshot:
        seen = Observation(as_bgr(bgr), seconds)
        if not (camera.depth and camera.expects_depth):
            return Snapshot(
                seen, "the camera gives no aligned depth" if camera.depth else "use_depth is false"
            )
        try:
            depth = camera.depth_for(header, bgr.shape, self._settings["depth_scale"])
            pinhole = camera.pinhole(*bgr.shape[1::-1])
        except InputError as error:
            return Snapshot(seen, str(error))
        if not (pinhole and depth):
            return Snapshot(seen, f"no depth came on {camera.depth.source.topic}")
        return Snapshot(Observation(seen.bgr, seconds, pinhole, depth))

    def take_what_waits(self) -> None:
        for _ in range(3 * QUEUE):  # colour, CameraInfo and depth
            self._executor.spin_once(0)

    def _wait(self, camera: Camera, done: Callable[[], bool], seconds: float) -> bool:
        deadline, next_look = time.monotonic() + seconds, 0.0
        while not done() and (now := time.monotonic()) < deadline:
            if now > next_look:
                camera.follow()
                next_look = now + FOLLOW_PERIOD
            self._executor.spin_once(FOLLOW_PERIOD)
        return done()
