"""Keeping only the views that add something: those that no turn or zoom of another one gives."""

import cv2
import numpy as np

from ..core.view import View

MAX_KEPT = 24  # from one stream
TURNS, RINGS = 72, 16
REACH = 1.3  # of the rings, in roots of the object's area
# The share of the object that must differ: for another view, about 12 degrees on, and for another side.
NEW_VIEW, NEW_SIDE = 0.02, 0.05


class Collection:
    """When it is full, the view most like another makes way, and it becomes that much choosier."""

    def __init__(self, known: list[View], room: int) -> None:
        self.views: list[View] = []
        self._room, self._known, self._bar = room, len(known), NEW_VIEW
        self._looks: list[np.ndarray] = []
        self._sides: list[np.ndarray] = []
        for view in known:
            self._note(view)

    @property
    def sides(self) -> int:
        return len(self._sides)

    def is_new(self, view: View) -> bool:
        return _difference(_look_of(view), self._looks) > self._bar

    def add(self, view: View) -> None:
        self.views.append(view)
        self._note(view)
        if len(self.views) > self._room:
            looks = self._looks
            gaps = [_difference(looks[n], looks[:n] + looks[n + 1 :]) for n in range(self._known, len(looks))]
            dullest, self._bar = int(np.argmin(gaps)), max(self._bar, min(gaps))
            del self.views[dullest], looks[self._known + dullest]

    def _note(self, view: View) -> None:
        self._looks.append(look := _look_of(view))
        if _difference(look, self._sides) > NEW_SIDE:
            self._sides.append(look)


def _look_of(view: View) -> np.ndarray:
    """(turns, features): cover and shading in polar coordinates, of unit energy for the cover."""
    x, y, width, height = cv2.boundingRect(view.mask)
    mask, bgr = view.mask[y : y + height, x : x + width], view.bgr[y : y + height, x : x + width]
    cover, lightness = mask / np.float32(255), np.log(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY) + np.float32(12))
    layers = np.dstack([cover, cover * (lightness - lightness[mask > 0].mean())])
    zoom = RINGS / (REACH * cover.sum() ** 0.5)
    layers = cv2.resize(
        layers, [max(round(zoom * side), 1) for side in (width, height)], None, 0, 0, cv2.INTER_AREA
    )
    layers = np.pad(layers, ((2, 2), (2, 2), (0, 0)))  # OpenCV would take two columns for a list of points
    moments = cv2.moments(layers[..., 0])
    centre = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    polar = cv2.warpPolar(
        layers, (2 * RINGS, TURNS), centre, 2 * RINGS, cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    )
    polar *= np.sqrt(np.arange(2 * RINGS))[:, None]  # outer rings hold more of the picture
    return np.fft.rfft(polar.reshape(TURNS, -1) / np.linalg.norm(polar[..., 0]), axis=0)


def _difference(look: np.ndarray, others: list[np.ndarray]) -> float:
    """The least squared distance from any of the others at any turn."""
    stack = np.array([look, *others])
    products = np.fft.irfft((stack * look.conj()).sum(axis=2), axis=1).max(axis=1)
    energies = np.fft.irfft((abs(stack) ** 2).sum(axis=2), axis=1)[:, 0]
    return float((energies[0] + energies - 2 * products)[1:].min(initial=np.inf))
