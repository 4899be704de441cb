"""The detector's entry in /diagnostics."""

import time
from collections import deque

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from .clocks import SAME_CLOCK, seconds_of
from .feed import Feed
from .logs import Problems
from .qos import RESULTS

WINDOW = 2.0  # seconds over which the rate and the times are measured


def key_values(**values: object) -> list[KeyValue]:
    return [KeyValue(key=key, value=str(value)) for key, value in values.items()]


class Health:
    def __init__(self, node: Node) -> None:
        self.problems = Problems()
        self.processed = self.dropped = self.bad = 0
        self._node = node
        self._recent: deque[tuple[float, float, float]] = deque(maxlen=1000)  # when, age, detection time
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", RESULTS)

    def count(self, header: Header, arrived: float, detection_time: float) -> None:
        """A frame has been answered. `arrived` is by the steady clock."""
        now = time.monotonic()
        by_stamp = self._node.get_clock().now().nanoseconds / 1e9 - seconds_of(header.stamp)
        self.processed += 1
        self._recent.append((now, max(now - arrived, by_stamp * (by_stamp < SAME_CLOCK)), detection_time))

    def publish(
        self, state: str, image: Feed | None, objects: int, errors: list[str], warnings: list[str]
    ) -> None:
        warnings = [text for text in warnings + self.problems.current() if text not in errors]
        recent = [row for row in list(self._recent) if row[0] > time.monotonic() - WINDOW]
        times, ages, costs = zip(*recent) if recent else ((0,), (0,), (0,))
        level = (
            DiagnosticStatus.ERROR if errors else DiagnosticStatus.WARN if warnings else DiagnosticStatus.OK
        )
        status = DiagnosticStatus(
            level=level,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: detection",
            message=" ".join(errors + warnings) or state,
            hardware_id=image.source.topic if image else "",
            values=key_values(
                state=state,
                objects=objects,
                rate_hz=round((len(times) - 1) / (times[-1] - times[0] or 1), 1),
                frame_age_ms=round(1000 * max(ages), 1),
                detection_ms=round(1000 * sum(costs) / len(costs), 2),
                processed_frames=self.processed,
                dropped_frames=self.dropped,
                bad_frames=self.bad,
                lost_frames=image.lost if image else 0,
            ),
        )
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._publisher.publish(DiagnosticArray(header=header, status=[status]))
