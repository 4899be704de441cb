"""Asking a running detector what is in sight and where things are, and a running trainer to learn one."""

import math
import os
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String
from vision_msgs.msg import Detection2D, Detection2DArray, Detection3DArray, LabelInfo

from ..config import spellings_of
from ..core.aim import Points, listed
from ..core.detection import Location
from ..errors import InputError
from ..media.detection_messages import location_of
from ..space.memory import Known
from ..space.transforms import TransformTree
from ..space.world import TF_PATIENCE
from .answers import Answer, Outcome, Watch
from .clocks import seconds_of
from .qos import LATCHED, REQUESTS, RESULTS
from .requests import EVERYWHERE, points_text, teach_request
from .transform_listener import TransformListener

DISCOVERY = 4.0  # seconds that DDS may need to introduce a new client
NEWS = 1.0  # seconds in which a detector learns of a new object, or answers a question
ATTEMPTS = 3  # DDS may lose the reply to a client that the server has not met yet
TEACHING = 300.0  # seconds for a trainer to fit, behind other requests and on a slow machine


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

    def find(self, name: str, timeout: float = 5.0, position: bool = False, frame: str = "") -> Answer:
        """Look for `timeout` seconds at most, in frames that are newer than this call.

        With `position`, only a sighting that has a location counts. A `frame` asks for that location in it.
        """
        asked = time.time()
        patience = max(timeout, self._introduced - time.monotonic())
        if not self._detector_is_active(patience):
            return Answer(Outcome.NO_DETECTOR)
        if not self._wait(lambda: self._taught is not None, max(patience, NEWS)):
            return Answer(Outcome.NO_DETECTOR)
        if not self._wait(lambda: bool(spellings_of(name, self._taught or ())), NEWS):
            return Answer(Outcome.NEVER_TAUGHT)

        watch = Watch(min(spellings_of(name, self._taught or ())), position or bool(frame), asked)
        with (
            self._moving_to(frame) as move,
            self._listening(Detection3DArray, "detections_3d", watch.see_boxes, RESULTS),
            self._listening(Detection2DArray, "detections", watch.see, RESULTS),
        ):
            if self._wait(lambda: bool(watch.answer), timeout):
                if (found := watch.answer.detection) and found.results[0].pose.pose.position.z:
                    self._wait(lambda: watch.answer.location is not None, NEWS)  # its box follows it
                answer = watch.answer
                if answer.location and answer.detection:
                    taken = seconds_of(answer.detection.header.stamp)
                    return replace(answer, location=move(answer.location, taken))
                return answer
        return watch.answer if self._detector_is_active(0) else Answer(Outcome.NO_DETECTOR)

    def where(self, name: str | None = None, frame: str = "") -> list[Known] | None:
        """The remembered things, or those of one name, with the last seen first. None if no detector runs.

        They are in the detector's target frame, or else in `frame` as it lies now.
        """
        arrays: list[Detection3DArray] = []
        with self._moving_to(frame) as move:
            with self._listening(Detection3DArray, "known_objects", arrays.append, LATCHED):
                if not self._wait(lambda: bool(arrays), max(self._introduced - time.monotonic(), NEWS)):
                    return None
            things = [
                Known(
                    result.class_id,
                    result.score,
                    location_of(each, int(each.id)),
                    seconds_of(each.header.stamp),
                )
                for each in arrays[-1].detections
                for result in [each.results[0].hypothesis]
                if name is None or spellings_of(name, [result.class_id])
            ]
            return [each._replace(location=move(each.location, math.inf)) for each in things]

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
        """Teach from the camera, following the object for `seconds` at most. Returns the trainer's report.

        Ctrl-C cancels the lesson, and is raised once the trainer has stopped. If that is too late, as the
        views are already being stored, the report comes as usual.
        """
        request_id = uuid.uuid4().hex
        answers: list[DiagnosticStatus] = []

        def note(status: DiagnosticStatus) -> None:
            if any(each.value == request_id for each in status.values):
                answers.append(status)

        subscription = self._node.create_subscription(DiagnosticStatus, "training_status", note, LATCHED)
        publisher = self._node.create_publisher(Detection2D, "teach", REQUESTS)
        canceller = self._node.create_publisher(String, "cancel", REQUESTS)
        try:

            def trainer_runs() -> bool:
                return bool(self._node.count_publishers(subscription.topic_name))

            def is_over() -> bool:
                return bool(answers) or not trainer_runs()

            if not self._wait(
                lambda: trainer_runs() and publisher.get_subscription_count() > 0, 2 * DISCOVERY
            ):
                raise InputError(f"no trainer runs in {self._node.get_namespace()}")
            points = listed(point)
            place = (*points[0], 0, 0) if len(points) else box or EVERYWHERE
            marks = {"points": points_text(points[1:]), "outside": points_text(listed(outside))}
            request = teach_request(name, place, request_id, kind=kind, seconds=seconds, force=force, **marks)
            try:
                publisher.publish(request)
                self._wait(is_over, seconds + TEACHING)
            except KeyboardInterrupt:
                self._wait(lambda: canceller.get_subscription_count() > 0, DISCOVERY)
                canceller.publish(String(data=request_id))
                self._wait(is_over, TEACHING)
                if not answers or answers[0].level != DiagnosticStatus.OK:
                    raise
                return f"{answers[0].message}\nIt was too late to cancel. `spor restore` undoes the lesson."
        finally:
            self._node.destroy_publisher(canceller)
            self._node.destroy_publisher(publisher)
            self._node.destroy_subscription(subscription)
        if not answers:
            raise InputError("the trainer did not answer; `spor list` on its machine shows what it learnt")
        if answers[0].level != DiagnosticStatus.OK:
            raise InputError(answers[0].message)
        return answers[0].message

    @contextmanager
    def _listening(self, kind: type, topic: str, callback: Callable, qos: QoSProfile) -> Iterator[None]:
        subscription = self._node.create_subscription(kind, topic, callback, qos)
        try:
            yield
        finally:
            self._node.destroy_subscription(subscription)

    @contextmanager
    def _moving_to(self, frame: str) -> Iterator[Callable[[Location, float], Location]]:
        """Gives `move(location, seconds)`, which uses the nearest transform if TF has none for that time."""
        if not frame:
            yield lambda location, _: location
            return

        def move(location: Location, seconds: float) -> Location:
            def lookup(hold: bool) -> np.ndarray | None:
                listener.take_what_waits()
                return tree.lookup(frame, location.frame, seconds, hold)

            if self._wait(lambda: lookup(hold=True) is not None, DISCOVERY) and seconds < math.inf:
                self._wait(lambda: lookup(hold=False) is not None, TF_PATIENCE)
            if (transform := lookup(hold=True)) is None:
                raise InputError(f"TF does not join {location.frame} to {frame}")
            return location.transformed(transform, frame)

        with closing(TransformListener(self._node, tree := TransformTree())) as listener:
            yield move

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
