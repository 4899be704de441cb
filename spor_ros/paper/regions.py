"""Sections 3 and 5: interest regions, each a keypoint with its orientation and its 10x10 patches."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.jit import f32
from .keypoints import ZOOMS, find_keypoints
from .rays import MAX_LENGTH, cast_rays, sample

SIDE = 10
_STEPS = (np.arange(SIDE, dtype=f32) + 0.5) / SIDE - 0.5
ALONG, ACROSS = (each.reshape(-1, 1) for each in np.meshgrid(_STEPS, _STEPS))
AVERAGING = 11, 11  # the filter that is subtracted before correlation; about a patch wide


class Regions(NamedTuple):
    """Arrays with a row for each region."""

    places: np.ndarray  # (2,) in the picture's pixels
    directions: np.ndarray  # (2,) of unit length
    zooms: np.ndarray  # one of ZOOMS
    patches: np.ndarray  # (100,) intensities, for naive Bayes
    windows: np.ndarray  # (100,) the same less the local average, of unit length, for correlation

    def take(self, rows: np.ndarray | slice) -> "Regions":
        return Regions(*(each[rows] for each in self))


def find_regions(scales: list[np.ndarray], where: np.ndarray, most: int) -> Regions:
    """At each scale, the `most` strongest keypoints of those on the set pixels of the mask `where`."""
    places = []
    for scale, zoom in zip(scales, ZOOMS):
        keypoints = find_keypoints(scale) * f32(zoom)
        places.append(keypoints[values_at(where, keypoints) > 0][:most])
    return describe(scales, places)


def describe(scales: list[np.ndarray], places: list[np.ndarray]) -> Regions:
    """The regions round each scale's (n, 2) places."""
    return join([_describe(*each) for each in zip(scales, ZOOMS, places)])


def join(parts: list[Regions]) -> Regions:
    return Regions(*map(np.concatenate, zip(*parts)))


def values_at(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    x, y = places.astype(int).clip(0, np.array(picture.shape[::-1]) - 1).T
    return picture[y, x]


def _describe(scale: np.ndarray, zoom: float, places: np.ndarray) -> Regions:
    keypoints = places / zoom
    directions, lengths = cast_rays(scale, keypoints)
    # The region length decides how much is cropped, from 10x10 to 20x20.
    forward = (directions * lengths.clip(SIDE, MAX_LENGTH)[:, None])[:, None]
    grid = keypoints[:, None] + ALONG * forward + ACROSS * forward[..., ::-1] * (-1, 1)
    windows = sample(scale - cv2.blur(scale, AVERAGING), grid)
    windows /= np.linalg.norm(windows, axis=1, keepdims=True) + f32(1e-6)
    zooms = np.full(len(places), zoom, f32)
    return Regions(places.astype(f32), directions, zooms, sample(scale, grid), windows)
