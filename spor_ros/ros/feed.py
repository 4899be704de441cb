"""A subscription that follows what is on offer, whoever starts first."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription, SubscriptionEventCallbacks

QUEUE = 5  # enough to count the frames that are dropped, rather than lose them unseen
LOSS_WINDOW = 5.0  # seconds over which losses in transport are measured


class Source(NamedTuple):
    topic: str
    kind: type
    latched: bool = False  # whether to ask for the last message, where it is kept


class _Terms(NamedTuple):
    reliable: bool = True  # large frames get lost without it, but a best-effort camera cannot match it
    latched: bool = False


class Feed:
    """Listens to the first of some sources that has a publisher, with the best QoS that they all allow."""

    def __init__(self, node: Node, sources: list[Source], callback: Callable[[Any], None]) -> None:
        self.source, self.offered = sources[0], False
        self.heard = time.monotonic()  #: when the last message came, or else when listening began
        self.lost = 0  #: messages that were sent, and that DDS did not deliver
        self._node, self._callback, self._terms = node, callback, _Terms()
        self._subscription: Subscription | None = None
        self._recent: deque[tuple[float, int, int]] = deque(maxlen=1000)  # when, received, lost
        self.follow(sources)

    @property
    def reliable(self) -> bool:
        return self._terms.reliable

    def follow(self, sources: list[Source]) -> None:
        """Call now and then: Humble has no event for a new publisher."""
        offers = ((source, terms) for source in sources if (terms := terms_for(self._node, source)))
        offer, current = next(offers, None), (self.source, self._terms)
        self.offered = offer is not None
        wanted = offer or (current if self.source in sources else (sources[0], _Terms()))
        if self._subscription and wanted == current:
            return
        self.close()
        self.source, self._terms = wanted
        reliable, latched = self._terms
        qos = QoSProfile(
            depth=QUEUE,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        # The default callback warns of a mismatch in QoS, which is mended here.
        events = SubscriptionEventCallbacks(message_lost=self._count_lost, use_default_callbacks=False)
        self._subscription = self._node.create_subscription(
            self.source.kind, self.source.topic, self._receive, qos, event_callbacks=events
        )

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def recent_loss(self) -> tuple[int, int]:
        """How many messages were lost in the last LOSS_WINDOW, and how many were sent."""
        oldest = time.monotonic() - LOSS_WINDOW
        counts = [(lost, received + lost) for when, received, lost in self._recent if when > oldest]
        return sum(lost for lost, _ in counts), sum(sent for _, sent in counts)

    def _receive(self, message: Any) -> None:
        self.heard = time.monotonic()
        self._recent.append((self.heard, 1, 0))
        self._callback(message)

    def _count_lost(self, event: Any) -> None:
        self.lost += event.total_count_change
        self._recent.append((time.monotonic(), 0, event.total_count_change))


def terms_for(node: Node, source: Source) -> _Terms | None:
    """What all of a source's publishers allow; None if it has none."""
    publishers = node.get_publishers_info_by_topic(source.topic)
    offers = [each.qos_profile for each in publishers if each.topic_type.endswith(f"/{source.kind.__name__}")]
    if not offers:
        return None
    return _Terms(
        reliable=all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers),
        latched=source.latched and all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers),
    )
