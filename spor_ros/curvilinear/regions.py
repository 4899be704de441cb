"""Every curvilinear region of a picture: the stages, called in order."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ..core.images import as_bgr, shrunk_to
from .brightening import brightened, relit
from .colour import to_bgr
from .curves import offset
from .flanks import without_flanks
from .growth import Pieces, grow
from .linking import LINKABLE, link
from .properties import MIN_RATIO
from .resuming import pieces_near
from .ribbon import Ribbon, measure
from .segmentation import segment
from .skeleton import skeleton_of
from .tracing import trace

MAX_PIXELS = 640 * 480  # a larger picture is shrunk to this
SEGMENT_ZOOM = 0.5  # segments only have to start a ribbon, which is then followed in full detail
MIN_LENGTH = 10  # pixels, as in the paper
MIN_PROMINENCE = 0.8  # to be listed, with nothing known of what is sought
FAINT = 0.04  # the least prominence of a region that a model may vouch for


@dataclass(frozen=True, eq=False)
class Region:
    """A ribbon, placed in its picture's pixels. Pixel (0, 0) spans 0 to 1."""

    ribbon: Ribbon  #: at the working size
    scale: np.ndarray  #: from the working size to the picture, in x and y

    @property
    def axis(self) -> np.ndarray:
        return self._placed(self.ribbon.axis)

    @property
    def outline(self) -> np.ndarray:
        """A polygon: along the left border, and back along the right."""
        half = np.full(len(self.ribbon.axis), self.ribbon.width / 2, np.float32)
        left, right = (offset(self.ribbon.axis, side) for side in (-half, half))
        return self._placed(np.vstack([left, right[::-1]]))

    @property
    def width(self) -> float:
        return self.ribbon.width * float(self.scale.mean())

    @property
    def length(self) -> float:
        return self.ribbon.length * float(self.scale.mean())

    def share_on(self, mask: np.ndarray) -> float:
        """The mean along the axis of a picture-sized mask of 0 to 1."""
        columns, rows = np.clip(self.axis.astype(int), 0, np.subtract(mask.shape[::-1], 1)).T
        return float(mask[rows, columns].mean())

    def to_json(self) -> dict[str, Any]:
        return {
            "axis": self.axis.astype(float).round(1).tolist(),
            "length": round(self.length, 1),
            "width": round(self.width, 1),
            "rgb": to_bgr(self.ribbon.colour)[::-1].round().astype(int).tolist(),
            "prominence": round(self.ribbon.prominence, 2),
        }

    def _placed(self, points: np.ndarray) -> np.ndarray:
        return ((points + 0.5) * self.scale).astype(np.float32)


def find_regions(
    image: np.ndarray, min_prominence: float = MIN_PROMINENCE, max_pixels: float = MAX_PIXELS
) -> list[Region]:
    """The curvilinear regions of a BGR or grey picture, the most prominent first."""
    bgr = _at_working_size(as_bgr(image), max_pixels)
    if min(bgr.shape[:2]) * SEGMENT_ZOOM < 2:
        return []
    (bgr, gain), scale = brightened(bgr), np.divide(image.shape[1::-1], bgr.shape[1::-1])
    return [
        Region(relit(each, 1 / gain), scale) for each in _ribbons_from(_pieces_of(bgr), bgr, min_prominence)
    ]


def follow_regions(image: np.ndarray, known: list[tuple[Region, np.ndarray]]) -> list[Region]:
    """The regions near those of the last frame, each given with its expected move. Nothing is segmented."""
    if not known:
        return []
    (bgr, gain), scale = brightened(_at_working_size(image, MAX_PIXELS)), known[0][0].scale
    pieces = pieces_near(bgr, [(relit(region.ribbon, gain), drift / scale) for region, drift in known])
    return [Region(relit(each, 1 / gain), scale) for each in _ribbons_from(pieces, bgr, FAINT)]


def _at_working_size(bgr: np.ndarray, max_pixels: float) -> np.ndarray:
    """Contiguous and writeable, as the kernels are compiled for, but not copied without need."""
    fits = bgr.shape[0] * bgr.shape[1] <= max_pixels
    return np.require(bgr, requirements=["C", "W"]) if fits else shrunk_to(bgr, max_pixels)


def _ribbons_from(pieces: Pieces, bgr: np.ndarray, min_prominence: float) -> list[Ribbon]:
    # Pieces of skeleton that pass the paper's tests, each followed as far as its ribbon goes.
    traced = [(measure(bgr, path, width), novelty) for path, width, novelty in trace(bgr, pieces)]
    # A pen that lies along a stripe of a cloth is no flank of that stripe, however prominent it is.
    traced.sort(key=lambda each: -each[0].prominence * each[1])
    ribbons = without_flanks([each for each, _ in traced if each.prominence > min(min_prominence, LINKABLE)])
    # Close ends are linked, and what is still short or faint is dropped.
    ribbons = [_joined(bgr, ribbons, chain) for chain in link(ribbons)]
    return [
        each
        for each in sorted(ribbons, key=lambda each: -each.prominence)
        if each.prominence > min_prominence and each.length >= max(MIN_LENGTH, MIN_RATIO * each.width)
    ]


def _pieces_of(bgr: np.ndarray) -> Pieces:
    segments = segment(cv2.resize(bgr, None, None, SEGMENT_ZOOM, SEGMENT_ZOOM))
    points, spans, widths = grow(segments, *skeleton_of(segments))
    return Pieces((points + 0.5) / SEGMENT_ZOOM - 0.5, spans, widths / SEGMENT_ZOOM)


def _joined(bgr: np.ndarray, ribbons: list[Ribbon], chain: list[tuple[int, bool]]) -> Ribbon:
    best = max((ribbons[n] for n, _ in chain), key=lambda each: each.prominence)
    if len(chain) == 1:
        return best
    path = np.vstack([ribbons[n].axis[:: -1 if backwards else 1] for n, backwards in chain])
    whole = measure(bgr, path, best.width)
    return whole._replace(prominence=max(whole.prominence, best.prominence))
