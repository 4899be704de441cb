"""Matching by correlation: a quick look at each proposed pose, to keep the few worth fitting."""

import numpy as np

from ...core.jit import ONE, ZERO, f32, inline, kernel
from ..colour import correlation, unpack
from ..points import HERE, NX, NY, ZOOM, along_normal, fetch, fetch_likelihood, lay, probe, signed_area
from ..pyramid import Pyramid, alignment
from ..templates import OUTLINE_POINTS, Templates
from .ranking import strongest

SIZE = 16.0  # coarse enough to forgive a pose that rests on one region
POINTS = OUTLINE_POINTS // 2
IN_AND_OUT = along_normal(1.5, -1.5)
BATCH = 128  # poses whose points fit in the processor's cache

# What each sign of a true pose is worth, in log odds.
EDGE, INSIDE, OUTSIDE, STEP = f32(5), f32(1.5), f32(-7), f32(3)
INTERIOR, SHADING, BAYES, LARGE, UPRIGHT = f32(7), f32(1), f32(0.35), f32(1.44), f32(1.5)
BIAS = f32(-9)
MIN_SCORE = -15.0
LARGE_ENOUGH = f32(4)  # times the smallest size; a larger pose earns no more
SHADING_NOISE = f32(30)  # a variance of lightness that shows no shading

SAME_POSE = f32(0.15**2)  # squared distances, in areas of the object
SAME_PLACE = f32(0.5**2)
POOL = 10  # times the shortlist: the poses that are considered for it
TURN_WEIGHT = f32(1 / 6)  # a change of the linear part moves a view's points less than a shift does
PLACE_SHARE = 0.5  # of the shortlist that one place may take


@inline
def uprightness(poses: np.ndarray, n: int) -> float:
    """The cosine of the turn from the taught attitude."""
    return poses[n, 1, 1] / np.sqrt(poses[n, 0, 1] ** 2 + poses[n, 1, 1] ** 2)


@kernel
def _match_outlines(
    pyramid: Pyramid, likelihood: np.ndarray, outlines: np.ndarray, views: np.ndarray, poses: np.ndarray
) -> np.ndarray:
    """Each pose's log odds from the edges and colours along its outline."""
    points = lay(pyramid.levels, outlines, POINTS, views, poses, SIZE)
    edges = fetch(pyramid.edges, probe(points, HERE))
    likely = fetch_likelihood(pyramid.bins, likelihood, probe(points, IN_AND_OUT))
    scores = np.empty(len(views), f32)
    for n in range(len(views)):
        total = ZERO
        for k in range(POINTS):
            i = np.uint64(n * POINTS + k)
            edge = max(alignment(edges[0, i], points[NX, i], points[NY, i]), ZERO) ** 2
            inside, outside = likely[0, i], likely[1, i]
            total += edge * (EDGE + STEP * inside * (ONE - outside)) + INSIDE * inside + OUTSIDE * outside
        # Small poses are many, and fit something by chance.
        scores[n] = total / f32(POINTS) + LARGE * np.log(min(points[ZOOM, n * POINTS], LARGE_ENOUGH))
    return scores


@kernel
def _match_interiors(
    pyramid: Pyramid, likelihood: np.ndarray, templates: Templates, views: np.ndarray, poses: np.ndarray
) -> np.ndarray:
    """Each pose's log odds from the colours and shading inside it."""
    pixels = probe(lay(pyramid.levels, templates.interior, POINTS, views, poses, SIZE), HERE)
    colours, likely = fetch(pyramid.colours, pixels), fetch_likelihood(pyramid.bins, likelihood, pixels)
    expected = templates.colours
    scores = np.empty(len(views), f32)
    for n in range(len(views)):
        own = a = b = aa = ab = bb = ZERO
        for k in range(POINTS):
            i = np.uint64(n * POINTS + k)
            seen, taught = unpack(colours[0, i])[0], unpack(expected[np.uint64(views[n]), k])[0]
            own += likely[0, i]
            a, b = a + seen, b + taught
            aa, ab, bb = aa + seen * seen, ab + seen * taught, bb + taught * taught
        count = f32(POINTS)
        shading = correlation(
            ab - a * b / count, aa - a * a / count, bb - b * b / count, SHADING_NOISE * count
        )
        scores[n] = INTERIOR * own / count + SHADING * shading
    return scores


@kernel
def correlate(
    pyramid: Pyramid,
    likelihood: np.ndarray,
    templates: Templates,
    views: np.ndarray,
    poses: np.ndarray,
    odds: np.ndarray,
) -> np.ndarray:
    """Rough log odds that each pose is right, given the log `odds` of the match that proposed it."""
    scores = np.empty(len(views), f32)
    for first in range(0, len(views), BATCH):
        some_views, some_poses = views[first : first + BATCH], poses[first : first + BATCH]
        outlines = _match_outlines(pyramid, likelihood, templates.outline, some_views, some_poses)
        interiors = _match_interiors(pyramid, likelihood, templates, some_views, some_poses)
        for n in range(len(some_views)):
            prior = BIAS + BAYES * odds[first + n] + UPRIGHT * uprightness(some_poses, n)
            scores[first + n] = prior + outlines[n] + interiors[n]
    return scores


@inline
def _squared_shift(poses: np.ndarray, n: int, m: int, column: int) -> float:
    return (poses[n, 0, column] - poses[m, 0, column]) ** 2 + (poses[n, 1, column] - poses[m, 1, column]) ** 2


@kernel
def shortlist(views: np.ndarray, poses: np.ndarray, scores: np.ndarray, budget: int) -> np.ndarray:
    """Indices of the best poses, without repeats, and with room left for other places in the frame."""
    kept, count = np.empty(budget, np.int64), 0
    for n in strongest(scores, POOL * budget, MIN_SCORE):
        area, neighbours, is_repeat = abs(signed_area(poses, n)), 0, False
        for k in range(count):
            m = kept[k]
            shift = _squared_shift(poses, n, m, 2)
            neighbours += shift < SAME_PLACE * area
            if views[n] == views[m]:
                turn = _squared_shift(poses, n, m, 0) + _squared_shift(poses, n, m, 1)
                is_repeat |= shift + TURN_WEIGHT * turn < SAME_POSE * area
        if is_repeat or neighbours >= PLACE_SHARE * budget:
            continue
        kept[count] = n
        count += 1
        if count == budget:
            break
    return kept[:count]
