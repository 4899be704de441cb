"""Frames from the camera, on demand. Between lessons nothing is subscribed."""

import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import Header

from ..core.camera import Depth, Pinhole
from ..errors import InputError, blaming
from ..media.bit_depth import BitDepth
from ..media.image_messages import decode_colour
from .camera import FOLLOW_PERIOD, SILENCE, Camera, Picture, Topics
from .feed import QUEUE

DEPTH_WAIT = 0.5  # seconds, and only if depth is on offer


class Snapshot(NamedTuple):
    seconds: float  # since the first
    bgr: np.ndarray
    camera: Pinhole | None = None
    depth: Depth | None = None


class Photographer:
    """It has a hidden node of its own, so that a callback of `owner` can wait for a frame."""

    def __init__(self, owner: Node, transport: str) -> None:
        self._topics = Topics.of(owner, transport)
        self._node = Node(
            f"_{owner.get_name()}_camera",
            namespace=owner.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()

    def film(self, depth_scale: float) -> Generator[Snapshot, None, None]:
        """The next frame, with its depth, and then always the newest, until closed or the camera stops."""
        frames: deque[Picture] = deque(maxlen=1)
        with closing(Camera(self._node, self._topics, frames.append)) as camera:
            if not self._wait(camera, lambda: bool(frames), SILENCE):
                raise InputError(camera.explain_silence(camera.image).rstrip("."))
            first = frames.pop()
            with blaming(camera.image.source.topic):
                bgr = decode_colour(first, bit_depth := BitDepth())
            yield Snapshot(0, bgr, *self._geometry(camera, first.header, bgr, depth_scale))
            start = time.monotonic()
            while self._wait(camera, lambda: bool(frames), SILENCE):
                for _ in range(2 * QUEUE):  # what came meanwhile is old
                    self._executor.spin_once(0)
                with suppress(InputError):
                    yield Snapshot(time.monotonic() - start, decode_colour(frames.pop(), bit_depth))

    def _geometry(
        self, camera: Camera, header: Header, bgr: np.ndarray, depth_scale: float
    ) -> tuple[Pinhole | None, Depth | None]:
        with suppress(InputError):  # without these, only the object's width goes unmeasured
            size = bgr.shape[1::-1]
            if camera.depth.offered:
                self._wait(
                    camera, lambda: camera.await_depth(header, 0) and bool(camera.pinhole(*size)), DEPTH_WAIT
                )
            if camera.has_depth:
                return camera.pinhole(*size), camera.depth_for(header, bgr.shape, depth_scale)
        return None, None

    def _wait(self, camera: Camera, done: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not done() and time.monotonic() < deadline:
            self._executor.spin_once(FOLLOW_PERIOD)
            camera.follow()
        return done()
