"""Looking at the place where a thing was: is it empty now?"""

import itertools
from enum import Enum, auto

import numpy as np

from ..core.detection import Location
from ..core.observation import Observation
from .support import noise_at, points_at

DRIFT = 0.03  # metres by which the camera's pose may have misplaced it
FOOT = 0.4  # share of its height in which a reading may as well be its support
MIN_READINGS, MAX_BLOCKED = 0.6, 0.1  # shares of the samples: with depth, and ending in the box or before it
_CORNERS = np.array([*itertools.product((-0.5, 0.5), repeat=3)])
_GRID = np.array([*itertools.product(np.linspace(0.1, 0.9, 12), repeat=2)])


class Place(Enum):
    OUT_OF_VIEW = auto()  #: or too far for the thing to be found
    BLOCKED = auto()  #: something is there, or in front of it
    UNKNOWN = auto()  #: in view, but without depth
    EMPTY = auto()


def inspect(box: Location, seen: Observation) -> Place:
    """`box` is upright, and in the camera's optical frame."""
    corners = box.centre + (_CORNERS * box.extent) @ box.rotation.T
    if not seen.camera or corners[:, 2].min() <= 0:
        return Place.OUT_OF_VIEW
    pixels = seen.camera.pixels(corners)
    low, high = pixels.min(axis=0), pixels.max(axis=0)
    large_enough = (high - low).max() >= seen.min_size * np.sqrt(np.prod(seen.size) / (640 * 480))
    if not (large_enough and low.min() >= 0 and (high < seen.size).all()):
        return Place.OUT_OF_VIEW
    if not np.allclose(seen.camera.rays(pixels), corners[:, :2] / corners[:, 2:], atol=0.05):
        return Place.OUT_OF_VIEW  # the lens's formula has folded it in from outside
    if not seen.depth:
        return Place.UNKNOWN

    points = points_at(low + _GRID * (high - low), seen.camera, seen.depth)
    points = points[np.isfinite(points[:, 2])]
    if len(points) < MIN_READINGS * len(_GRID):
        return Place.UNKNOWN
    local = (points - box.centre) @ box.rotation
    foot = max(FOOT * box.extent[2], 2 * noise_at(box.centre[2]))
    raised = local[:, 2] > foot - box.extent[2] / 2
    within = (abs(local) < box.extent / 2 + DRIFT).all(axis=1)
    # The support comes nearer than the box too, but not by so much.
    in_front = points[:, 2] < box.centre[2] - np.where(raised, 0, 2 * box.extent.max() + DRIFT)
    blocked = raised & within | in_front
    return Place.BLOCKED if blocked.mean() > MAX_BLOCKED else Place.EMPTY
