"""Colours as tints: a change of exposure or white balance adds the same to each, whatever its colour.

A tint is brightness, warmth (red against blue) and greenness. Each is a logarithm of the light that
reached the camera. A frame's light is a change to all tints of the teaching picture, under one response.
"""

from typing import NamedTuple

import numpy as np

from ..core.jit import ONE, f32, inline, kernel
from .colour import TO_BGR

#: From the logarithms of blue, green and red to a tint.
TO_TINT = np.array([[1 / 3, 1 / 3, 1 / 3], [-1 / 2, 0, 1 / 2], [-1 / 3, 2 / 3, -1 / 3]])
_CENTRING = np.eye(3) - 1 / 3
#: Most cameras bend their response gently towards white, and some go straight until they clip. Both are
#: tried. A higher power bends later and more sharply.
RESPONSES, RESPONSE_CHANCES = np.array([[4.0], [30.0]]), (0.85, 0.15)
CLIPPING = np.array([[0.0], [0.4]])  # the spread of a logarithm that each has lost at white
DARKEST, BRIGHTEST = 2, 253  # grey levels, beyond which a channel says nothing more
# How one ribbon's colour varies under one light.
NOISE, GLARE = 2.0, 8.0  # grey levels: of each channel, and of all three at once
STRAY, SHADE = 0.04, 0.1  # logarithms: of each channel, and of all three at once
FADING = 0.2  # the share by which its saturation changes, as a thin thing takes on the backdrop's colour

#: (3, changes) of tint that are tried. Exposure goes from a quarter to four times the grey levels.
CHANGES = (np.mgrid[-7:8, -2:3, -1:2].reshape(3, -1) * [[0.2], [0.1], [0.1]]).astype(f32)
CHANGED_SPREAD, UNCHANGED_SPREAD = np.array([0.6, 0.1, 0.07]), np.array([0.15, 0.02, 0.02])
UNCHANGED = 0.15  # the chance that the light is still that of the teaching picture
FREEDOM = 9  # of Student's t, whose long tails forgive a colour that is measured badly
PEAK = 0.069  # of that density in three dimensions, at unit spread

# The colours of things in general: of any brightness, and mostly near grey.
BRIGHTNESS_RANGE, USUAL_SATURATION = 3.0, 0.2


class Tints(NamedTuple):
    means: np.ndarray  # (ribbons, responses, 3)
    covariances: np.ndarray  # (ribbons, responses, 3, 3); a channel near white or black is uncertain


def tints_of(colours: np.ndarray) -> Tints:
    """Of (ribbons, 3) points of the colour cone."""
    levels = (colours @ TO_BGR.T).clip(DARKEST, BRIGHTEST)[:, None]
    fullness = (levels / 255) ** RESPONSES
    logs = np.log(levels / 255) - np.log(1 - fullness) / RESPONSES
    strays = (NOISE / (levels * (1 - fullness))) ** 2 + STRAY**2 + (CLIPPING * fullness) ** 2
    glare, fading = GLARE / levels, FADING * (logs @ _CENTRING)
    together = SHADE**2 + _outer(glare) + _outer(fading)
    return Tints(logs @ TO_TINT.T, TO_TINT @ (np.eye(3) * strays[..., None] + together) @ TO_TINT.T)


def _outer(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., None] * vectors[..., None, :]


def squared_misses(taught: Tints, seen: Tints) -> np.ndarray:
    """(taught, seen): squared standard deviations between each pair, under one light and a usual camera."""
    misses = seen.means[:, 0] - taught.means[:, None, 0]
    covariances = seen.covariances[:, 0] + taught.covariances[:, None, 0]
    return (misses * np.linalg.solve(covariances, misses[..., None])[..., 0]).sum(axis=2)


def likeness(taught: Tints, seen: Tints) -> np.ndarray:
    """(taught, seen, lights): how much likelier a seen tint is from a taught one than from just anything."""
    return _likeness(*taught, *seen, CHANGES).reshape(len(taught.means), len(seen.means), len(ANY_LIGHT))


@kernel
def _likeness(
    taught: np.ndarray,
    taught_spread: np.ndarray,
    seen: np.ndarray,
    seen_spread: np.ndarray,
    changes: np.ndarray,
) -> np.ndarray:
    odds, spread = np.empty((len(taught), len(seen), len(RESPONSES), changes.shape[1]), f32), np.empty((3, 3))
    for k, n, response in np.ndindex(odds.shape[:3]):
        ours, theirs = taught[k, response], seen[n, response]
        for row, column in np.ndindex(3, 3):
            spread[row, column] = (
                taught_spread[k, response, row, column] + seen_spread[n, response, row, column]
            )
        miss = f32(theirs[0] - ours[0]), f32(theirs[1] - ours[1]), f32(theirs[2] - ours[2])
        # Of both, or a vivid thing would pass for a grey one by being rare.
        commonness = np.sqrt(_commonness(ours, spread) * _commonness(theirs, spread))
        _fill_densities(odds[k, n, response], miss, spread, changes, 1 / commonness)
    return odds


@inline
def _commonness(tint: np.ndarray, spread: np.ndarray) -> float:
    """The density of a tint among things in general, which are measured with this covariance too."""
    usual = USUAL_SATURATION**2 + spread[1, 1]
    saturation = tint[1] ** 2 + 0.75 * tint[2] ** 2  # squared, and so that all hues count alike
    return np.sqrt(usual / (usual + saturation) ** 3) / (2 * np.pi * BRIGHTNESS_RANGE)


@kernel
def _fill_densities(
    densities: np.ndarray,
    miss: tuple[float, float, float],
    spread: np.ndarray,
    changes: np.ndarray,
    factor: float,
) -> None:
    """Student's t of what each change leaves of the miss, times a factor. The covariance is split as LDL'."""
    first = spread[0, 0]
    l10, l20 = f32(spread[1, 0] / first), f32(spread[2, 0] / first)
    second = spread[1, 1] - l10 * l10 * first
    l21 = f32((spread[2, 1] - l20 * l10 * first) / second)
    third = spread[2, 2] - l20 * l20 * first - l21 * l21 * second
    peak = f32(factor * PEAK / np.sqrt(first * second * third))
    weights = f32(1 / (FREEDOM * first)), f32(1 / (FREEDOM * second)), f32(1 / (FREEDOM * third))
    for n in range(len(densities)):
        x = miss[0] - changes[0, n]
        y = miss[1] - changes[1, n] - l10 * x
        z = miss[2] - changes[2, n] - l20 * x - l21 * y
        fall = ONE / (ONE + weights[0] * x * x + weights[1] * y * y + weights[2] * z * z)
        densities[n] = peak * fall ** ((FREEDOM + 3) // 2)


def lights_near(change: np.ndarray) -> np.ndarray:
    """The chance of each light before any ribbon is seen, if about this change of tint is expected."""
    expected = change.clip(CHANGES.min(axis=1), CHANGES.max(axis=1))
    return _UNCHANGED_LIGHT + (1 - UNCHANGED) * _chances(expected, CHANGED_SPREAD)


def _chances(change: np.ndarray, spread: np.ndarray) -> np.ndarray:
    weights = np.exp(-(((CHANGES.T - change) / spread) ** 2).sum(axis=1) / 2)
    return np.outer(RESPONSE_CHANCES, weights / weights.sum()).ravel()


_UNCHANGED_LIGHT = UNCHANGED * _chances(np.zeros(3), UNCHANGED_SPREAD)
#: The chance of each light, when nothing hints at a change.
ANY_LIGHT = lights_near(np.zeros(3))
