"""A detection's own points, for grasping."""

import numpy as np

from ..core.camera import Depth, Pinhole
from ..core.detection import Detection
from .locating import surface_of
from .support import noise_at

GRID = 200  # points along the outline's longer side at most
SLACK = 0.1  # share of the box by which they may stick out of it, as it leaves out a few strays


def cloud_of(detection: Detection, camera: Pinhole, depth: Depth) -> np.ndarray:
    """(n, 3) points in the optical frame, without its support and its neighbours."""
    if not (box := detection.location) or not (surface := surface_of(detection, camera, depth, GRID)):
        return np.empty((0, 3))
    points = np.concatenate([surface.points, surface.farther])
    local, noise = (points - box.centre) @ box.rotation, noise_at(box.centre[2])
    own = (abs(local) <= box.extent * (0.5 + SLACK) + noise).all(axis=1)
    stands = box.rotation[:, 2] @ box.centre < 0 and box.extent[2] > 4 * noise
    if stands:
        own &= local[:, 2] > noise - box.extent[2] / 2
    return points[own]
