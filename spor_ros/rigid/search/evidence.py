"""Evidence for and against fitted poses: every cue, measured in one kernel."""

from collections.abc import Callable

import numpy as np

from ...core.jit import f32, inline, kernel
from ..pyramid import Pyramid
from ..templates import Templates
from .cues import CUES
from .look import Look, look_at_interiors, look_at_outlines

CUE_COUNT = len(CUES)


def _filler(first: int, end: int) -> Callable[[Look, np.ndarray], None]:
    """What fills those rows of (cues, candidates). numba cannot loop over functions, so they form a tree."""
    if end - first > 1:
        some, others = _filler(first, (first + end) // 2), _filler((first + end) // 2, end)

        def fill(look: Look, values: np.ndarray) -> None:
            some(look, values)
            others(look, values)

    else:
        measure_one = CUES[first].measure

        def fill(look: Look, values: np.ndarray) -> None:
            for n in range(values.shape[1]):
                values[first, n] = measure_one(look, n)

    return inline(fill)


_fill_all = _filler(0, CUE_COUNT)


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
