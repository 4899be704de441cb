"""A piece, followed through the picture past what breaks a segment: shade, highlights and crossings."""

import numpy as np

from ..recognition.jit import HALF, ONE, ZERO, f32, inline, kernel
from .colour import colour_at, distance
from .curves import tangent
from .section import CORE, OUTSIDE, add_cut, contrast_at, mean_section, peak_offset, pitch_for, stride_for

SWAY = 4  # samples to either side at which the ribbon is sought
MAX_STEPS = 600
MAX_BLIND_STEPS = 8  # about three widths: a slanting crossing
CONFIRMING_STEPS = 3  # after a gap, before the far side is believed
FULL_CONTRAST = f32(45)  # grey levels; more is no surer
NOISE = f32(4)
MIN_FIT = f32(0.15)
STIFFNESS = f32(0.12)
POSITION_GAIN, HEADING_GAIN, BEND_GAIN = f32(0.7), f32(0.4), f32(0.08)
BEND_MEMORY = f32(0.92)
ADAPTATION = f32(0.15)
MISMATCH = f32(0.8)


@inline
def _fit(section: np.ndarray, middle: int, core: np.ndarray, usual_contrast: float) -> float:
    """Up to 1, for a ribbon at this sample that has the expected core and stands out as much as before."""
    mismatch = ZERO
    for sample in range(len(core)):
        mismatch += distance(colour_at(section, middle - CORE + sample), colour_at(core, sample))
    scale = min(usual_contrast, FULL_CONTRAST) + NOISE
    contrast = contrast_at(section, middle)
    standing = f32(1.5) * contrast / (contrast + HALF * scale)
    return standing - MISMATCH * mismatch / f32(len(core)) / scale


@kernel
def _best_sway(
    section: np.ndarray, core: np.ndarray, usual_contrast: float, stiffness: float, fits: np.ndarray
) -> tuple[int, float, float]:
    """The sample at which the ribbon most likely is, the fraction of a sample beyond it, and the fit."""
    best, best_merit = SWAY, f32(-1e9)
    for place in range(2 * SWAY + 1):
        fits[place] = _fit(section, OUTSIDE + place, core, usual_contrast)
        merit = fits[place] - stiffness * f32(place - SWAY) ** 2
        if 0 < place < 2 * SWAY and merit > best_merit:
            best, best_merit = place, merit
    return OUTSIDE + best, peak_offset(fits[best - 1], fits[best], fits[best + 1]), best_merit


@inline
def _adapt(core: np.ndarray, section: np.ndarray, middle: int, share: float) -> None:
    for sample in range(len(core)):
        for channel in range(3):
            core[sample, channel] += share * (
                section[middle - CORE + sample, channel] - core[sample, channel]
            )


@kernel
def follow(bgr: np.ndarray, owners: np.ndarray, piece: np.ndarray, width: float) -> np.ndarray:
    """The points that carry a ribbon on from the last point of `piece`, as far as it is seen."""
    pitch, stride, last = pitch_for(width), stride_for(width), len(piece) - 1
    section = mean_section(bgr, piece[max(last - 8, 0) :], ZERO, pitch, OUTSIDE + SWAY)
    core, fits = np.zeros((2 * CORE + 1, 3), f32), np.empty(2 * SWAY + 1, f32)
    _adapt(core, section, OUTSIDE + SWAY, ONE)
    usual_contrast = contrast_at(section, OUTSIDE + SWAY)
    along_x, along_y = tangent(piece, last, 4)
    x, y, heading, bend = piece[last, 0], piece[last, 1], np.arctan2(along_y, along_x), ZERO
    points, seen, blind, doubt, shared = np.empty((MAX_STEPS, 2), f32), 0, 0, 0, 0
    for step in range(MAX_STEPS):
        heading += bend
        along_x, along_y = np.cos(heading), np.sin(heading)
        x, y = x + stride * along_x, y + stride * along_y
        if not (0 <= x <= bgr.shape[1] - 1 and 0 <= y <= bgr.shape[0] - 1) or doubt > 2 * MAX_BLIND_STEPS:
            break
        section[:] = 0
        for lead in (f32(-0.25) * stride, f32(0.25) * stride):
            add_cut(
                section, bgr, x + lead * along_x, y + lead * along_y, -along_y * pitch, along_x * pitch, HALF
            )
        middle, fraction, fit = _best_sway(section, core, usual_contrast, STIFFNESS / f32(1 + blind), fits)
        if fit > MIN_FIT:
            miss = (f32(middle - OUTSIDE - SWAY) + fraction) * pitch
            x, y = x - POSITION_GAIN * miss * along_y, y + POSITION_GAIN * miss * along_x
            turn = miss / (stride * f32(1 + HALF * blind))
            heading, bend = heading + HEADING_GAIN * turn, BEND_MEMORY * bend + BEND_GAIN * turn
            blind, doubt = 0, max(min(doubt - 2, 2 * CONFIRMING_STEPS), 0) if doubt < 0 else max(doubt - 3, 0)
            if not doubt:
                _adapt(core, section, middle, ADAPTATION)
                usual_contrast += ADAPTATION * (contrast_at(section, middle) - usual_contrast)
        else:
            blind, doubt = blind + 1, doubt + 2
        points[step, 0], points[step, 1] = x, y
        taken = owners[min(max(round(y), 0), len(owners) - 1), min(max(round(x), 0), owners.shape[1] - 1)]
        shared = shared + 1 if taken else 0
        if shared > MAX_BLIND_STEPS:
            break
        if not doubt and not shared:
            seen = step + 1
        if step >= MAX_BLIND_STEPS:
            claim(owners, points[step - MAX_BLIND_STEPS : min(step - MAX_BLIND_STEPS + 1, seen)], width)
    return points[:seen]


@kernel
def claim(owners: np.ndarray, points: np.ndarray, width: float) -> None:
    """Mark the middle of a ribbon as taken."""
    reach = max(round(0.35 * width), 1)
    for point in range(len(points)):
        x, y = round(points[point, 0]), round(points[point, 1])
        for row in range(max(y - reach, 0), min(y + reach + 1, owners.shape[0])):
            for column in range(max(x - reach, 0), min(x + reach + 1, owners.shape[1])):
                owners[row, column] = 1
