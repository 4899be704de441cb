"""Things that happen to a held object, painted into real frames. Its outline is the undisturbed tracker's."""

import copy
from collections import defaultdict

import cv2
import numpy as np

from spor_ros import Tracker
from spor_ros.core.images import grow
from spor_ros.core.polygons import filled

ALLOWED, WATCHED = 2, 6  # frames in which it may still be reported, or is not yet, and frames in all
SLIDE = 10  # frames in which a cover slides over it, or it leaves the frame


class Moment:
    """A tracker's state, and the frames that follow it, each with the object's mask."""

    def __init__(self, tracker, name, seconds, rate, shots):
        self._tracker, self._name, self._seconds, self._rate, self.shots = tracker, name, seconds, rate, shots

    def reports(self, frames):
        """For each frame, whether a copy of the tracker reports the object."""
        tracker, times = copy.deepcopy(self._tracker), self._seconds + np.arange(1, 999) / self._rate
        return [any(each.name == self._name for each in tracker.update(*pair)) for pair in zip(frames, times)]

    def haunts(self, lead_in, gone):
        return any(self.reports([*lead_in, *gone])[len(lead_in) + ALLOWED :])


def moments(video, detector, count):
    """Evenly spread over the video, where one instance stays in sight for the next two seconds."""
    tracker, states, masks = Tracker(detector), {}, defaultdict(dict)
    span = video.rate + SLIDE + WATCHED
    for number in range(len(video)):
        for each in tracker.update(video.frame(number), number / video.rate):
            masks[each.name][number] = each.outline
        if number % (len(video) // count) == video.rate:
            states[number] = copy.deepcopy(tracker)
    for (start, state), name in ((item, name) for item in states.items() for name in video.lessons):
        if all(number in masks[name] for number in range(start - 5, start + span + 1)):
            frames = {number: video.frame(number) for number in range(start + 1, start + span + 1)}
            shots = [(bgr, filled(masks[name][number], bgr.shape)) for number, bgr in frames.items()]
            yield Moment(state, name, start / video.rate, video.rate, shots)


def try_tricks(moment, away, room, other):
    """Whether each trick leaves a ghost, and whether the moved object is found. `other` is a View."""
    shots, pause = moment.shots, [away] * (len(moment.shots) - SLIDE - WATCHED)
    later = shots[len(pause) :][:WATCHED]
    sliding = [covered(*shot, (n + 1) / SLIDE) for n, shot in enumerate(shots[: SLIDE + WATCHED])]
    leaving = [left(*shot, (n + 1) / SLIDE) for n, shot in enumerate(shots[: SLIDE + WATCHED])]
    moved = [pasted(room, *shot, _box_moved(shot[1])) for shot in later]
    return {
        "taken away": moment.haunts([], [painted_out(*shot) for shot in shots[:WATCHED]]),
        "covered at once": moment.haunts([], [covered(*shot, 1) for shot in shots[:WATCHED]]),
        "covered slowly": moment.haunts(sliding[: SLIDE - 1], sliding[SLIDE - 1 :]),
        "leaves the frame": moment.haunts(leaving[: SLIDE - 1], leaving[SLIDE - 1 :]),
        "swapped": moment.haunts(
            pause, [pasted(painted_out(bgr, mask), *other, cv2.boundingRect(mask)) for bgr, mask in later]
        ),
        "found in another room": any(moment.reports(pause + moved)[len(pause) :]),
    }


def _generous(mask):
    """An outline may miss a handle or a shaded side."""
    return grow(mask, round(0.3 * np.count_nonzero(mask) ** 0.5))


def painted_out(bgr, mask):
    hole, size = _generous(mask), bgr.shape[1::-1]
    small = cv2.inpaint(
        *(cv2.resize(each, None, None, 1 / 8, 1 / 8) for each in (bgr, grow(hole, 4))), 3, cv2.INPAINT_TELEA
    )
    return cv2.copyTo(cv2.resize(small, size), hole, bgr.copy())


def covered(bgr, mask, share):
    """By a brown card that comes from the left."""
    x, y, width, height = cv2.boundingRect(_generous(mask))
    right = round(x + min(share, 1) * width)
    return cv2.rectangle(bgr.copy(), (right - width, y), (right, y + height), (70, 110, 150), cv2.FILLED)


def left(bgr, mask, share):
    """The camera turns right until the object is gone. What comes into view is a smear."""
    x, _, width, _ = cv2.boundingRect(_generous(mask))
    shift = np.array([[1, 0, -min(share, 1) * (x + width)], [0, 1, 0]], float)
    return cv2.warpAffine(bgr, shift, bgr.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def pasted(ground, bgr, mask, box):
    """The masked thing, stretched into a box of the ground."""
    (corner, sides), (to_corner, to_sides) = (
        np.reshape(cv2.boundingRect(mask), (2, 2)),
        np.reshape(box, (2, 2)),
    )
    warp = np.column_stack([np.diag(to_sides / sides), to_corner - corner * to_sides / sides])
    bgr, mask = (cv2.warpAffine(each, warp, ground.shape[1::-1]) for each in (bgr, mask))
    alpha = cv2.GaussianBlur(mask / np.float32(255), (0, 0), 0.8)
    return cv2.blendLinear(bgr, ground, alpha, 1 - alpha)


def _box_moved(mask):
    """Its box, at the far side of the frame."""
    x, y, width, height = cv2.boundingRect(mask)
    rooms = np.subtract(mask.shape[::-1], (width, height))
    return (*np.where(np.array([x, y]) > rooms / 2, 0.1 * rooms, 0.9 * rooms), width, height)
