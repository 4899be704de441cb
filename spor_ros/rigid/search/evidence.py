"""Evidence for and against a fitted pose, from its outline, its interior and its surround."""

import numpy as np

from ...core.jit import HALF, ONE, ZERO, f32, inline, kernel
from ..colour import unpack
from ..points import (
    HEIGHT,
    HERE,
    NX,
    NY,
    WIDTH,
    X,
    Y,
    along_normal,
    fetch,
    fetch_likelihood,
    lay,
    probe,
    signed_area,
)
from ..pyramid import Pyramid, alignment, direction, strength
from ..templates import INTERIOR_POINTS, OUTLINE_POINTS, RIM_DEPTH, TEMPLATE_SIZE, Templates
from .correlation import uprightness

# Each cue, in the order measured, with its usual weight in log odds. Teaching adjusts the weights
# to the object but keeps their signs. `benchmark/usual_weights.py` derives them from synthesised scenes.
CUES = {
    "visible outline on an edge": 4.0,
    "colour leaks over the outline": -13.9,
    "own colour in the corners": 1.4,
    "rim as taught": 2.7,
    "own colour in the surround": -5.0,
    "background in place of a part": -7.0,  # set by hand
    "own colour inside": 0.9,
    "holes in the colour": -3.5,
    "shading as taught": 1.1,
    "hues as taught": 1.9,
    "local shading as taught": 2.4,
    "contrast differs": -0.7,
    "lightness differs": -0.5,
    "hue differs": -0.7,
    "inner edges as taught": 0.7,
    "extra inner edges": -4.1,
    "missing inner edges": -17.4,
    "shear": -0.9,
    "too small to check": -4.4,
    "upright": 1.2,  # set by hand
    "naive Bayes odds": 2.3,
}
USUAL_WEIGHTS = np.array(list(CUES.values()), f32)

ACROSS_THE_EDGE = along_normal(-1, 0, 1)
RIM, OUTSIDE, SURROUND = range(3)
BESIDE_THE_EDGE = along_normal(RIM_DEPTH, -RIM_DEPTH, -5 * RIM_DEPTH)


@inline
def _alike(lightness: float, red: float, blue: float) -> float:
    """1 for no difference in colour, falling towards 0."""
    return f32(400) / (f32(400) + HALF * lightness * lightness + f32(6) * (red * red + blue * blue))


@inline
def _difference(colour: np.uint32, other: np.uint32) -> tuple[float, float, float]:
    first, second = unpack(colour), unpack(other)
    return first[0] - second[0], first[1] - second[1], first[2] - second[2]


@inline
def _missing_parts(colours: np.ndarray, likely: np.ndarray, salience: np.ndarray, first: int) -> float:
    """The share of the rim that shows the background. An occluder would show a colour of its own."""
    total = lightness = red = blue = missing = ZERO
    for k in range(OUTLINE_POINTS):
        i = np.uint64(first + k)
        weight, behind = likely[RIM, i] * (ONE - likely[OUTSIDE, i]) + f32(1e-3), unpack(colours[OUTSIDE, i])
        total, lightness = total + weight, lightness + weight * behind[0]
        red, blue = red + weight * behind[1], blue + weight * behind[2]
    for k in range(OUTLINE_POINTS):
        i = np.uint64(first + k)
        rim = unpack(colours[RIM, i])
        as_behind = _alike(rim[0] - lightness / total, rim[1] - red / total, rim[2] - blue / total)
        missing += salience[k] * (ONE - likely[RIM, i]) * as_behind
    return missing


@kernel
def _outline_cues(
    pyramid: Pyramid,
    likelihood: np.ndarray,
    templates: Templates,
    views: np.ndarray,
    poses: np.ndarray,
    tints: np.ndarray,
) -> np.ndarray:
    """`tints` (poses, 3) is how the light has shifted the object's colours."""
    points = lay(pyramid.levels, templates.outline, OUTLINE_POINTS, views, poses, TEMPLATE_SIZE)
    edges, beside = fetch(pyramid.edges, probe(points, ACROSS_THE_EDGE)), probe(points, BESIDE_THE_EDGE)
    colours, likely = (
        fetch(pyramid.colours, beside[: OUTSIDE + 1]),
        fetch_likelihood(pyramid.bins, likelihood, beside),
    )
    rims, salience = templates.rim_colours, templates.salience
    cues, each = np.empty((6, len(views)), f32), f32(1 / OUTLINE_POINTS)
    for n in range(len(views)):
        view = np.uint64(views[n])
        visible = visible_edge = leak = corners = rim = surround = ZERO
        for k in range(OUTLINE_POINTS):
            i = np.uint64(n * OUTLINE_POINTS + k)
            x, y, nx, ny = points[X, i], points[Y, i], points[NX, i], points[NY, i]
            seen = f32(min(x, y, points[WIDTH, i] - x, points[HEIGHT, i] - y) >= ZERO)
            here = alignment(edges[1, i], nx, ny)
            edge = max(alignment(edges[0, i], nx, ny), here, alignment(edges[2, i], nx, ny), ZERO) ** 3 * seen
            inside = likely[RIM, i] * seen
            lightness, red, blue = _difference(colours[RIM, i], rims[view, k])

            visible += inside
            visible_edge += inside * edge
            leak += inside * likely[OUTSIDE, i] * (ONE - edge)
            corners += salience[view, k] * inside
            as_taught = _alike(lightness - tints[n, 0], red - tints[n, 1], blue - tints[n, 2])
            rim += salience[view, k] * seen * as_taught
            surround += likely[SURROUND, i] * seen
        cues[0, n], cues[1, n] = visible_edge / (visible + ONE), leak * each
        cues[2, n], cues[3, n], cues[4, n] = corners, rim, surround * each
        cues[5, n] = _missing_parts(colours, likely, salience[view], n * OUTLINE_POINTS)
    return cues


@inline
def _mean_colour(colours: np.ndarray, likely: np.ndarray) -> tuple[float, float, float]:
    """Of the points that are likely the object's, since the others may be an occluder's."""
    total = lightness = red = blue = ZERO
    for k in range(INTERIOR_POINTS):
        weight, colour = likely[k] + f32(0.05), unpack(colours[k])
        total += weight
        lightness, red, blue = (
            lightness + weight * colour[0],
            red + weight * colour[1],
            blue + weight * colour[2],
        )
    return lightness / total, red / total, blue / total


@inline
def _correlation(product: float, first_squares: float, second_squares: float, noise: float) -> float:
    """Normalised correlation over the interior; near 0 where either side varies less than `noise`."""
    return product / np.sqrt(
        (first_squares + noise * INTERIOR_POINTS) * (second_squares + noise * INTERIOR_POINTS)
    )


@inline
def _local_shading(seen: np.ndarray, taught: np.ndarray, partners: np.ndarray, likely: np.ndarray) -> float:
    """How well the signs of the steps in lightness between nearby points agree."""
    total = ZERO
    for k in range(INTERIOR_POINTS):
        a, b = _difference(seen[k], seen[partners[k]])[0], _difference(taught[k], taught[partners[k]])[0]
        total += likely[k] * a * b / ((abs(a) + f32(6)) * (abs(b) + f32(6)))
    return total * f32(2 / INTERIOR_POINTS)


@kernel
def _colour_cues(
    colours: np.ndarray, likelihoods: np.ndarray, templates: Templates, views: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Cues and tints, from (poses, points) colours of the interior and their likelihoods."""
    cues, tints = np.empty((8, len(views)), f32), np.empty((len(views), 3), f32)
    for n in range(len(views)):
        seen, taught, likely = colours[n], templates.colours[views[n]], likelihoods[n]
        seen_mean, taught_mean = _mean_colour(seen, likely), _mean_colour(taught, likely)
        own = holes = shade_aa = shade_ab = shade_bb = hue_aa = hue_ab = hue_bb = ZERO
        for k in range(INTERIOR_POINTS):
            a, b, weight = unpack(seen[k]), unpack(taught[k]), likely[k] + f32(0.3)
            a = a[0] - seen_mean[0], a[1] - seen_mean[1], a[2] - seen_mean[2]
            b = b[0] - taught_mean[0], b[1] - taught_mean[1], b[2] - taught_mean[2]
            own += likely[k]
            holes += f32(likely[k] < f32(0.1))
            shade_aa += weight * a[0] * a[0]
            shade_ab += weight * a[0] * b[0]
            shade_bb += weight * b[0] * b[0]
            hue_aa += a[1] * a[1] + a[2] * a[2]
            hue_ab += a[1] * b[1] + a[2] * b[2]
            hue_bb += b[1] * b[1] + b[2] * b[2]
        for channel in range(3):
            tints[n, channel] = seen_mean[channel] - taught_mean[channel]
        saturation = np.hypot(taught_mean[1] - 128, taught_mean[2] - 128)

        cues[0, n], cues[1, n] = own / INTERIOR_POINTS, holes / INTERIOR_POINTS
        cues[2, n] = _correlation(shade_ab, shade_aa, shade_bb, 20.0)
        cues[3, n] = _correlation(hue_ab, hue_aa, hue_bb, 10.0)
        cues[4, n] = _local_shading(seen, taught, templates.partners[views[n]], likely)
        cues[5, n] = abs(np.log((shade_aa + 20 * INTERIOR_POINTS) / (shade_bb + 20 * INTERIOR_POINTS))) / 2
        cues[6, n] = abs(tints[n, 0]) / 30
        cues[7, n] = np.log1p(np.hypot(tints[n, 1], tints[n, 2]) / (4 + 0.15 * saturation))
    return cues, tints


@kernel
def _inner_edge_cues(
    edges: np.ndarray, points: np.ndarray, taught: np.ndarray, views: np.ndarray
) -> np.ndarray:
    cues = np.empty((3, len(views)), f32)
    for n in range(len(views)):
        view = np.uint64(views[n])
        aa = ab = bb = extra = missing = ZERO
        for k in range(INTERIOR_POINTS):
            i = np.uint64(n * INTERIOR_POINTS + k)
            a, b = direction(edges[0, i]), direction(taught[view, k])
            aa += a[0] * a[0] + a[1] * a[1]
            ab += alignment(edges[0, i], points[NX, i], points[NY, i]) * np.sqrt(b[0] * b[0] + b[1] * b[1])
            bb += b[0] * b[0] + b[1] * b[1]
            surplus = strength(edges[0, i]) - strength(taught[view, k])
            extra, missing = extra + max(surplus, ZERO), missing + max(-surplus, ZERO)
        cues[0, n] = _correlation(ab, aa, bb, 0.02)
        cues[1, n], cues[2, n] = extra / INTERIOR_POINTS, missing / INTERIOR_POINTS
    return cues


@kernel
def _pose_cues(poses: np.ndarray, odds: np.ndarray) -> np.ndarray:
    cues = np.empty((4, len(poses)), f32)
    for n in range(len(poses)):
        area = abs(signed_area(poses, n)) + 1e-6
        squares = poses[n, 0, 0] ** 2 + poses[n, 0, 1] ** 2 + poses[n, 1, 0] ** 2 + poses[n, 1, 1] ** 2
        cues[0, n] = np.sqrt(max(squares / area - 2, 0))
        cues[1, n] = max(np.log(TEMPLATE_SIZE**2 / area), 0) * 0.36
        cues[2, n], cues[3, n] = uprightness(poses, n), odds[n] / 10
    return cues


def measure(
    pyramid: Pyramid,
    likelihood: np.ndarray,
    templates: Templates,
    views: np.ndarray,
    poses: np.ndarray,
    odds: np.ndarray,
) -> np.ndarray:
    """(cues, poses) values of CUES."""
    points = lay(pyramid.levels, templates.interior, INTERIOR_POINTS, views, poses, TEMPLATE_SIZE)
    pixels = probe(points, HERE)
    by_pose = pixels.reshape(-1, INTERIOR_POINTS)
    colour_cues, tints = _colour_cues(
        fetch(pyramid.colours, by_pose), fetch_likelihood(pyramid.bins, likelihood, by_pose), templates, views
    )
    return np.concatenate(
        [
            _outline_cues(pyramid, likelihood, templates, views, poses, tints),
            colour_cues,
            _inner_edge_cues(fetch(pyramid.edges, pixels), points, templates.edges, views),
            _pose_cues(poses, odds),
        ]
    )
