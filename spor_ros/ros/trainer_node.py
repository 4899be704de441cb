"""The trainer node: teaches on request, from the camera or from files."""

import itertools
import logging
import math
from collections.abc import Callable, Sequence
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node
from std_srvs.srv import Trigger
from vision_msgs.msg import BoundingBox2D, Detection2D

from ..errors import InputError
from ..library import Library, TaughtObject
from ..library.taught_object import check_name
from ..locating import measure_width
from ..media.pictures import find_pictures, read_view
from ..recognition.cutout import cut_out, make_view
from ..recognition.warm_up import warm_up
from .clocks import ration_sim_clock
from .health import key_values
from .logs import log_through
from .parameters import TRAINER, Parameters
from .qos import LATCHED, REQUESTS
from .snapshot import Photographer

log = logging.getLogger(__name__)


class TrainerNode(Node):
    def __init__(self) -> None:
        super().__init__("trainer")
        log_through(self)
        ration_sim_clock(self)
        self._settings = Parameters(self, TRAINER)
        self._library = Library(self._settings["models"])
        self._photographer = Photographer(self, self._settings["image_transport"])
        self._request_numbers = itertools.count(1)
        warm_up()  # before requests are invited, as they name a place in the very next frame
        self._status = self.create_publisher(DiagnosticStatus, "training_status", LATCHED)
        self.create_subscription(Detection2D, "teach", self._on_teach, REQUESTS)
        self.create_service(Trigger, "train", self._on_train)
        log.info("Ready to teach into %s", self._library.folder)

    def destroy_node(self) -> None:
        self._photographer.close()
        super().destroy_node()

    def _on_teach(self, request: Detection2D) -> None:
        name = request.results[0].hypothesis.class_id if request.results else ""
        self._answer(name, request.id, lambda: self._from_camera(name, _upright(request.bbox)))

    def _on_train(self, _request: Trigger.Request, _response: Trigger.Response) -> Trigger.Response:
        name, box, source = (self._settings[key] for key in ("name", "box", "source"))
        status = self._answer(
            name, "", lambda: self._from_files(name, box, source) if source else self._from_camera(name, box)
        )
        return Trigger.Response(success=status.level == DiagnosticStatus.OK, message=status.message)

    def _answer(self, name: str, request_id: str, teach: Callable[[], TaughtObject]) -> DiagnosticStatus:
        status = DiagnosticStatus(
            name=name, values=key_values(request=request_id or next(self._request_numbers))
        )
        try:
            check_name(name)
            status.message = f"Taught: {teach().summary()}"
            log.info("%s", status.message)
        except Exception as error:  # no request may stop the node
            status.level, status.message = DiagnosticStatus.ERROR, f"Cannot teach {name!r:.60}: {error}"
            log.error("%s", status.message, exc_info=not isinstance(error, InputError))
        self._status.publish(status)
        return status

    def _from_camera(self, name: str, box: Sequence[float] | None) -> TaughtObject:
        bgr, camera, depth = self._photographer.take(self._settings["depth_scale"])
        mask = cut_out(bgr, box)
        width = measure_width(mask, camera, depth) if camera and depth else None
        return self._library.add_views(name, [make_view(bgr, mask)], width)

    def _from_files(self, name: str, box: Sequence[float] | None, source: str) -> TaughtObject:
        pictures = find_pictures([Path(source).expanduser()])
        return self._library.add_views(
            name, (read_view(picture, lambda bgr: cut_out(bgr, box)) for picture in pictures)
        )


def _upright(box: BoundingBox2D) -> list[float]:
    """x, y, width and height of the upright box round a box that may be turned."""
    cosine, sine = abs(math.cos(box.center.theta)), abs(math.sin(box.center.theta))
    width, height = cosine * box.size_x + sine * box.size_y, sine * box.size_x + cosine * box.size_y
    return [box.center.position.x - width / 2, box.center.position.y - height / 2, width, height]
