"""Time in the nodes. They pace themselves by the steady clock, so a paused or racing /clock is harmless."""

import time
from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.timer import Timer

SIM_CLOCK_PERIOD = 0.05  # seconds; only diagnostics read ROS time
SAME_CLOCK = 10.0  # seconds; a stamp further from now is by another clock, such as a bag's


def seconds_of(stamp: Time) -> float:
    return (stamp.sec * 10**9 + stamp.nanosec) / 10**9


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Timer:
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def ration_sim_clock(node: Node) -> None:
    """A simulator may tick a thousand times a second, and rclpy would spend a core on listening."""
    for subscription in node.subscriptions:
        if subscription.topic_name == "/clock":
            subscription.callback_group = _Rationed()
            handlers: Any = subscription.event_handlers  # rclpy annotates the list as one handler
            for handler in handlers:  # a tick wakes these too
                handler.callback_group = subscription.callback_group


class _Rationed(ReentrantCallbackGroup):
    next_turn = 0.0

    def can_execute(self, _entity: Any) -> bool:
        return time.monotonic() >= self.next_turn

    def ending_execution(self, _entity: Any) -> None:
        self.next_turn = time.monotonic() + SIM_CLOCK_PERIOD
