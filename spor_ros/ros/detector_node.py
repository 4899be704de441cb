"""The detector node: its lifecycle, and its account of itself."""

import logging
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from std_srvs.srv import Trigger

from ..config import READY
from ..detector import Detector
from ..space.transforms import TransformTree
from ..space.world import World
from ..tracker import Tracker
from .camera import SILENCE, Camera, explain_loss
from .clocks import ration_sim_clock, steady_timer
from .health import Health
from .library_watcher import LibraryWatcher
from .logs import log_through
from .outputs import Outputs
from .parameters import DETECTOR, Parameters
from .wiring import FOLLOW_PERIOD, Wiring
from .worker import Worker

DIAGNOSTICS_PERIOD = 1.0  # seconds
SUCCESS = TransitionCallbackReturn.SUCCESS

log = logging.getLogger(__name__)


class DetectorNode(LifecycleNode):
    """No transition waits for the library, whose first load may take a minute: a manager would give up."""

    def __init__(self) -> None:
        super().__init__("detector")
        log_through(self)
        ration_sim_clock(self)
        self._settings = Parameters(self, DETECTOR)
        self._detector = Detector(
            self._settings["models"],
            method=self._settings["method"],
            verifier=self._settings["verifier"],
            auto_refresh=False,
        )
        self._tracker = Tracker(self._detector, live=True)
        self._world = World(TransformTree(), self._settings["target_frame"])
        self._outputs, self._health = Outputs(self), Health(self)
        self._watcher = LibraryWatcher(self._detector.library, self._detector.warm_up)
        self._wiring = Wiring(self, self, self._settings["image_transport"])
        self._active = False
        self._worker: Worker | None = None  # while it is active, once the library is loaded
        self.create_service(Trigger, "forget", self._forget)
        steady_timer(self, FOLLOW_PERIOD, self._follow)
        steady_timer(self, DIAGNOSTICS_PERIOD, self._diagnose)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(_refuse_if_invalid, service.callback)
        if self._settings["autostart"]:
            self.trigger_configure()
            self.trigger_activate()

    def on_configure(self, _state: LifecycleState) -> TransitionCallbackReturn:
        self._watcher.start()
        return SUCCESS

    def on_activate(self, _state: LifecycleState) -> TransitionCallbackReturn:
        self._active = self._watcher.watching = True
        self._follow()
        return SUCCESS

    def on_deactivate(self, _state: LifecycleState | None = None) -> TransitionCallbackReturn:
        self._active = self._watcher.watching = False
        if self._worker:
            self._worker.stop()
            self._wiring.rest()
            self._worker = None
        return SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self.on_deactivate(state)

    def destroy_node(self) -> None:
        self.on_deactivate()
        self._watcher.stop()
        super().destroy_node()

    def _forget(self, _request: Trigger.Request, _response: Trigger.Response) -> Trigger.Response:
        self._tracker.forget()
        with self._worker.between_frames() if self._worker else nullcontext():
            self._world.forget()
            self._outputs.known.clear()
        return Trigger.Response(success=True, message="Forgot where things were, and the learnt views.")

    def _follow(self) -> None:
        """Keep up with the library, the settings and the ROS graph."""
        if not self._watcher.loaded:
            return
        for name in self._detector.library.objects:
            self._settings.offer_own_threshold(name)
        self._outputs.announce(self._detector.library, self._settings["min_score"])
        self._outputs.known.publish()
        self._outputs.finders.follow(
            self._detector.library.objects, self._settings["find_timeout"], self._active
        )
        if self._worker:
            self._worker.follow()
        elif self._active:
            self._worker = Worker(
                self, self._wiring, self._tracker, self._world, self._settings, self._outputs, self._health
            )
            self._worker.start()
            log.info(READY)

    def _diagnose(self) -> None:
        library, problems = self._detector.library, self._health.problems
        errors = [self._watcher.failure]
        warnings = [self._watcher.progress, *self._settings.typos, *library.problems.values()]
        if self._worker:
            errors.append(self._check_camera(self._worker.camera))
            problems.update("choice", None if errors[-1] else self._wiring.doubt(), SILENCE)
            problems.update("names", " ".join(self._settings.unknown_objects(library.objects)))
            if not library.objects:
                warnings.append(f"No objects are taught in {library.folder}.")
        state = "active" if self._worker else "loading" if self._active else "inactive"
        image = self._worker.camera.image if self._worker else None
        self._health.publish(
            state, image, len(library.objects), [*filter(None, errors)], [*filter(None, warnings)]
        )

    def _check_camera(self, camera: Camera) -> str | None:
        """Report what is wrong with its topics. Returns why no frames come, if none do."""
        problems, now = self._health.problems, time.monotonic()
        silence = camera.explain_silence(camera.image) if now - camera.image.heard > SILENCE else None
        problems.update("camera", silence or explain_loss(camera.image))
        if depth := camera.depth:
            missing = camera.expects_depth and not (silence or camera.has_depth)
            problems.update("no depth", camera.explain_silence(depth) if missing else None, SILENCE)
            problems.update("lost depth", None if missing else explain_loss(depth))
        return silence


def _refuse_if_invalid(
    change_state: Callable, request: ChangeState.Request, response: ChangeState.Response
) -> ChangeState.Response:
    """rclpy raises on a transition that the present state does not have, which would end the node."""
    try:
        return change_state(request, response)
    except RuntimeError:
        log.warning("Refused transition %s, which this state does not have.", request.transition.id)
        return response
