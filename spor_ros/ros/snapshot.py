"""One frame from the camera, on demand. Between snapshots nothing is subscribed."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from ..errors import InputError, blaming
from ..locating import Depth, Pinhole
from ..media.image_messages import decode_colour
from .camera import FOLLOW_PERIOD, SILENCE, Camera, Picture, Topics

DEPTH_WAIT = 0.5  # seconds, and only if depth is on offer


class Snapshot(NamedTuple):
    bgr: np.ndarray
    camera: Pinhole | None
    depth: Depth | None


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

    def take(self, depth_scale: float) -> Snapshot:
        frames: list[Picture] = []
        with closing(Camera(self._node, self._topics, frames.append)) as camera:
            if not self._wait(camera, lambda: bool(frames), SILENCE):
                raise InputError(camera.explain_silence(camera.image).rstrip("."))
            header = frames[0].header
            with blaming(camera.image.source.topic):
                bgr = decode_colour(frames[0])
            with suppress(InputError):  # without these, only the object's width goes unmeasured
                size = bgr.shape[1::-1]
                if camera.depth.offered:
                    self._wait(
                        camera,
                        lambda: camera.await_depth(header, 0) and bool(camera.pinhole(*size)),
                        DEPTH_WAIT,
                    )
                if camera.has_depth:
                    return Snapshot(
                        bgr, camera.pinhole(*size), camera.depth_for(header, bgr.shape, depth_scale)
                    )
        return Snapshot(bgr, None, None)

    def _wait(self, camera: Camera, done: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not done() and time.monotonic() < deadline:
            self._executor.spin_once(FOLLOW_PERIOD)
            camera.follow()
        return done()
