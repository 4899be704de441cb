"""A camera's detections in a robot's world: TF says where it was, and the memory keeps what it saw."""

import math
from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.detection import Detection
from ..core.observation import Observation
from .memory import ODOMETRY_TRUSTED, Known, Memory, Sight
from .places import inspect
from .transforms import TransformTree, inverse

FIXED_FRAMES = "map", "odom"  # REP 105, with the best first
BASE_FRAMES = "base_footprint", "base_link"  # their z is up too
TF_PATIENCE, MAX_WAITING = 0.5, 16  # seconds and frames for which a frame's transform may lag behind it
STEP_BACK = 0.5  # seconds; a stamp that goes back further starts another stream
MIN_CORRECTION = 1e-3  # metres or radians; smaller ones are left to add up
LEVEL = 0.2  # sine of the angle within which an axis counts as level
BORDER = 2  # pixels from the frame's edge, within which a thing is cut by it


class Survey(NamedTuple):
    """All that is known after a frame."""

    detections: list[Detection]  #: located in the image's frame
    placed: list[Detection]  #: the same in the target frame, if TF is there already
    known: list[Known]
    frame: str  #: of the known things
    problem: str | None


class _Frame(NamedTuple):
    seen: Observation
    frame_id: str
    detections: list[Detection]


class World:
    """`target_frame` is where things are remembered. If empty, it is the best of FIXED_FRAMES that TF has."""

    def __init__(self, transforms: TransformTree, target_frame: str = "") -> None:
        self.transforms, self.memory = transforms, Memory()
        self.frame = ""  #: the memory's, once TF has reached it
        self._targets = (target_frame.lstrip("/"),) if target_frame else FIXED_FRAMES
        self._asked_for = bool(target_frame)
        self._waiting: deque[_Frame] = deque(maxlen=MAX_WAITING)
        self._latest = self._latest_placed = -math.inf
        self._odometry: np.ndarray | None = None  # its frame in the memory's, when the memory last followed

    def up(self, frame_id: str, seconds: float) -> np.ndarray | None:
        """The direction against gravity, in an image's frame."""
        for frame in dict.fromkeys((*FIXED_FRAMES, *self._targets, *BASE_FRAMES)):
            if frame != frame_id.lstrip("/"):
                pose = self.transforms.lookup(frame, frame_id, seconds, hold=True)
                if pose is not None:
                    return pose[2, :3]
        return None

    def survey(self, seen: Observation, frame_id: str, detections: list[Detection]) -> Survey:
        """Take in a stream's next frame. If its transform has not come yet, it is remembered when it has."""
        frame_id, placed = frame_id.lstrip("/"), None
        if seen.seconds < self._latest - STEP_BACK:
            self.forget()
        if not 0 <= seen.seconds - self._latest < math.inf:
            self._latest_placed = seen.seconds
        self._latest = seen.seconds

        problem = _fault_of(frame_id, seen.up) if seen.camera else None
        detections = [
            replace(each, location=None if problem else replace(each.location, frame=frame_id))
            if each.location
            else each
            for each in detections
        ]
        if seen.camera and not problem:
            placed, problem = self._place(_Frame(seen, frame_id, detections))
        return Survey(detections, placed or detections, self.memory.known(), self.frame, problem)

    def forget(self) -> None:
        self.memory.forget()
        self._waiting.clear()
        self._odometry = None

    def _place(self, frame: _Frame) -> tuple[list[Detection] | None, str | None]:
        """Its detections in the target frame, or else what is wrong, if anything is."""
        source = frame.frame_id
        if not (target := next((each for each in self._targets if self.transforms.path(each, source)), "")):
            problem = f"Nothing is remembered: TF does not join {source} to {self._targets[0]}."
            return None, problem if self._asked_for else None
        self._waiting.append(frame)
        placed = self._catch_up(target)
        stalled = self._latest - self._latest_placed > 2 * TF_PATIENCE
        problem = f"Nothing is remembered: TF has no pose of {source} in {target} at the images' stamps."
        return placed, problem if stalled else None

    def _catch_up(self, target: str) -> list[Detection] | None:
        """Remember the waiting frames whose transforms have come. Returns the newest's detections, placed."""
        placed = None
        while self._waiting:
            frame = self._waiting[0]
            pose = self._camera_pose(target, frame.frame_id, frame.seen.seconds)
            if pose is None and self._latest - frame.seen.seconds <= TF_PATIENCE:
                return None
            self._waiting.popleft()
            placed = None if pose is None else self._remember(frame, pose)
        return placed

    def _camera_pose(self, target: str, frame_id: str, seconds: float) -> np.ndarray | None:
        """Odometry must be of the moment. Localisation only corrects it, so its last word holds."""
        path = self.transforms.path(target, frame_id)
        odometry = next((frame for frame in path if frame.endswith("odom")), target)
        pose = self.transforms.lookup(odometry, frame_id, seconds)
        correction = self.transforms.lookup(target, odometry, seconds, hold=True)
        if pose is None or correction is None:
            return None
        self._follow(target, correction, seconds)
        return correction @ pose

    def _follow(self, target: str, odometry: np.ndarray, seconds: float) -> None:
        """Keep the memory true when `map` first comes, and when it jumps against `odom`."""
        if target != self.frame:
            change = self.transforms.lookup(target, self.frame, seconds, hold=True)
            if change is None:
                self.memory.forget()
            else:
                self.memory.shift(change, target)
            self.frame, self._odometry = target, None
        if self._odometry is None:
            self._odometry = odometry
        elif abs(odometry - self._odometry).max() > MIN_CORRECTION:
            self.memory.shift(odometry @ inverse(self._odometry), target, since=seconds - ODOMETRY_TRUSTED)
            self._odometry = odometry

    def _remember(self, frame: _Frame, pose: np.ndarray) -> list[Detection]:
        seen, to_camera = frame.seen, inverse(pose)
        sights = {
            each: Sight(
                each.name,
                each.score,
                each.location.transformed(pose, self.frame),
                each.track_id,
                whole=bool(each.corners.min() >= BORDER and (each.corners[2:] + BORDER <= seen.size).all()),
            )
            for each in frame.detections
            if each.location
        }
        instances = self.memory.update(
            [*sights.values()], seen.seconds, lambda box: inspect(box.transformed(to_camera, ""), seen)
        )
        self._latest_placed = seen.seconds
        places = {each: replace(sights[each].location, instance=n) for each, n in zip(sights, instances)}
        return [replace(each, location=places.get(each)) for each in frame.detections]


def _fault_of(frame_id: str, up: np.ndarray | None) -> str | None:
    """Why positions in an image's frame would be wrong."""
    if not frame_id:
        return "No 3D: the images have no frame_id."
    # An optical frame lies so only on a camera that is turned on its side, and looks upwards.
    if up is not None and up[2] > LEVEL > abs(up[1]) and "optical" not in frame_id:
        return f"No 3D: by TF, {frame_id} has x ahead and z up. Give the images a frame with z ahead."
    return None
