"""Section 5: affine views of an object."""

import numpy as np

from ..core.jit import f32
from ..rigid.fit.synthesis import HEIGHT, Scene, Synthesiser
from ..rigid.sprites import SPRITE_SIZE

MARGIN = 16  # pixels of backdrop round the view


class AffineSynthesiser(Synthesiser):
    def affine_view(self, view: int, size: float) -> Scene:
        """One view alone, at any turn and neither bent nor hidden, on a canvas just large enough."""
        cutout = self._cutouts[view]
        side = min(int(np.hypot(*cutout.mask.shape) * size / SPRITE_SIZE) + 2 * MARGIN, HEIGHT)
        canvas = self._canvas(side, side)
        pose = np.column_stack([self._deform(self._clutter.turn(), size), (side / 2, side / 2)])
        self._paste(canvas, cutout, pose, max_bend=0)
        return Scene(self._add_grain(canvas), view, np.array([pose], f32))
