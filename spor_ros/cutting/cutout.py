"""Cutting an object out of a picture, from a loose box or points, with depth if there is any."""

from contextlib import suppress

import numpy as np

from ..core.aim import Aim, Cut, corners_of, points_in
from ..core.camera import Pinhole
from ..core.observation import Observation
from ..errors import InputError
from .box import cut_in_box
from .click import cut_at
from .correcting import holds, patch_at, without
from .figure import Picture
from .relief import Relief, relief_at, relief_in


def cut_out(seen: Observation, aim: Aim) -> Cut:
    """The object at the first point, or else in the box or the picture. Other points then correct it."""
    size = np.array(seen.size)
    inside, outside = points_in(aim.point, size), points_in(aim.outside, size)
    mask, doubtful = _at(seen, inside[0]) if len(inside) else _in(seen, *corners_of(aim.box, size))
    for point in inside[1:]:
        if not holds(mask, point):
            mask = mask | _part_at(seen, point, mask)
    return Cut(without(seen.bgr, mask, outside, inside), doubtful)


def _at(seen: Observation, point: np.ndarray) -> Cut:
    relief = seen.depth and relief_at(seen.bgr, _camera(seen), seen.depth, point)
    return cut_at(_picture(seen, relief), point, relief)


def _in(seen: Observation, low: np.ndarray, high: np.ndarray) -> Cut:
    relief = seen.depth and relief_in(seen.bgr, _camera(seen), seen.depth, low, high)
    return cut_in_box(_picture(seen, relief), low, high, relief)


def _part_at(seen: Observation, point: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """What a further point adds: a thing of its own if it surely is one, or else a patch, such as a lid."""
    with suppress(InputError):
        if not (cut := _at(seen, point)).doubtful:
            return cut.mask
    return patch_at(seen.bgr, point, mask)


def _camera(seen: Observation) -> Pinhole:
    """Planes stay planes under a wrong focal length, so a guess will do."""
    return seen.camera or Pinhole.typical(*seen.size)


def _picture(seen: Observation, relief: Relief | None) -> Picture:
    return Picture(seen.bgr, relief.ground() if relief else None)
