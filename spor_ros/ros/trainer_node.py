"""The trainer node: teaches on request, from the camera or from files."""

import itertools
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Point
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D

from ..errors import InputError
from ..library import Library
from ..media.clips import open_clips
from ..media.drawing import preview
from ..recognisers import recogniser_for
from ..teaching.lesson import Lesson
from ..teaching.review import Review
from ..tracking import holding
from . import messages
from .clocks import ration_sim_clock
from .health import key_values
from .logs import log_through
from .parameters import TRAINER, Parameters
from .qos import LATCHED, REQUESTS
from .requests import CANCELLED, Request, name_in
from .snapshot import Photographer

log = logging.getLogger(__name__)

MAX_CANCELLED = 100  # ids that are remembered, as a request may be cancelled while it waits its turn

Item = TypeVar("Item")


class TrainerNode(Node):
    def __init__(self) -> None:
        super().__init__("trainer")
        log_through(self)
        ration_sim_clock(self)
        self._settings = Parameters(self, TRAINER)
        self._library = Library(self._settings["models"])
        self._photographer = Photographer(self, self._settings)
        self._request_numbers = itertools.count(1)
        self._request_id, self._cancelled = "", deque[str](maxlen=MAX_CANCELLED)
        holding.warm_up()
        recogniser_for().warm_up()  # before requests are invited, as they name a place in the very next frame
        self._status = self.create_publisher(DiagnosticStatus, "training_status", LATCHED)
        self._preview = self.create_publisher(Image, "preview", LATCHED)
        self.create_subscription(Detection2D, "teach", self._on_teach, REQUESTS)
        self.create_subscription(Point, "click", self._on_click, REQUESTS)
        self._photographer.listen(String, self.resolve_topic_name("cancel"), self._on_cancel, REQUESTS)
        self.create_service(Trigger, "train", self._on_train)
        log.info("Ready to teach into %s", self._library.folder)

    def destroy_node(self) -> None:
        self._photographer.close()
        super().destroy_node()

    def _on_teach(self, message: Detection2D) -> None:
        self._answer(name_in(message), message.id, lambda: self._usual().updated_by(message))

    def _on_click(self, click: Point) -> None:
        self._answer(self._settings["name"], "", lambda: self._usual()._replace(point=[click.x, click.y]))

    def _on_train(self, _request: Trigger.Request, _response: Trigger.Response) -> Trigger.Response:
        place = {key: self._settings[key] for key in ("box", "source")}
        status = self._answer(self._settings["name"], "", lambda: self._usual()._replace(**place))
        return Trigger.Response(success=status.level == DiagnosticStatus.OK, message=status.message)

    def _on_cancel(self, message: String) -> None:
        self._cancelled.append(message.data)

    def _check_not_cancelled(self) -> None:
        self._photographer.take_what_waits()
        if {"", self._request_id}.intersection(self._cancelled):
            raise InputError(CANCELLED)

    def _until_cancelled(self, frames: Iterable[Item], _count: int = 0) -> Iterator[Item]:
        for frame in frames:
            self._check_not_cancelled()
            yield frame

    def _begin(self, request_id: str) -> None:
        """An empty id cancels the lesson that was then under way, and no later one."""
        self._photographer.take_what_waits()
        self._request_id = request_id
        self._cancelled = deque(filter(None, self._cancelled), MAX_CANCELLED)

    def _usual(self) -> Request:
        return Request(kind=self._settings["kind"], seconds=self._settings["seconds"])

    def _answer(self, name: str, request_id: str, read: Callable[[], Request]) -> DiagnosticStatus:
        status = DiagnosticStatus(
            name=name, values=key_values(request=request_id or next(self._request_numbers))
        )
        try:
            self._begin(request_id)
            review = self._teach(name, read())
            self._show(review.sheet)
            status.message = "\n".join([f"Taught: {review.lines[0]}", *review.lines[1:], *review.warnings])
            log.log(logging.WARNING if review.warnings else logging.INFO, "%s", status.message)
        except Exception as error:  # no request may stop the node
            status.level, status.message = DiagnosticStatus.ERROR, f"Cannot teach {name!r:.60}: {error}"
            log.error("%s", status.message, exc_info=not isinstance(error, InputError))
        if request_id in self._cancelled:  # the id may be used again
            self._cancelled.remove(request_id)
        self._status.publish(status)
        return status

    def _teach(self, name: str, request: Request) -> Review:
        # The usual kind is no reason to refuse more views of a cable.
        kind = None if request.kind == TRAINER["kind"].default else request.kind
        lesson = Lesson(self._library, name, kind, request.box, request.point, request.force, request.outside)
        if request.source:
            (clip,) = open_clips([Path(request.source).expanduser()])
            lesson.add_clip(clip, seconds=request.seconds or None, progress=self._until_cancelled)
            self._check_not_cancelled()
            return lesson.finish()

        with closing(self._photographer.film()) as film:
            first, lack = next(film)
            mask = lesson.cut(first.bgr, first.camera, first.depth)
            view = lesson.add_view(first.bgr, mask, first.camera, first.depth)
            if request.seconds:
                frames = (shot.seen for shot in self._until_cancelled(film))
                lesson.follow(
                    first.bgr, mask, frames, request.seconds, live=True, watcher=self._show_progress
                )
        self._check_not_cancelled()
        review = lesson.finish()
        if review.taught.width is None and view.size is None:  # else the lesson has said why
            reason = lack or "the depth has too few readings on the object"
            review.lines.append(f"No width was stored: {reason}.")
        return review

    def _show_progress(self, bgr: np.ndarray, mask: np.ndarray | None, standing: str) -> None:
        if self._preview.get_subscription_count():
            self._show(preview(bgr, mask, standing))

    def _show(self, bgr: np.ndarray) -> None:
        self._preview.publish(messages.image(Header(stamp=self.get_clock().now().to_msg()), bgr))
