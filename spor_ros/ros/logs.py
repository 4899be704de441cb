"""What a node says: the package's log goes to ROS, and each problem is told once."""

import logging
import re
import time
from dataclasses import dataclass, field

from rclpy.node import Node

log = logging.getLogger(__name__)


def log_through(node: Node) -> None:
    package = logging.getLogger("spor_ros")
    package.handlers, package.propagate = [_RosHandler(node)], False
    package.setLevel(logging.INFO)


class _RosHandler(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy allows each line of source only one severity.
        if record.levelno >= logging.ERROR:
            self._logger.error(self.format(record))
        elif record.levelno >= logging.WARNING:
            self._logger.warning(self.format(record))
        else:
            self._logger.info(self.format(record))


@dataclass
class _Problem:
    since: float
    latest: float
    text: str = ""
    told: set[str] = field(default_factory=set)


class Problems:
    """What is wrong now, by subject. Any thread may report."""

    FORGET_AFTER = 5.0  # seconds without another report
    MAX_CAUSES = 20  # that are logged for a subject while it lasts

    def __init__(self) -> None:
        self._open: dict[str, _Problem] = {}

    def report(self, subject: str, text: str, patience: float = 0) -> None:
        """It counts once it has lasted `patience` seconds, and is logged again only if its cause changes."""
        now = time.monotonic()
        problem = self._open.get(subject)
        if not problem or now - problem.latest > self.FORGET_AFTER:
            problem = self._open[subject] = _Problem(now, now)
        problem.latest = now
        if now - problem.since >= patience:
            problem.text, cause = text, re.sub(r"\d+", "", text)
            if cause not in problem.told and len(problem.told) < self.MAX_CAUSES:
                problem.told.add(cause)
                log.warning("%s", text)

    def update(self, subject: str, text: str | None, patience: float = 0) -> None:
        """For a subject that is checked regularly: None means that all is well with it."""
        if text:
            self.report(subject, text, patience)
        else:
            self.clear(subject)

    def clear(self, subject: str) -> None:
        self._open.pop(subject, None)

    def current(self) -> list[str]:
        oldest = time.monotonic() - self.FORGET_AFTER
        return [each.text for each in list(self._open.values()) if each.text and each.latest > oldest]
