"""What the detector node does with a frame, for the frames of one recording."""

import logging

import numpy as np

from ..core.camera import Depth, Pinhole
from ..detector import Detector
from ..media.shots import Shot
from ..space.transforms import TransformTree
from ..space.world import Survey, World
from ..tracker import Tracker

log = logging.getLogger(__name__)


class Surveyor:
    def __init__(self, detector: Detector, tracked: bool, target_frame: str = "") -> None:
        self._detector, self._tracker = detector, Tracker(detector) if tracked else None
        self._world = World(TransformTree(), target_frame)
        self._told: set[str] = set()

    def survey(self, bgr: np.ndarray, shot: Shot, camera: Pinhole | None, depth: Depth | None) -> Survey:
        world, frame_id = self._world, shot.stamp.frame_id
        world.transforms = shot.transforms or world.transforms
        seen = self._detector.observe(bgr, shot.seconds, camera, depth, world.up(frame_id, shot.seconds))
        survey = world.survey(seen, frame_id, (self._tracker or self._detector).run(seen).detections)
        if survey.problem and survey.problem not in self._told:
            self._told.add(survey.problem)
            log.warning("Warning: %s: %s", shot, survey.problem)
        return survey
