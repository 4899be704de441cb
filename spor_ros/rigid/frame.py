"""The work on a frame that all rigid objects share."""

from functools import cached_property

import cv2
import numpy as np

from ..core.observation import Observation
from ..core.patches import warped
from ..space.ranges import ranges_of
from .colour import FRAME_BLUR, histogram, pack
from .light import estimate_gains, sample_pixels, to_opponent
from .points import ZOOM, X, Y, level_0, resample
from .pyramid import build_pyramid
from .search.ranging import narrowed, read_depth
from .search.regions import Edgels, find_edgels

OUTLINE_WIDTH = 4  # pixels of level 0 that the edgels of an outline are spread over
SHARP_ENOUGH = 0.85  # pixels of level 0 in one of a crop; with fewer, the whole picture shows more


class Frame:
    """A picture's colours and edges. Its light is corrected by `gains`, which are estimated unless given."""

    def __init__(self, seen: Observation, gains: np.ndarray | None = None) -> None:
        self._bgr, small = seen.bgr, seen.small
        self._depth = (
            (seen.once(ranges_of), float(seen.camera.matrix[0][0])) if seen.camera and seen.depth else None
        )
        self.scale = np.divide(seen.size, small.shape[1::-1])  # from level 0 to the picture, in x and y
        self.gains = estimate_gains(sample_pixels(small)) if gains is None else gains
        self.pyramid = build_pyramid(to_opponent(small, self.gains))
        self.colours = histogram(self.pyramid.bins[: small.shape[0] * small.shape[1] : 3], FRAME_BLUR)

    @cached_property
    def edgels(self) -> Edgels:
        """Only a search needs them; following a known pose does not."""
        return find_edgels(self.pyramid)

    def edgels_for(self, expected: np.ndarray) -> Edgels:
        """With less weight on those that depth rules out, for an object whose true size is known."""
        return narrowed(self.edgels, self._limits, expected) if self._depth and len(expected) else self.edgels

    @cached_property
    def _limits(self) -> np.ndarray:
        assert self._depth
        return read_depth(self.edgels.points, self._depth[0], self.scale[0], self._depth[1])

    def edgels_outside(self, outlines: list[np.ndarray]) -> np.ndarray:
        """Which edgels are clear of all these outlines in the picture."""
        free = np.ones(level_0(self.pyramid, self.pyramid.bins).shape, np.uint8)
        for outline in outlines:
            polygon = (outline / self.scale).astype(np.int32)
            cv2.polylines(cv2.fillPoly(free, [polygon], (0,)), [polygon], True, (0,), OUTLINE_WIDTH)
        points = self.edgels.points
        x, y = (points[[X, Y]] * points[ZOOM]).astype(int)
        return free.ravel()[np.ravel_multi_index((y, x), free.shape, "clip")]

    def crops(self, to_level_0: np.ndarray, side: int) -> np.ndarray:
        """The packed colours of the squares that some (crops, 2, 3) maps take into level 0."""
        crops, steps = resample(self.pyramid, to_level_0, side)
        for n, step in enumerate(steps.tolist()):
            if step < SHARP_ENOUGH:
                bgr = warped(self._bgr, to_level_0[n] * self.scale[:, None], (side, side))
                crops[n] = pack(to_opponent(bgr, self.gains))
        return crops

    def bins_at(self, points: np.ndarray) -> np.ndarray:
        """The colour bins at (n, 2) points of the picture."""
        bins = level_0(self.pyramid, self.pyramid.bins)
        x, y = (points / self.scale).astype(int).T
        return bins.ravel()[np.ravel_multi_index((y, x), bins.shape, "clip")]
