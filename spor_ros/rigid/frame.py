"""The work on a frame that all rigid objects share."""

from functools import cached_property

import numpy as np

from ..core.observation import Observation
from ..space.ranges import ranges_of
from .colour import FRAME_BLUR, histogram
from .light import estimate_gains, sample_pixels, to_opponent
from .points import level_0
from .pyramid import build_pyramid
from .search.ranging import narrowed, read_depth
from .search.regions import Edgels, find_edgels


class Frame:
    """A picture's colours and edges. Its light is corrected by `gains`, which are estimated unless given."""

    def __init__(self, seen: Observation, gains: np.ndarray | None = None) -> None:
        small = seen.small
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

    def bins_at(self, points: np.ndarray) -> np.ndarray:
        """The colour bins at (n, 2) points of the picture."""
        bins = level_0(self.pyramid, self.pyramid.bins)
        x, y = (points / self.scale).astype(int).T
        return bins.ravel()[np.ravel_multi_index((y, x), bins.shape, "clip")]
