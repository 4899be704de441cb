"""Loading or compiling the kernels before the first frame, so that it is as quick as the rest."""

import cv2
import numpy as np

from ..core.view import View
from .competition import compete
from .fit.fitting import fit_model
from .frame import SMALLEST_OBJECT, Frame
from .model import Model
from .search.acceptance import accept
from .search.stages import search

_DISC = cv2.circle(np.zeros((96, 96), np.uint8), (48, 48), 20, (255,), cv2.FILLED)
_PICTURE = np.dstack([_DISC // 2, _DISC, 255 - _DISC])


def warm_up(model: Model | None = None) -> None:
    """Run every kernel of detection. Without a model, one is fitted, which runs those of teaching too."""
    model = model or fit_model([View(_PICTURE, _DISC)], scene_count=2)
    frame = Frame(_PICTURE, SMALLEST_OBJECT)
    compete(2 * accept("", model, search(model, frame), -1e3), frame)
