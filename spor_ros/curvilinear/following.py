"""A piece, followed through the picture past what breaks a segment: shade, highlights and crossings.

Each step goes where the last ones point, cuts across, and steers towards the ribbon if it is seen there.
"""

import numpy as np

from ..core.jit import HALF, ONE, ZERO, f32, inline, kernel
from .colour import colour_at, distance
from .curves import ARM, tangent
from .section import CORE, OUTSIDE, add_cut, contrast_at, mean_section, peak_offset, pitch_for, stride_for

SWAY = 4  # samples to either side at which the ribbon is sought
MIDDLE = OUTSIDE + SWAY  # of a section
MAX_STEPS = 600  # about three times across the picture
FULL_CONTRAST, NOISE = f32(45), f32(4)  # grey levels; a stronger ribbon may not change its colour more
MISMATCH = f32(0.8)  # the cost of a core that has changed by as much as the ribbon stands out
STIFFNESS = f32(0.17)  # the cost of a squared sample of sway, while the ribbon is in sight
MIN_FIT = f32(0.22)  # any less, and a mug's handle runs on into the shadow under the mug
# The shares of a miss that correct the place, the heading and the bend. A bend fades, as a cable's does.
PLACE_GAIN, HEADING_GAIN, BEND_GAIN, BEND_MEMORY = f32(0.7), f32(0.4), f32(0.08), f32(0.92)
ADAPTATION = f32(0.15)  # of the expected core at each step: stripes twist, and shade comes and goes
# A blind step adds to the doubt, and a step that sees takes one off. Points count once no doubt is left.
BLIND_DOUBT, MAX_DOUBT = 2, 16
CROSSING = 8  # steps, or about four widths, for which two ribbons may share their pixels
CLAIMED = 0.35  # widths on either side of an axis


@inline
def _fit(section: np.ndarray, middle: int, core: np.ndarray, usual_contrast: float) -> float:
    """About 1 for a ribbon at this sample that has the expected core, and stands out as much as before."""
    mismatch = ZERO
    for sample in range(len(core)):
        mismatch += distance(colour_at(section, middle - CORE + sample), colour_at(core, sample))
    scale, contrast = min(usual_contrast, FULL_CONTRAST) + NOISE, contrast_at(section, middle)
    return f32(3) * contrast / (contrast + contrast + scale) - MISMATCH * mismatch / f32(len(core)) / scale


@kernel
def _best_place(
    section: np.ndarray, core: np.ndarray, usual_contrast: float, stiffness: float
) -> tuple[int, float, float]:
    """The sample at which the ribbon most likely is, the fraction of a sample beyond it, and the merit."""
    best, best_merit, fraction, before, fit = MIDDLE, f32(-1e9), ZERO, ZERO, ZERO
    for place in range(MIDDLE - SWAY - 1, MIDDLE + SWAY):
        after = _fit(section, place + 1, core, usual_contrast)
        merit = fit - stiffness * f32(place - MIDDLE) ** 2
        if place > MIDDLE - SWAY and merit > best_merit:
            best, best_merit, fraction = place, merit, peak_offset(before, fit, after)
        before, fit = fit, after
    return best, fraction, best_merit


@inline
def _adapt(core: np.ndarray, section: np.ndarray, middle: int, share: float) -> None:
    for n in range(len(core)):
        for channel in range(3):
            core[n, channel] += share * (section[middle - CORE + n, channel] - core[n, channel])


@kernel
def follow(bgr: np.ndarray, claims: np.ndarray, piece: np.ndarray, width: float) -> np.ndarray:
    """The points that carry a ribbon on from the last point of `piece`, as far as it is seen.

    It claims its way as it goes, so a ring ends where it began.
    """
    pitch, stride, last = pitch_for(width), stride_for(width), len(piece) - 1
    section, core = np.empty((2 * MIDDLE + 1, 3), f32), np.zeros((2 * CORE + 1, 3), f32)
    mean_section(section, bgr, piece, ZERO, pitch)
    _adapt(core, section, MIDDLE, ONE)
    contrast, (along_x, along_y) = contrast_at(section, MIDDLE), tangent(piece, max(last + 1 - ARM, 0))
    x, y, heading, bend = piece[last, 0], piece[last, 1], np.arctan2(along_y, along_x), ZERO
    points, sure, blind, doubt, shared = np.empty((MAX_STEPS, 2), f32), 0, 0, 0, 0
    for step in range(MAX_STEPS):
        heading += bend
        along_x, along_y = np.cos(heading), np.sin(heading)
        x, y = x + stride * along_x, y + stride * along_y
        inside = 0 <= x <= bgr.shape[1] - 1 and 0 <= y <= bgr.shape[0] - 1
        if not inside or doubt > MAX_DOUBT or shared > CROSSING:
            break
        section[:] = 0
        for lead in (f32(-0.25) * stride, f32(0.25) * stride):
            at_x, at_y = x + lead * along_x, y + lead * along_y
            add_cut(section, bgr, at_x, at_y, -along_y * pitch, along_x * pitch, HALF)
        place, fraction, merit = _best_place(section, core, contrast, STIFFNESS / f32(1 + blind))
        if merit > MIN_FIT:
            miss = (f32(place - MIDDLE) + fraction) * pitch
            x, y = x - PLACE_GAIN * miss * along_y, y + PLACE_GAIN * miss * along_x
            turn = miss / (stride * (ONE + HALF * f32(blind)))
            heading, bend = heading + HEADING_GAIN * turn, BEND_MEMORY * bend + BEND_GAIN * turn
            blind, doubt = 0, max(doubt - 1, 0)
        else:
            blind, doubt = blind + 1, doubt + BLIND_DOUBT
        points[step, 0], points[step, 1] = x, y
        shared = shared + 1 if is_claimed(claims, x, y) else 0
        if not doubt:
            _adapt(core, section, place, ADAPTATION)
            contrast += ADAPTATION * (contrast_at(section, place) - contrast)
            sure = sure if shared else step + 1
        if 0 <= step - CROSSING < sure:
            claim(claims, points[step - CROSSING : step - CROSSING + 1], width)
    return points[:sure]


@inline
def is_claimed(claims: np.ndarray, x: float, y: float) -> bool:
    return claims[
        min(max(int(y + HALF), 0), len(claims) - 1), min(max(int(x + HALF), 0), claims.shape[1] - 1)
    ]


@kernel
def claim(claims: np.ndarray, points: np.ndarray, width: float) -> None:
    """Mark the middle of a ribbon as taken."""
    reach = max(round(CLAIMED * width), 1)
    for point in range(len(points)):
        x, y = int(points[point, 0] + HALF), int(points[point, 1] + HALF)
        for row in range(max(y - reach, 0), min(y + reach + 1, claims.shape[0])):
            for column in range(max(x - reach, 0), min(x + reach + 1, claims.shape[1])):
                claims[row, column] = True
