"""What can be wrong with a teaching view."""

import cv2
import numpy as np

from ..core.images import filtering, grow
from ..core.view import View
from ..media.sheets import window_round
from ..rigid.sprites import SPRITE_SIZE

ADVICE = {
    "small": "the object is small: show it closer",
    "blurred": "the object is blurred: hold it still, and in focus",
    "cut off": "the picture's border cuts the object off: show all of it",
}
SMALL = 40  # pixels on the longer side
MAX_CONTACT = 0.3  # length along the picture's border, in roots of the area
FINE, COARSE = 0.7, 2.5  # blurs, in sprite pixels
# An edge's slope under the fine blur over that under the coarse; a ramp has 1. Milder blur costs nothing.
MIN_SHARPNESS = 1.45


def flaws_of(view: View, solid: bool = True) -> dict[str, str]:
    """Advice for each flaw. What is not `solid` is a cable, which may run out of the picture."""
    found = {"small": max(cv2.boundingRect(view.mask)[2:]) < SMALL}
    if solid:
        mask = view.mask > 0
        contact = max(np.count_nonzero(edge) for edge in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
        found["cut off"] = contact > MAX_CONTACT * mask.sum() ** 0.5
        found["blurred"] = _sharpness(view) < MIN_SHARPNESS
    return {flaw: ADVICE[flaw] for flaw in ADVICE if found.get(flaw)}


def _sharpness(view: View) -> float:
    """Of the object's strongest edges."""
    window = window_round(cv2.boundingRect(view.mask))
    zoom = min(SPRITE_SIZE / np.count_nonzero(view.mask) ** 0.5, 1)
    bgr, cover = (cv2.resize(each[window], None, None, zoom, zoom, filtering(zoom)) for each in view[:2])
    mask, lab = (cover >= cover.max() / 2).view(np.uint8), cv2.cvtColor(bgr, cv2.COLOR_BGR2LAB)
    fine, coarse = (grow(_slopes(lab, blur), 1) for blur in (FINE, COARSE))
    near = grow(mask, 2) > 0
    return float((np.percentile(fine[near], 95) + 1e-3) / (np.percentile(coarse[near], 95) + 1e-4))


def _slopes(lab: np.ndarray, blur: float) -> np.ndarray:
    smooth = cv2.GaussianBlur(lab.astype(np.float32), (0, 0), blur)
    return np.linalg.norm(np.dstack([cv2.Sobel(smooth, -1, x, 1 - x, scale=1 / 8) for x in (0, 1)]), axis=2)
