"""Evidence for and against fitted poses: every cue, measured in one kernel for each kind of look."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.jit import f32, inline, kernel
from ..closeups import Closeups, Surface
from ..pyramid import Pyramid
from ..templates import Templates
from .close_cues import CLOSE_CUES
from .close_look import CloseLook, look_closely
from .cues import CUES, Cue
from .look import Look, look_at_interiors, look_at_outlines

CUE_COUNT, CLOSE_CUE_COUNT = len(CUES), len(CLOSE_CUES)


def _filler(cues: list[Cue], first: int, end: int) -> Callable[[Any, np.ndarray], None]:
    """What fills those rows of (cues, candidates). numba cannot loop over functions, so they form a tree."""
    if end - first > 1:
        some, others = _filler(cues, first, (first + end) // 2), _filler(cues, (first + end) // 2, end)

        def fill(look: Any, values: np.ndarray) -> None:
            some(look, values)
            others(look, values)

    else:
        measure_one = cues[first].measure

        def fill(look: Any, values: np.ndarray) -> None:
            for n in range(values.shape[1]):
                values[first, n] = measure_one(look, n)

    return inline(fill)


_fill_all, _fill_all_closely = _filler(CUES, 0, CUE_COUNT), _filler(CLOSE_CUES, 0, CLOSE_CUE_COUNT)


@kernel
def measure(
    pyramid: Pyramid,
    likelihood: np.ndarray,
    templates: Templates,
    views: np.ndarray,
    poses: np.ndarray,
    odds: np.ndarray,
) -> np.ndarray:
    """(cues, poses) values of CUES."""
    outlines = look_at_outlines(pyramid, likelihood, templates.outline, views, poses)
    interiors = look_at_interiors(pyramid, likelihood, templates, views, poses)
    values = np.empty((CUE_COUNT, len(views)), f32)
    _fill_all(Look(*(outlines + interiors + (poses, odds, views, templates))), values)
    return values


@kernel
def measure_closely(
    crops: Surface,
    likelihood: np.ndarray,
    frame_colours: np.ndarray,
    own_colours: np.ndarray,
    closeups: Closeups,
    views: np.ndarray,
) -> np.ndarray:
    """(cues, crops) values of CLOSE_CUES."""
    common = typical = f32(0)
    for i in range(len(likelihood)):
        common, typical = common + likelihood[i] * frame_colours[i], typical + likelihood[i] * own_colours[i]
    pixels, rest = look_closely(crops, likelihood, closeups, views), (common, typical, views, closeups)
    values = np.empty((CLOSE_CUE_COUNT, len(views)), f32)
    _fill_all_closely(CloseLook(*(pixels + rest)), values)
    return values
