"""Asking a running detector whether an object is in sight, and a running trainer to learn one."""

import os
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum

import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from vision_msgs.msg import Detection2D, Detection2DArray, LabelInfo

from ..config import spellings_of
from ..core.aim import Points, listed
from ..errors import InputError
from .clocks import SAME_CLOCK, seconds_of
from .qos import LATCHED, REQUESTS, RESULTS
from .requests import EVERYWHERE, points_text, teach_request

DISCOVERY = 4.0  # seconds that DDS may need to introduce a new client
NEWS = 1.0  # seconds in which a detector learns of a new object, or answers a question
ATTEMPTS = 3  # DDS may lose the reply to a client that the server has not met yet
TEACHING = 300.0  # seconds for a trainer to fit, behind other requests and on a slow machine
IN_FLIGHT = 2  # frames that a detector may hold: one in work and one waiting


class Outcome(Enum):
    """The values are the exit codes of `spor find`, in which 2 is a mistake in the command."""

    FOUND = 0
    ABSENT = 1
    NO_CAMERA = 3
    NO_DETECTOR = 4
    NEVER_TAUGHT = 5


@dataclass(frozen=True)
class Answer:
    """True if the object was found."""

    outcome: Outcome
    detection: Detection2D | None = None  #: the best instance

    def __bool__(self) -> bool:
        return self.outcome is Outcome.FOUND

    def __str__(self) -> str:
        if not self.detection:
            return self.outcome.name.lower().replace("_", " ")
        result, pixel = self.detection.results[0], self.detection.bbox.center.position
        place = result.pose.pose.position
        text = f"found, id {self.detection.id}, score {result.hypothesis.score:.2f}"
        text += f", at pixel {pixel.x:.0f},{pixel.y:.0f}"
        if place.z:
            text += f" and {place.x:.3f},{place.y:.3f},{place.z:.3f} m in {self.detection.header.frame_id}"
        return text


class Client:
    """It has a ROS context of its own, so it may be used anywhere, even in another node's callback."""

    def __init__(self, namespace: str = "/spor") -> None:
        self._context = Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = Node(f"_spor_client_{os.getpid()}", context=self._context, namespace=namespace)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        self._introduced = time.monotonic() + DISCOVERY
        self._taught: set[str] | None = None  # until a detector has loaded its library
        self._node.create_subscription(LabelInfo, "label_info", self._note_taught, LATCHED)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()
        self._context.try_shutdown()

    def find(self, name: str, timeout: float = 5.0) -> Answer:
        """Look for `timeout` seconds at most, in frames that are newer than this call."""
        asked = time.time()
        patience = max(timeout, self._introduced - time.monotonic())
        if not self._detector_is_active(patience):
            return Answer(Outcome.NO_DETECTOR)
        if not self._wait(lambda: self._taught is not None, max(patience, NEWS)):
            return Answer(Outcome.NO_DETECTOR)
        if not self._wait(lambda: bool(spellings_of(name, self._taught or ())), NEWS):
            return Answer(Outcome.NEVER_TAUGHT)

        watch = _Watch(min(spellings_of(name, self._taught or ())), asked)
        subscription = self._node.create_subscription(Detection2DArray, "detections", watch.see, RESULTS)
        self._wait(lambda: watch.found is not None, timeout)
        self._node.destroy_subscription(subscription)
        if watch.found:
            return Answer(Outcome.FOUND, watch.found)
        if not self._detector_is_active(0):
            return Answer(Outcome.NO_DETECTOR)
        return Answer(Outcome.ABSENT if watch.fresh_frames else Outcome.NO_CAMERA)

    def teach(
        self,
        name: str,
        box: Sequence[float] | None = None,
        point: Points | None = None,
        kind: str | None = None,
        seconds: float = 0,
        force: bool = False,
        outside: Points | None = None,
    ) -> str:
        """Teach from the camera, following the object for `seconds` at most. Returns the trainer's report."""
        request_id = uuid.uuid4().hex
        answers: list[DiagnosticStatus] = []

        def note(status: DiagnosticStatus) -> None:
            if any(each.value == request_id for each in status.values):
                answers.append(status)

        subscription = self._node.create_subscription(DiagnosticStatus, "training_status", note, LATCHED)
        publisher = self._node.create_publisher(Detection2D, "teach", REQUESTS)
        try:

            def trainer_runs() -> bool:
                return bool(self._node.count_publishers(subscription.topic_name))

            if not self._wait(
                lambda: trainer_runs() and publisher.get_subscription_count() > 0, 2 * DISCOVERY
            ):
                raise InputError(f"no trainer runs in {self._node.get_namespace()}")
            points = listed(point)
            place = (*points[0], 0, 0) if len(points) else box or EVERYWHERE
            marks = {"points": points_text(points[1:]), "outside": points_text(listed(outside))}
            publisher.publish(
                teach_request(name, place, request_id, kind=kind, seconds=seconds, force=force, **marks)
            )
            self._wait(lambda: bool(answers) or not trainer_runs(), seconds + TEACHING)
        finally:
            self._node.destroy_publisher(publisher)
            self._node.destroy_subscription(subscription)
        if not answers:
            raise InputError("the trainer did not answer; `spor list` on its machine shows what it learnt")
        if answers[0].level != DiagnosticStatus.OK:
            raise InputError(answers[0].message)
        return answers[0].message

    def _detector_is_active(self, patience: float) -> bool:
        def detectors() -> list[str]:
            publishers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name("detections"))
            return [
                each.node_name for each in publishers if each.node_namespace == self._node.get_namespace()
            ]

        if not self._wait(lambda: bool(detectors()), patience):
            return False
        service = self._node.create_client(GetState, f"{detectors()[0]}/get_state")
        try:
            if not self._wait(service.service_is_ready, max(patience, NEWS)):
                return False
            for _ in range(ATTEMPTS):
                reply = service.call_async(GetState.Request())
                if self._wait(reply.done, NEWS):
                    return reply.result().current_state.id == State.PRIMARY_STATE_ACTIVE
            return False
        finally:
            self._node.destroy_client(service)

    def _wait(self, done: Callable[[], bool], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        self._executor.spin_once(0)
        while not done() and time.monotonic() < deadline:
            self._executor.spin_once(0.02)
        return done()

    def _note_taught(self, labels: LabelInfo) -> None:
        self._taught = {each.class_name for each in labels.class_map}


@dataclass
class _Watch:
    name: str
    asked: float
    frames: int = 0
    fresh_frames: int = 0
    found: Detection2D | None = None

    def see(self, array: Detection2DArray) -> None:
        self.frames += 1
        lead = seconds_of(array.header.stamp) - self.asked
        if lead >= 0 if abs(lead) < SAME_CLOCK else self.frames > IN_FLIGHT:
            self.fresh_frames += 1
            named = (each for each in array.detections if each.results[0].hypothesis.class_id == self.name)
            self.found = next(named, None)
