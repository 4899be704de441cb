"""Matching by correlation: a quick look at each proposed pose, to keep the few worth fitting."""

import numpy as np

from ...core.jit import ONE, ZERO, f32, inline, kernel
from ..colour import unpack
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

SAME_POSE = f32(0.15**2)  # squared distances, in areas of the object
SAME_PLACE = f32(0.5**2)
PLACE_SHARE = 0.5  # of the shortlist that one place may take


@inline
def uprightness(poses: np.ndarray, n: int) -> float:
    """The cosine of the turn from the taught attitude."""
    return poses[n, 1, 1] / np.sqrt(poses[n, 0, 1] ** 2 + poses[n, 1, 1] ** 2)


@kernel
def _match_outlines(
    pyramid: Pyramid, likelihood: np.ndarray, outlines: np.ndarray, views: np.ndarray, poses: np.ndarray
) -> np.ndarray:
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
        scores[n] = total / f32(POINTS) + LARGE * np.log(min(points[ZOOM, n * POINTS], f32(4)))
    return scores


@kernel
def _match_interiors(
    pyramid: Pyramid, likelihood: np.ndarray, templates: Templates, views: np.ndarray, poses: np.ndarray
) -> np.ndarray:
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
        count, noise = f32(POINTS), f32(30 * POINTS)
        correlation = (ab - a * b / count) / np.sqrt(
            (aa - a * a / count + noise) * (bb - b * b / count + noise)
        )
        scores[n] = INTERIOR * own / count + SHADING * correlation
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


@kernel
def shortlist(views: np.ndarray, poses: np.ndarray, scores: np.ndarray, budget: int) -> np.ndarray:
    """Indices of the best poses, without repeats, and with room left for other places in the frame."""
    kept, count = np.empty(budget, np.int64), 0
    for n in strongest(scores, 10 * budget, MIN_SCORE):
        area, neighbours = abs(signed_area(poses, n)), 0
        for k in range(count):
            m = kept[k]
            shift = (poses[n, 0, 2] - poses[m, 0, 2]) ** 2 + (poses[n, 1, 2] - poses[m, 1, 2]) ** 2
            neighbours += shift < SAME_PLACE * area
            if views[n] == views[m]:
                for row in range(2):
                    for column in range(2):
                        shift += (poses[n, row, column] - poses[m, row, column]) ** 2 / f32(6)
                neighbours += budget * (shift < SAME_POSE * area)
        if neighbours < PLACE_SHARE * budget:
            kept[count] = n
            count += 1
            if count == budget:
                break
    return kept[:count]
