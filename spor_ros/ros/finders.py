"""A find/NAME service for each taught object, for behaviour trees in any language."""

import threading
import time
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.service import Service
from rclpy.task import Future
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2DArray

from ..library.taught_object import slug
from .answers import Answer, Outcome, Watch


class _Call(NamedTuple):
    watch: Watch
    deadline: float
    answer: Future


def service_name(name: str) -> str:
    """ROS allows no dash in a name, and no digit at its start."""
    plain = slug(name).replace("-", "_")
    return f"find/{'object_' * plain[0].isdigit()}{plain}"


class Finders:
    """A call waits as a coroutine, so that the node goes on, and any number may wait at once."""

    def __init__(self, node: Node) -> None:
        self._node, self._group = node, ReentrantCallbackGroup()
        self._services: dict[str, Service] = {}
        self._calls: list[_Call] = []  # until each has its reply
        self._taught: Collection[str] = ()
        self._timeout, self._active, self._lock = 0.0, False, threading.Lock()
        self._news = node.create_guard_condition(self._settle)

    def follow(self, taught: Collection[str], timeout: float, active: bool) -> None:
        """Call now and then, on the executor's thread."""
        self._taught, self._timeout, self._active = taught, timeout, active
        wanted = {service_name(name): name for name in taught}
        for service in wanted.keys() - self._services.keys():
            find = partial(self._find, wanted[service])
            self._services[service] = self._node.create_service(
                Trigger, service, find, callback_group=self._group
            )
        if not self._calls:  # or a reply might have no service to leave by
            for service in self._services.keys() - wanted.keys():
                self._node.destroy_service(self._services.pop(service))
        self._settle()

    def see(self, array: Detection2DArray) -> None:
        """From any thread."""
        with self._lock:
            for call in self._calls:
                call.watch.see(array)
            if self._calls:
                self._news.trigger()

    async def _find(
        self, name: str, _request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        call = _Call(Watch(name), time.monotonic() + self._timeout, Future(executor=self._node.executor))
        with self._lock:
            self._calls.append(call)
        answer = await call.answer
        with self._lock:
            self._calls = [each for each in self._calls if each is not call]
        response.success, response.message = bool(answer), str(answer)
        return response

    def _settle(self) -> None:
        with self._lock:
            answers = [(call, self._answer_to(call)) for call in self._calls if not call.answer.done()]
        for call, answer in answers:
            if answer is not None:
                call.answer.set_result(answer)

    def _answer_to(self, call: _Call) -> Answer | None:
        if call.watch.name not in self._taught:
            return Answer(Outcome.NEVER_TAUGHT)
        if not self._active:
            return Answer(Outcome.NO_DETECTOR)
        answer = call.watch.answer
        return answer if answer or time.monotonic() >= call.deadline else None
