"""A subscription that follows what is on offer, whoever starts first."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription, SubscriptionEventCallbacks

QUEUE = 5  # enough to count the frames that are dropped, rather than lose them unseen


class Source(NamedTuple):
    topic: str
    kind: type
    reliable: bool = True  # large frames get lost without it, but a best-effort camera cannot match it
    latched: bool = False


class Feed:
    """Listens to the first of `sources` that has a publisher, with the best QoS that all of those allow."""

    def __init__(self, node: Node, sources: list[Source], callback: Callable[[Any], None]) -> None:
        self.offered = False
        self.heard = time.monotonic()  #: when the last message came, or else when listening began
        self.source = sources[0]._replace(latched=False)
        self._node, self._sources, self._callback = node, sources, callback
        self._subscription: Subscription | None = None
        self.follow()

    def follow(self) -> None:
        """Call now and then: Humble has no event for a new publisher."""
        offer = next(filter(None, map(self._offer, self._sources)), None)
        self.offered, source = offer is not None, offer or self.source
        if self._subscription and source == self.source:
            return
        self.close()
        qos = QoSProfile(
            depth=QUEUE,
            reliability=ReliabilityPolicy.RELIABLE if source.reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if source.latched else DurabilityPolicy.VOLATILE,
        )
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)  # a mismatch is mended here
        self.source = source
        self._subscription = self._node.create_subscription(
            source.kind, source.topic, self._receive, qos, event_callbacks=quiet
        )

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _offer(self, source: Source) -> Source | None:
        """`source.latched` asks for the last message, where it is kept."""
        publishers = self._node.get_publishers_info_by_topic(source.topic)
        offers = [p.qos_profile for p in publishers if p.topic_type.endswith(f"/{source.kind.__name__}")]
        if not offers:
            return None
        return source._replace(
            reliable=all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers),
            latched=source.latched and all(q.durability == DurabilityPolicy.TRANSIENT_LOCAL for q in offers),
        )

    def _receive(self, message: Any) -> None:
        self.heard = time.monotonic()
        self._callback(message)
