"""Telling a view of something else, as a wrong click gives, from another side of an object.

Only colours count, because another side may have any shape.
"""

from collections.abc import Sequence

import numpy as np

from ..core.images import grow, is_grey
from ..core.view import View
from ..rigid.light import NO_GAIN, OPPONENT_AXES, estimate_gains, sample_pixels

SAMPLES = 100  # pixels of each view
COMMON = 10  # samples that make a colour more than a highlight or a slip of the mask
RIM = 0.05  # that is left out, in roots of the area: it is mixed with the surroundings
BLACK_OFFSET = 25  # keeps the logarithm from amplifying the noise in dark objects
LIGHTNESS_WEIGHT = 0.2  # light changes it far more than it changes hue
VIVID = 0.5  # beyond this saturation, which cameras disagree on, mostly the hue counts
# Real objects stay within 0.16 from any side, at 0.4 to 2 times the exposure and under warm or cool lamps.
UNLIKE = 0.18


def find_strangers(new: Sequence[View], known: Sequence[View]) -> list[int]:
    """The indices of the new views that are like no known view, directly or by way of other new ones.

    With none known, those that are like no other, provided that some are alike.
    """
    palettes = [_Palette(view) for view in new]
    if not known:
        loners = [
            index
            for index, palette in enumerate(palettes)
            if not any(palette.resembles(other) for other in palettes if other is not palette)
        ]
        return loners if len(loners) < len(new) else []

    strangers, vouchers = list(range(len(new))), [_Palette(view) for view in known]
    while strangers and vouchers:
        voucher = vouchers.pop()
        for index in [each for each in strangers if palettes[each].resembles(voucher)]:
            strangers.remove(index)
            vouchers.append(palettes[index])
    return strangers


class _Palette:
    """A view's colours as they were seen, and as they would be under a white lamp."""

    def __init__(self, view: View) -> None:
        core = grow(view.mask, -max(int(RIM * np.count_nonzero(view.mask) ** 0.5), 1))
        pixels = view.bgr[(core if core.any() else view.mask) > 0]
        pixels = pixels[np.linspace(0, len(pixels) - 1, SAMPLES).astype(int)].astype(float)
        surroundings = sample_pixels(view.bgr)[:, sample_pixels(view.mask[..., None])[0] == 0]
        gains = estimate_gains(surroundings) if surroundings.size else NO_GAIN
        self._grey = is_grey(view.bgr)
        self._colours = _to_colours(pixels), _to_colours(pixels * gains)

    def resembles(self, other: "_Palette") -> bool:
        """Either light will do: a coloured table misleads the estimate of the lamp."""
        channels = 1 if self._grey or other._grey else 3
        pairs = zip(self._colours, other._colours)
        return any(_distance(ours[:, :channels], theirs[:, :channels]) < UNLIKE for ours, theirs in pairs)


def _to_colours(pixels: np.ndarray) -> np.ndarray:
    """From (n, 3) BGR to lightness and two axes of hue, in which equal distances matter equally."""
    colours = np.log(pixels + BLACK_OFFSET) @ OPPONENT_AXES[:, :3].T
    colours[:, 0] *= LIGHTNESS_WEIGHT
    colours[:, 1:] /= np.hypot(1, np.linalg.norm(colours[:, 1:], axis=1, keepdims=True) / VIVID)
    return colours


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    """How far half of either's colours are from a common colour of the other. The rest may be new."""
    distances = np.linalg.norm(first[:, None] - second, axis=2)
    return min(float(np.median(np.sort(each)[:, COMMON])) for each in (distances, distances.T))
