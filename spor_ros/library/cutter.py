"""Cutting out where a user aimed, in the way that suits the object's kind."""

from collections.abc import Callable

import numpy as np

from ..core.aim import Aim, listed
from ..core.camera import Depth, Pinhole, check_geometry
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
        check_geometry(camera, depth, bgr.shape[:2])
        mask, doubtful = recogniser_for(kind).cut_out(Observation(bgr, 0, camera, depth), aim)
        if doubtful:
            warn(DOUBT)
        return mask

    return cut
