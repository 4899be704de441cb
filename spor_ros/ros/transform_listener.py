"""TF, read in batches. To be woken for each of a robot's hundreds of messages a second would cost a core."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from ..space.transforms import TransformTree

QUEUE = 500  # messages between two reads; beyond it the oldest are lost
TOPICS = {  # as tf2_ros subscribes, but for the queue
    "/tf": QoSProfile(depth=QUEUE),
    "/tf_static": QoSProfile(depth=QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}


class TransformListener:
    """Fills a tree when it is asked to, from any thread."""

    def __init__(self, node: Node, tree: TransformTree) -> None:
        self._node, self._tree, self._lock = node, tree, threading.RLock()
        self._group = _NeverWoken()
        self._subscriptions = {
            topic: node.create_subscription(TFMessage, topic, lambda _: None, qos, callback_group=self._group)
            for topic, qos in TOPICS.items()
        }

    def take_what_waits(self) -> None:
        with self._lock:
            for topic, subscription in self._subscriptions.items():
                with subscription.handle:
                    for _ in range(QUEUE):
                        if not (taken := subscription.handle.take_message(TFMessage, False)):
                            break
                        self._tree.add_message(taken[0], static=topic == "/tf_static")

    @contextmanager
    def updated(self) -> Iterator[None]:
        """Within the block, the tree is up to date and no other thread changes it."""
        with self._lock:
            self.take_what_waits()
            yield

    def close(self) -> None:
        for subscription in self._subscriptions.values():
            self._node.destroy_subscription(subscription)


class _NeverWoken(ReentrantCallbackGroup):
    def can_execute(self, _entity: Any) -> bool:
        return False
