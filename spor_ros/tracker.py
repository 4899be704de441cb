"""Detection in a stream: the pipeline, with a past."""

import numpy as np
from numpy.typing import ArrayLike

from .core.camera import Depth, Pinhole
from .core.detection import Detection
from .core.observation import Observation
from .detector import Detector, Run
from .tracking.stream import Stream


class Tracker:
    """Follows and holds known instances, and spreads the search for new ones over frames.

    learn: whether it keeps views of what it holds, to find it anew from there. It is also an attribute.
    live: whether frames cannot wait, for the verifier or a slow machine. If not, a replay is repeatable.
    """

    def __init__(self, detector: Detector, learn: bool = True, live: bool = False) -> None:
        self.detector, self.learn = detector, learn
        self._past = Stream(live)

    def update(
        self,
        bgr: np.ndarray,
        seconds: float,
        camera: Pinhole | None = None,
        depth: Depth | None = None,
        up: ArrayLike | None = None,
    ) -> list[Detection]:
        """The instances in sight in this frame, best first. Tracks start afresh unless time moves on."""
        return self.run(self.detector.observe(bgr, seconds, camera, depth, up)).detections

    def run(self, seen: Observation) -> Run:
        self._past.learn = self.learn
        return self.detector.run(seen, self._past)

    def forget(self) -> None:
        """Drop the learnt views before the next frame. Any thread may call it."""
        self._past.forget()
