"""The active detector: frames in, the newest first, and results out."""

import math
import threading
import time
from collections import deque
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header

from ..core.camera import Depth, Pinhole
from ..errors import InputError
from ..media.bit_depth import BitDepth
from ..media.image_messages import decode_colour
from ..space.world import World
from ..tracker import Tracker
from .camera import Camera, Picture
from .clocks import seconds_of
from .health import Health
from .outputs import Outputs
from .parameters import Parameters
from .result import Result
from .transform_listener import TransformListener
from .wiring import Wiring

DEPTH_WAIT = 0.04  # seconds at most; drivers publish depth just after colour as often as just before
DEPTH_WAIT_PAUSE = 5.0  # seconds without waiting, after a wait in vain
DEPTH_PATIENCE = 1.0  # seconds for which depth may be amiss without a warning, as when a camera starts
TF_DISCOVERY = 4.0  # and the same for TF, whose publishers DDS must introduce first


class Worker(threading.Thread):
    """The executor only receives, so that services are answered and late frames counted meanwhile."""

    def __init__(
        self,
        node: Node,
        wiring: Wiring,
        tracker: Tracker,
        world: World,
        parameters: Parameters,
        outputs: Outputs,
        health: Health,
    ) -> None:
        super().__init__()
        self._tracker, self._parameters, self._outputs, self._health = tracker, parameters, outputs, health
        self._newest: deque[tuple[Picture, float]] = deque(maxlen=1)
        self._change = threading.Condition()
        self._stopping = False
        self._bit_depth = BitDepth()
        self._next_depth_wait = self._last_turn = 0.0
        self._last_arrival, self._frame_period, self._detection_time = -math.inf, math.inf, 0.0
        self._world, self._listener = world, TransformListener(node, world.transforms)
        self.camera = Camera(node, wiring, parameters["use_depth"], self._receive)

    def run(self) -> None:
        while frame := self._take():
            try:
                self._process(*frame)
            except Exception as error:  # no frame may stop the node
                self._health.bad += 1
                cause = str(error) if isinstance(error, InputError) else repr(error)
                self._health.problems.report(
                    "frame", f"Dropped a frame of {self.camera.image.source.topic}: {cause}."
                )

    def stop(self) -> None:
        """Nothing is published after this."""
        self.camera.close()
        with self._change:
            self._stopping = True
            self._change.notify()
        self.join()
        self._listener.close()

    def follow(self) -> None:
        """Call every FOLLOW_PERIOD."""
        self.camera.follow()
        self._listener.take_what_waits()

    def between_frames(self) -> AbstractContextManager[None]:
        """Within the block, the world is the caller's alone."""
        return self._listener.updated()

    def _receive(self, message: Picture) -> None:
        now = time.monotonic()
        self._frame_period, self._last_arrival = now - self._last_arrival, now
        with self._change:
            self._health.dropped += len(self._newest)
            self._newest.append((message, now))
            self._change.notify()

    def _take(self) -> tuple[Picture, float] | None:
        with self._change:
            while not self._stopping:
                rate = self._parameters["max_rate"]
                rest = self._last_turn + 1 / rate - time.monotonic() if rate else 0
                if self._newest and rest <= 0:
                    self._last_turn = time.monotonic()
                    return self._newest.pop()
                self._change.wait(rest if self._newest else None)
        return None

    def _process(self, message: Picture, arrived: float) -> None:
        header, bgr = message.header, decode_colour(message, self._bit_depth)
        detector, parameters = self._tracker.detector, self._parameters
        detector.min_score, detector.min_scores = parameters["min_score"], parameters.own_thresholds()
        detector.objects, detector.min_size = parameters["objects"], parameters["min_size"]
        detector.effort, self._tracker.learn = parameters["effort"], parameters["learn"]

        paired = self._await_depth(header, arrived)
        camera, depth = self._geometry(header, bgr)
        seconds = seconds_of(header.stamp) or arrived
        with self._listener.updated():
            up = self._world.up(header.frame_id, seconds)
        start = time.perf_counter()
        seen = detector.observe(bgr, seconds, camera, depth, up)
        detections = self._tracker.run(seen).detections
        self._detection_time = time.perf_counter() - start

        if camera and not paired and self.camera.await_depth(header, 0):  # its own depth came meanwhile
            seen = replace(seen, depth=self._geometry(header, bgr)[1])
            detections = [
                replace(each, location=detector.locate(each, camera, seen.depth, up)) for each in detections
            ]
        with self._listener.updated():
            self._world.memory.forget(but=detector.library.objects)
            survey = self._world.survey(seen, header.frame_id, detections)
            result = Result(header, bgr, camera, seen.depth, survey)
            self._outputs.known.note(result)
        self._outputs.publish(result, parameters["oriented_boxes"])
        self._health.problems.update("TF", survey.problem, TF_DISCOVERY)
        self._health.count(header, arrived, self._detection_time)

    def _await_depth(self, header: Header, arrived: float) -> bool:
        """Whether this frame's own depth is here. Only time that detection can spare is spent on waiting."""
        now, spare = time.monotonic(), self._frame_period - self._detection_time
        worth_waiting = self.camera.has_depth and now > self._next_depth_wait
        timeout = arrived + min(DEPTH_WAIT, spare) - now if worth_waiting else 0
        paired = self.camera.await_depth(header, timeout)
        if timeout > 0 and not paired:
            self._next_depth_wait = now + DEPTH_WAIT_PAUSE
        return paired

    def _geometry(self, header: Header, bgr: np.ndarray) -> tuple[Pinhole | None, Depth | None]:
        """Whatever 3D needs and can be trusted. 2D never depends on it."""
        pinhole, depth = None, None
        try:
            pinhole = self.camera.pinhole(*bgr.shape[1::-1])
            depth = self.camera.depth_for(header, bgr.shape, self._parameters["depth_scale"])
            self._health.problems.clear("3D")
        except InputError as error:
            lost = "Depth is not used" if pinhole else "No 3D"
            self._health.problems.report("3D", f"{lost}: {error}.", DEPTH_PATIENCE)
        return pinhole, depth
