"""What can be wrong with a teaching view."""

import cv2
import numpy as np

from ..recognition.sprites import SPRITE_SIZE, View, filtering, grow

ADVICE = {
    "small": "the object is small: show it closer",
    "blurred": "the object is blurred: hold it still, and in focus",
    "cut off": "the picture's border cuts the object off: show all of it",
    "badly cut out": "the outline misses the object's edges: use a closer box, a plainer surface, or a mask",
}
SMALL = 40  # pixels on the longer side
MAX_CONTACT = 0.3  # length along the picture's border, in roots of the area
FINE, COARSE = 0.7, 2.5  # blurs, in sprite pixels
MIN_SHARPNESS = (
    1.6  # slope under the fine blur over that under the coarse: 2.6 for a perfect step, 1 for a ramp
)
FAINT = 2.5  # a slope, in Lab units for each pixel, below which there is no edge
MAX_ASTRAY = 0.3  # share of the outline without an edge


def flaws_of(view: View, outlined: bool = True) -> dict[str, str]:
    """Advice for each flaw. A cable is not `outlined`: shrinking it like a solid would blur it."""
    solid = view.mask > 0
    contact = max(np.count_nonzero(edge) for edge in (solid[0], solid[-1], solid[:, 0], solid[:, -1]))
    found = {"small": max(cv2.boundingRect(view.mask)[2:]) < SMALL}
    if outlined:
        fine, coarse = _slopes_on_outline(view)
        blurred = np.median(fine / (coarse + 1e-6)) < MIN_SHARPNESS
        astray = np.mean(fine < FAINT) > MAX_ASTRAY
        found |= {
            "cut off": contact > MAX_CONTACT * solid.sum() ** 0.5,
            "blurred": bool(blurred and not (astray and np.median(coarse) < FAINT / 2)),
        }
        found["badly cut out"] = bool(astray and not found["blurred"])
    return {flaw: ADVICE[flaw] for flaw in ADVICE if found.get(flaw)}


def _slopes_on_outline(view: View) -> list[np.ndarray]:
    """The steepest change of colour near each point of the outline, under a fine blur and a coarse one."""
    zoom = min(SPRITE_SIZE / np.count_nonzero(view.mask) ** 0.5, 1)
    bgr, mask = (cv2.resize(each, None, None, zoom, zoom, filtering(zoom)) for each in view)
    solid = (mask >= mask.max() / 2).astype(np.uint8)
    outline = solid > grow(solid, -1) if not solid.all() else solid > 0
    lab, slopes = cv2.cvtColor(bgr, cv2.COLOR_BGR2LAB).astype(np.float32), []
    for blur in FINE, COARSE:
        smooth = cv2.GaussianBlur(lab, (0, 0), blur)
        slope = np.hypot(
            *(np.linalg.norm(cv2.Sobel(smooth, -1, x, 1 - x, scale=1 / 8), axis=2) for x in (0, 1))
        )
        slopes.append(grow(slope, 1)[outline])
    return slopes
