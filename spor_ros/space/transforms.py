"""TF without ROS: a tree of frames, joined by static and timed transforms. It serves nodes and bags alike."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.rotations import matrix_of, slerp

HISTORY = 10.0  # seconds that a link is kept for, as in tf2
MAX_SAMPLES, MAX_FRAMES = 1000, 500  # of one link, and of the tree
RESTART = 1.0  # seconds; a stamp that steps back further comes from a bag that loops, or a new simulation
UNIT_TOLERANCE = 0.01  # of a quaternion's length


@dataclass
class _Link:
    """A frame's pose in its parent, as x, y, z and a quaternion. A static link has no times."""

    parent: str
    poses: list[tuple[float, ...]] = field(default_factory=list)
    times: list[float] = field(default_factory=list)

    def add(self, seconds: float, pose: tuple[float, ...]) -> None:
        place = bisect_left(self.times, seconds)
        same = slice(place, place + (self.times[place : place + 1] == [seconds]))
        self.times[same], self.poses[same] = [seconds], [pose]
        old = max(bisect_left(self.times, self.times[-1] - HISTORY), len(self.times) - MAX_SAMPLES)
        del self.times[:old], self.poses[:old]

    def at(self, seconds: float, hold: bool) -> np.ndarray | None:
        if not self.times:
            return _matrix(self.poses[0][:3], self.poses[0][3:])
        if not (hold or self.times[0] <= seconds <= self.times[-1]):
            return None
        after = min(bisect_left(self.times, seconds), len(self.times) - 1)
        if after == 0 or self.times[after] <= seconds:
            return _matrix(self.poses[after][:3], self.poses[after][3:])
        share = (seconds - self.times[after - 1]) / (self.times[after] - self.times[after - 1])
        first, second = np.array(self.poses[after - 1 : after + 1])
        return _matrix(first[:3] + share * (second[:3] - first[:3]), slerp(first[3:], second[3:], share))


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}  # by child, with the longest unchanged first

    def add(self, parent: str, child: str, pose: tuple[float, ...], seconds: float | None = None) -> None:
        """`pose` is x, y, z and a quaternion. With no time, it is static. As in tf2, nonsense is ignored."""
        parent, child = parent.lstrip("/"), child.lstrip("/")
        sound = math.isfinite(sum(pose)) and abs(math.hypot(*pose[3:]) - 1) < UNIT_TOLERANCE
        if not (sound and parent and child and parent != child):
            return
        link = self._links.pop(child, None)
        if seconds is None:
            link = _Link(parent, [pose])
        else:
            if not (link and link.parent == parent and link.times and seconds > link.times[-1] - RESTART):
                link = _Link(parent)
            link.add(seconds, pose)
        self._links[child] = link
        if len(self._links) > MAX_FRAMES:  # a static link is sent only once, so it goes last
            del self._links[min(self._links, key=lambda frame: not self._links[frame].times)]

    def add_message(self, message: Any, static: bool = False) -> None:
        """A tf2_msgs/TFMessage, which is read by its fields alone."""
        for each in message.transforms:
            shift, turn, stamp = each.transform.translation, each.transform.rotation, each.header.stamp
            pose = shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w
            seconds = None if static else (stamp.sec * 10**9 + stamp.nanosec) / 10**9
            self.add(each.header.frame_id, each.child_frame_id, pose, seconds)

    def path(self, target: str, source: str) -> list[str]:
        """The frames from `source` to `target`, with both ends. It is empty if nothing joins them."""
        rising, falling = self._ancestry(source), self._ancestry(target)
        shared = next((frame for frame in rising if frame in falling), None)
        return rising[: rising.index(shared)] + falling[falling.index(shared) :: -1] if shared else []

    def lookup(self, target: str, source: str, seconds: float, hold: bool = False) -> np.ndarray | None:
        """The 4x4 map from points in `source` to points in `target`, or None if it is not known for then.

        With `hold`, a link that has no pose for that time gives its nearest.
        """
        path, whole = self.path(target, source), np.eye(4)
        for here, there in pairwise(path):
            rising = here in self._links and self._links[here].parent == there
            if (step := self._links[here if rising else there].at(seconds, hold)) is None:
                return None
            whole = (step if rising else inverse(step)) @ whole
        return whole if path else None

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame.lstrip("/")]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames


def inverse(transform: np.ndarray) -> np.ndarray:
    undone = np.eye(4)
    undone[:3, :3] = transform[:3, :3].T
    undone[:3, 3] = -transform[:3, 3] @ transform[:3, :3]
    return undone


def _matrix(position: Any, quaternion: Any) -> np.ndarray:
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = matrix_of(quaternion), position
    return transform
