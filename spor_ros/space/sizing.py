"""True sizes: measuring a view with depth, and what depth then says for a match or against it."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from ..core.camera import Depth, Pinhole
from ..core.images import grow
from ..core.jit import f32, kernel
from ..core.linear import solve
from ..core.match import Match
from ..core.observation import Observation
from ..core.polygons import area_of, clockwise, evenly, normals_of, outline_of
from ..core.recogniser import Sizes
from ..core.view import TrueSize
from .locating import angular_length
from .ranges import BLANK, MISALIGNED, PLAIN_HEIGHT, STEP, Ranges, range_at, ranges_of
from .support import noise_at, planes_among, points_at

SAMPLES = 1000  # of a view's pixels, and of those round it
MIN_READINGS = 0.3  # share of a thing's points; with fewer it is glass, black or out of range
NEAR, BODY, FAR = 0.1, 0.6, 0.75  # quantiles of its readings; occluders are nearer, and holes are farther
BESIDE = 0.15  # of the root of its area: how far from its outline depth is read
RING_POINTS = 24
ON_SUPPORT = 0.6  # share of its surroundings that must lie in one plane, for its height to count
MOSTLY = 0.85  # share of its points that decide how high it is, and whether it is flat
USUAL_STEPS = 0.5  # share of a standing thing's outline; its foot has none
FRONT = 0.75  # of its length, beyond which a nearer surface is another thing
MAX_HIDDEN = 0.5

# Errors in the logarithm of a size: what fits, what costs nothing, and what then costs 1 in log odds.
FITTING, HARMLESS, COSTLY = 0.13, 0.22, 0.1
# More that is harmless in a view whose own size is not known, and in one whose width was typed.
UNMEASURED, TYPED = 0.35, 0.15
# Log odds for having the right size, for then standing clear of its surroundings, and for being all hidden.
SIZE_WORTH, CLEARANCE_WORTH, EXCUSE = 0.5, 1.9, 2.0
# A size that is off by one of these factors comes from a wrong unit, which must not blind a robot.
UNIT_SLIPS = 0.001, 0.01, 0.1, 10, 100, 1000
USUAL_RANGES = 0.25, 4.0  # metres; within them, a wrong size is more likely another thing


class Testimony(NamedTuple):
    """What depth says of a match."""

    log_odds: float = 0.0
    objection: str = ""  #: in words that follow "because"


def measure(mask: np.ndarray, camera: Pinhole, depth: Depth) -> TrueSize | None:
    """Of a masked object, if depth shows enough of it."""
    outline, slack = outline_of(mask), math.ceil(MISALIGNED * mask.shape[1])
    gap, core = max(round(BESIDE * area_of(outline) ** 0.5), slack), grow(mask, -slack)
    own = _points_in(core if core.any() else mask, camera, depth)
    if (known := np.isfinite(own[:, 2])).mean() < MIN_READINGS:
        return None
    angle = angular_length(camera.rays(outline)) + 1 / camera.matrix[0][0]  # the outline is half a pixel in
    length = angle * float(np.quantile(own[known, 2], BODY))
    ring = cv2.inRange(cv2.distanceTransform(~mask, cv2.DIST_L2, 3), np.array(gap), np.array(3 * gap))
    height = _height_over(_points_in(ring, camera, depth), own[known])
    return TrueSize(length, height if (height or 0) < length else None)  # higher, it is held in the air


def most_support(sizes: Sizes | None, seen: Observation) -> float:
    """The log odds that a match may gain by depth."""
    return SIZE_WORTH + CLEARANCE_WORTH + EXCUSE * MAX_HIDDEN if sizes and seen.camera and seen.depth else 0


def testimony(match: Match, sizes: Sizes | None, seen: Observation) -> Testimony:
    """Nothing, where there are too few readings: their absence is no evidence."""
    if not (sizes and seen.camera and seen.depth):
        return Testimony()
    ranges = seen.once(ranges_of)
    own = _readings(ranges, match.interior)
    if len(own) < MIN_READINGS * len(match.interior):
        return Testimony()
    metres = np.sort(own[:, 2])
    near, body, far = (float(metres[int(share * len(own))]) for share in (NEAR, BODY, FAR))
    angle, noise = angular_length(seen.camera.rays(match.outline)), noise_at(body)
    length = None if match.learnt_view is not None else sizes.lengths.get(match.view)
    least, most = (length, length) if length else (min(sizes.lengths.values()), max(sizes.lengths.values()))

    def error(low: float, high: float) -> float:
        """The least that the logarithm of its size is off, if it is anywhere between those ranges."""
        return max(math.log(angle * low / most), math.log(least / (angle * high)), 0)

    outline = evenly(clockwise(match.outline), RING_POINTS)
    gap = float(max(BESIDE * area_of(outline) ** 0.5, ranges.slack))  # a float32 would compile another kernel
    around, steps = _surroundings(ranges, outline, gap, noise)
    is_flat = _share_on_a_plane(np.vstack([own, around]), noise) > MOSTLY
    slack = TYPED * sizes.rough if length else UNMEASURED
    if (excess := error(near, far) - HARMLESS - slack) > 0:
        is_odd = not (is_flat or USUAL_RANGES[0] < body < USUAL_RANGES[1])
        if is_odd and any(error(body / slip, body / slip) < HARMLESS for slip in UNIT_SLIPS):
            return Testimony()
        return Testimony(
            -((excess / COSTLY) ** 2), f"depth makes it {angle * body:.2g} m long, not {most:.2g} m"
        )
    if is_flat and sizes.height > PLAIN_HEIGHT * noise:
        return Testimony(-math.inf, "depth shows that it is flat, like a picture")

    clearance = min(steps / USUAL_STEPS, 1)
    hidden = min(np.searchsorted(metres, body - FRONT * most) / len(match.interior), MAX_HIDDEN)
    fit = math.exp(-((error(body, body) / (FITTING + slack / 3)) ** 2))
    return Testimony(fit * (SIZE_WORTH + CLEARANCE_WORTH * clearance + EXCUSE * hidden))


@cache
def warm_up() -> None:
    """Load or compile the kernels, which would otherwise wait for the first match that has depth."""
    square = np.array([(2, 2), (6, 2), (6, 6), (2, 6)], f32)
    match = Match(name="", model=None, log_odds=0, box=np.zeros(4), outline=square, interior=square)
    testimony(match, Sizes({0: 1}, 0), BLANK)


@kernel
def _readings(ranges: Ranges, places: np.ndarray) -> np.ndarray:
    """(n, 3) x, y and range of those places that have one."""
    readings, count = np.empty((len(places), 3), f32), 0
    for n in range(len(places)):
        x, y = places[n, 0], places[n, 1]
        readings[count, 0], readings[count, 1], readings[count, 2] = x, y, range_at(ranges, x, y)
        count += readings[count, 2] > 0
    return readings[:count]


@kernel
def _surroundings(ranges: Ranges, outline: np.ndarray, gap: float, noise: float) -> tuple[np.ndarray, float]:
    """Readings round a clockwise outline, and the share of it at which depth steps back."""
    places, steps, judged = np.empty((2 * len(outline), 2), f32), 0, 1
    offsets = normals_of(outline) * f32(gap)
    for k in range(len(outline)):
        x, y, dx, dy = outline[k, 0], outline[k, 1], offsets[k, 0], offsets[k, 1]
        places[2 * k, 0], places[2 * k, 1] = x + dx, y + dy
        places[2 * k + 1, 0], places[2 * k + 1, 1] = x + 2 * dx, y + 2 * dy
        inner, outer = range_at(ranges, x - dx, y - dy), range_at(ranges, x + dx, y + dy)
        further = range_at(ranges, x + 2 * dx, y + 2 * dy)
        if min(inner, outer, further) > 0:
            judged += 1
            # The ground is continued inwards, so that a slanting table is no step.
            steps += min(2 * outer - further, further) - inner > STEP * noise
    return _readings(ranges, places), steps / judged


@kernel
def _share_on_a_plane(readings: np.ndarray, noise: float) -> float:
    """By least squares: on a plane, the inverse of the range is linear in the pixels."""
    system, (left, top, _) = np.zeros((3, 4)), readings[0]
    for x, y, metres in readings:
        terms = np.float64(x - left), np.float64(y - top), 1.0, 1 / np.float64(metres)
        for row in range(3):
            for column in range(4):
                system[row, column] += terms[row] * terms[column] + 1e-9 * (row == column)
    solve(system)
    level = 0
    for x, y, metres in readings:
        inverse = system[0, 3] * (x - left) + system[1, 3] * (y - top) + system[2, 3]
        level += abs(inverse * metres - 1) * metres < noise
    return level / len(readings)


def _points_in(mask: np.ndarray, camera: Pinhole, depth: Depth) -> np.ndarray:
    pixels = np.argwhere(mask)[:, ::-1] + 0.5
    return (
        points_at(pixels[:: len(pixels) // SAMPLES + 1], camera, depth) if len(pixels) else np.empty((0, 3))
    )


def _height_over(ground: np.ndarray, own: np.ndarray) -> float | None:
    """Of (n, 3) points over the plane of others, if they have one."""
    ground = ground[np.isfinite(ground[:, 2])]
    if not (plane := next(planes_among(ground), None)):
        return None
    level = abs(plane.heights(ground)) < STEP * noise_at(np.median(ground[:, 2]))
    return max(float(np.quantile(plane.heights(own), MOSTLY)), 0) if level.mean() > ON_SUPPORT else None
