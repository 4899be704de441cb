"""The colours of a teaching picture's ribbons, and which of a frame's ribbons has the object's.

A bright red cable looks like a dim orange one. But a frame has only one light. So the other ribbons
of the teaching picture, its companions, tell the light wherever they are seen again, and are not
taken for the object.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.jit import ONE, ZERO, f32, kernel
from .colour import Colour
from .light import Tints, likeness, squared_misses, tints_of
from .ribbon import Ribbon

MAX_COMPANIONS = 8
MIN_COMPANION = 0.5  # prominence; a fainter ribbon may not be found again
TWIN = 6.0  # squared standard deviations within which nine in ten ribbons of the object's own colour lie
CLEAR = 1.0  # the prominence at which a ribbon is as likely a thing as a shadow, a crack or a rim
GREY, GREY_LUCK = 0.1, 10.0  # a companion within about this tint of grey has such odds with some rim or other
TINY = f32(1e-15)  # odds that keep a sum of them from being zero


class Palettes(NamedTuple):
    """One for each teaching picture, end to end. Each is the object's colour, and then its companions'."""

    tints: Tints
    ends: np.ndarray  # (pictures,) the row after each one's last


def palette_of(own: Colour, others: list[Ribbon]) -> np.ndarray:
    """(colours, 3), from the picture's other ribbons, the most prominent first."""
    colours = np.array([own, *(each.colour for each in others if each.prominence > MIN_COMPANION)])
    unlike = squared_misses(tints_of(colours[:1]), tints_of(colours))[0] > TWIN
    return np.vstack([own, colours[unlike][:MAX_COMPANIONS]])


def join(palettes: list[np.ndarray]) -> Palettes:
    return Palettes(tints_of(np.vstack(palettes)), np.cumsum([len(each) for each in palettes]))


def clearness(prominences: np.ndarray, clear: float = CLEAR) -> np.ndarray:
    """From 0 for a smear to 1 for what is surely a thing."""
    return prominences**2 / (prominences**2 + clear**2)


def weigh(
    palettes: Palettes, seen: Tints, shapely: np.ndarray, prominences: np.ndarray, lights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The chance that each ribbon of a frame is the object, and the chances of the lights by its companions.

    `shapely` is from 0 to 1 for each ribbon, by all but its colour. The chances of the `lights` before
    this frame are (pictures, lights), as are those after it.
    """
    odds, clear = likeness(palettes.tints, seen), clearness(prominences)
    chances, told = np.zeros(len(clear)), lights.copy()
    for n, (first, end) in enumerate(pairwise([0, *palettes.ends.tolist()])):
        luck = _luck(palettes.tints.means[first + 1 : end, 0])
        chances = np.maximum(chances, _weigh(odds[first:end], shapely, clear, luck, told[n]))
    return chances, told


def _luck(companions: np.ndarray) -> float:
    """The support that companions with these (companions, 3) tints get by chance, in any cluttered room."""
    return float(GREY_LUCK ** np.exp(-((companions[:, 1:] / GREY) ** 2).sum(axis=1) / 2).sum())


@kernel
def _weigh(
    odds: np.ndarray, shapely: np.ndarray, clear: np.ndarray, luck: float, lights: np.ndarray
) -> np.ndarray:
    """The chances for one palette, from its (taught, seen, lights) odds. The `lights` are updated in place.

    The companions may all be absent, as in another room. Then what matches them does so by chance.
    """
    for k, n in np.ndindex(odds.shape[:2]):
        weight = f32(clear[n] if k else shapely[n])
        for light in range(len(lights)):
            odds[k, n, light] = weight * odds[k, n, light] + TINY
    best, support = _best_fits(odds)
    # How much each light is believed with the companions present, and with them absent.
    present, absent = lights.copy(), lights * luck
    for k, light in np.ndindex(len(odds) - 1, len(lights)):
        present[light] *= support[k + 1, light]
    lights[:] = (present + absent) / (present.sum() + absent.sum())
    present, absent = present * support[0], absent * support[0]
    total = present.sum() + absent.sum()
    return _own_shares(odds, best, (present / total).astype(f32), (absent / total).astype(f32))


@kernel
def _best_fits(odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both (taught, lights): each colour's best odds with any ribbon, and its support for that light.

    For support, a ribbon is shared among the colours that it fits, or a light that turns all white would win.
    """
    taught, seen, lights = odds.shape
    best, support, total = (
        np.zeros((taught, lights), f32),
        np.ones((taught, lights), f32),
        np.empty(lights, f32),
    )
    for n in range(seen):
        total[:] = 0
        for k in range(taught):
            for light in range(lights):
                total[light] += odds[k, n, light]
        for k in range(taught):
            for light in range(lights):
                fit = odds[k, n, light]
                best[k, light] = max(best[k, light], fit)
                support[k, light] = max(support[k, light], ONE + fit * fit / total[light])
    return best, support


@kernel
def _own_shares(odds: np.ndarray, best: np.ndarray, present: np.ndarray, absent: np.ndarray) -> np.ndarray:
    """For each ribbon, the chance that it is the object, and neither a companion nor a stranger.

    A colour has less claim to a ribbon if it fits another one better.
    """
    shares, companions = np.zeros(odds.shape[1]), np.empty(len(present), f32)
    for n in range(len(shares)):
        companions[:], share = 0, ZERO
        for k in range(1, len(odds)):
            for light in range(len(present)):
                companions[light] += odds[k, n, light] / (ONE + max(best[k, light] - odds[k, n, light], ZERO))
        for light in range(len(present)):
            own = odds[0, n, light] * odds[0, n, light] / best[0, light]
            share += own * (present[light] / (ONE + own + companions[light]) + absent[light] / (ONE + own))
        shares[n] = share
    return shares
