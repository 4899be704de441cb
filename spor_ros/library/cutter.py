"""Cutting out where a user aimed, in the way that suits the object's kind."""

from collections.abc import Callable

import numpy as np

from ..core.aim import Aim, listed
from ..core.camera import Depth, Pinhole
from ..core.observation import Observation
from ..cutting.views import Cutter
from ..errors import InputError
from ..recognisers import recogniser_for

DOUBT = "the outline may not be the object's: check it, and use a closer box, more points, or a mask"


def cutter(
    kind: str,
    aim: Aim,
    camera: Pinhole | None = None,
    depth: Depth | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> Cutter:
    """What turns a BGR picture into the mask of the object. `warn` hears of a doubtful one."""
    if aim.box is not None and len(listed(aim.point)):
        raise InputError("give a box or a point, not both")

    def cut(bgr: np.ndarray) -> np.ndarray:
        _check_geometry(camera, depth, bgr.shape[:2])
        mask, doubtful = recogniser_for(kind).cut_out(Observation(bgr, 0, camera, depth), aim)
        if doubtful:
            warn(DOUBT)
        return mask

    return cut


def _check_geometry(camera: Pinhole | None, depth: Depth | None, shape: tuple[int, ...]) -> None:
    if not isinstance(camera, Pinhole | None):
        raise InputError(f"`camera` must be a Pinhole, not {type(camera).__name__}")
    if not isinstance(depth, Depth | None):
        raise InputError(f"`depth` must be a Depth, not {type(depth).__name__}")
    if depth and np.shape(depth.values) != shape:
        raise InputError(f"the depth has shape {np.shape(depth.values)}, but its picture has {shape}")
