"""The detector node: its lifecycle, and its account of itself."""

import logging
import time
from collections.abc import Callable
from functools import partial

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from ..config import READY
from ..detector import Detector
from ..rigid.warm_up import warm_up
from ..tracker import Tracker
from .camera import FOLLOW_PERIOD, SILENCE
from .clocks import ration_sim_clock, steady_timer
from .health import Health
from .library_watcher import LibraryWatcher
from .logs import log_through
from .outputs import Outputs
from .parameters import DETECTOR, Parameters
from .worker import Worker

DIAGNOSTICS_PERIOD = 1.0  # seconds
SUCCESS = TransitionCallbackReturn.SUCCESS

log = logging.getLogger(__name__)


class DetectorNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("detector")
        log_through(self)
        ration_sim_clock(self)
        self._settings = Parameters(self, DETECTOR)
        self._detector = Detector(
            self._settings["models"], method=self._settings["method"], auto_refresh=False
        )
        self._tracker = Tracker(self._detector)
        self._outputs, self._health = Outputs(self), Health(self)
        self._worker: Worker | None = None
        steady_timer(self, DIAGNOSTICS_PERIOD, self._diagnose)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(_refuse_if_invalid, service.callback)
        if self._settings["autostart"]:
            self.trigger_configure()
            self.trigger_activate()

    def on_configure(self, _state: LifecycleState) -> TransitionCallbackReturn:
        self._watcher = LibraryWatcher(self._detector.library, self._health.problems, self._announce)
        if not self._detector.library.objects:
            warm_up()  # or the first object to be taught would cost frames
        return SUCCESS

    def on_activate(self, _state: LifecycleState) -> TransitionCallbackReturn:
        self._worker = Worker(self, self._tracker, self._settings, self._outputs, self._health)
        self._follow_timer = steady_timer(self, FOLLOW_PERIOD, self._worker.camera.follow)
        self._worker.start()
        self._watcher.start()
        log.info("%s on %s", READY, self._worker.camera.image.source.topic)
        return SUCCESS

    def on_deactivate(self, _state: LifecycleState | None = None) -> TransitionCallbackReturn:
        if self._worker:
            self.destroy_timer(self._follow_timer)
            self._worker.stop()
            self._watcher.stop()
            self._worker = None
        return SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self.on_deactivate(state)

    def destroy_node(self) -> None:
        self.on_deactivate()
        super().destroy_node()

    def _announce(self) -> None:
        for name in self._detector.library.objects:
            self._settings.offer_own_threshold(name)
        self._outputs.announce(self._detector.library, self._settings["min_score"])

    def _diagnose(self) -> None:
        library, problems = self._detector.library, self._health.problems
        if not self._worker:
            self._health.publish("inactive", "", len(library.objects), [], [])
            return
        camera, errors, warnings = self._worker.camera, [], list(library.problems.values())
        if time.monotonic() - camera.image.heard > SILENCE:
            errors.append(camera.explain_silence(camera.image))
            problems.report("camera", errors[0])
        else:
            problems.clear("camera")
        depth_is_wanted = self.resolve_topic_name("depth") != self.resolve_topic_name(
            "depth", only_expand=True
        )
        if (
            depth_is_wanted
            and not (errors or camera.has_depth)
            and time.monotonic() - camera.depth.heard > SILENCE
        ):
            problems.report("depth", camera.explain_silence(camera.depth))
        if not library.objects:
            warnings.append(f"No objects are taught in {library.folder}.")
        elif unknown := [name for name in self._settings["objects"] if name not in library.objects]:
            problems.report("objects", f"`objects` has names that were never taught: {', '.join(unknown)}.")
        self._health.publish("active", camera.image.source.topic, len(library.objects), errors, warnings)


def _refuse_if_invalid(
    change_state: Callable, request: ChangeState.Request, response: ChangeState.Response
) -> ChangeState.Response:
    """rclpy raises on a transition that the present state does not have, which would end the node."""
    try:
        return change_state(request, response)
    except RuntimeError:
        log.warning("Refused transition %s, which this state does not have.", request.transition.id)
        return response
