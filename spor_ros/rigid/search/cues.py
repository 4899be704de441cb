"""The cues: each is one number about how a candidate looks, and speaks for it or against it.

To add one, write a function with `@cue`. It gets the Look of all candidates, and the row `n` of this one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...core.jit import HALF, ONE, TWO, ZERO, f32, inline
from ...core.recogniser import NEW_LIGHT, NEW_SIDE, Appraisal
from ..colour import Colour, correlation, likeness, minus, unpack
from ..points import signed_area
from ..pyramid import direction, strength
from ..templates import INTERIOR_POINTS, OUTLINE_POINTS, TEMPLATE_SIZE
from .correlation import uprightness
from .look import Look

# What `spor explain` says when a group of cues speaks most for a candidate, or most against it.
OUTLINE = Appraisal("its outline fits", "its outline differs or is partly hidden", NEW_SIDE)
BORDER = Appraisal(
    "its colour ends at its outline",
    "its colour runs on into the background",
    "teach a view on this background",
)
COLOURS = Appraisal("it has the taught colours", "its colours differ or are partly hidden", NEW_LIGHT)
SURFACE = Appraisal("its surface looks as taught", "its surface looks different", NEW_SIDE)
SIZE = Appraisal("it is large enough to check", "it is too small to check", "move closer, or lower min_size")
TURN = Appraisal(
    "it stands as it was taught", "it lies at another angle than it was taught", "teach a view of it lying so"
)

# Variances below which the interior shows nothing to compare: of lightness, hue and edges.
SHADING_NOISE, HUE_NOISE, EDGE_NOISE = (f32(each * INTERIOR_POINTS) for each in (20, 10, 0.02))
FOREIGN = f32(0.1)  # a colour likelihood below which a point is not the object's
FOREIGN_SHADING = f32(0.3)  # the weight that such a point still has in the shading
HALF_STEP = f32(6)  # a step in lightness whose sign counts half
USUAL_TINT = 30  # a change of lightness that counts 1
USUAL_CAST, CAST_PER_SATURATION = 4, 0.15  # a change of hue that counts log 2; vivid colours change more
PER_LOG_AREA, PER_BAYES_ODDS = 0.36, 0.1  # these bring two cues to about the range of the others


class Cue(NamedTuple):
    name: str
    weight: float  # in log odds, at a glance; acceptance keeps its sign, and weighs it by weights.py
    aspect: Appraisal
    measure: Callable[[Any, int], float]


def cue_of(cues: list[Cue]) -> Callable[[float, Appraisal], Callable[[Callable[[Any, int], float]], None]]:
    """A decorator that adds functions to this list."""
    return lambda weight, aspect: (
        lambda measure: cues.append(Cue(measure.__name__, weight, aspect, inline(measure)))
    )


CUES: list[Cue] = []
cue = cue_of(CUES)


@inline
def colour_in(means: np.ndarray, n: int) -> Colour:
    return means[n, 0], means[n, 1], means[n, 2]


@inline
def _tint(look: Look, n: int) -> Colour:
    """How the light has shifted the object's colours."""
    return minus(colour_in(look.mean, n), colour_in(look.taught_mean, n))


@inline
def _deviations(look: Look, n: int, k: int) -> tuple[Colour, Colour]:
    """Interior point `k` less the mean colour, as seen and as taught."""
    seen, taught = unpack(look.colours[n, k]), unpack(look.taught.colours[look.views[n], k])
    return minus(seen, colour_in(look.mean, n)), minus(taught, colour_in(look.taught_mean, n))


@inline
def _shading(look: Look, n: int) -> tuple[float, float, float]:
    """Sums over the deviations of lightness: seen times taught, seen squared, and taught squared."""
    products = seen_squares = taught_squares = ZERO
    for k in range(INTERIOR_POINTS):
        (seen, taught), weight = _deviations(look, n, k), look.own[n, k] + FOREIGN_SHADING
        products += weight * seen[0] * taught[0]
        seen_squares += weight * seen[0] * seen[0]
        taught_squares += weight * taught[0] * taught[0]
    return products, seen_squares, taught_squares


@inline
def _edge_surplus(look: Look, n: int, sign: float) -> float:
    """By how much the inner edges are stronger than taught where they are, or weaker with a sign of -1."""
    total = ZERO
    for k in range(INTERIOR_POINTS):
        total += max(
            sign * (strength(look.edges[n, k]) - strength(look.taught.edges[look.views[n], k])), ZERO
        )
    return total / INTERIOR_POINTS


@cue(4.0, OUTLINE)
def visible_outline_on_an_edge(look: Look, n: int) -> float:
    visible = on_an_edge = ZERO
    for k in range(OUTLINE_POINTS):
        visible += look.own_rim[n, k] * look.in_frame[n, k]
        on_an_edge += look.own_rim[n, k] * look.edge[n, k]
    return on_an_edge / (visible + ONE)


@cue(-13.9, BORDER)
def colour_leaks_over_the_outline(look: Look, n: int) -> float:
    total = ZERO
    for k in range(OUTLINE_POINTS):
        total += look.in_frame[n, k] * look.own_rim[n, k] * look.own_outside[n, k] * (ONE - look.edge[n, k])
    return total / OUTLINE_POINTS


@cue(1.4, COLOURS)
def own_colour_in_the_corners(look: Look, n: int) -> float:
    total = ZERO
    for k in range(OUTLINE_POINTS):
        total += look.taught.salience[look.views[n], k] * look.in_frame[n, k] * look.own_rim[n, k]
    return total


@cue(2.7, COLOURS)
def rim_as_taught(look: Look, n: int) -> float:
    total, view, tint = ZERO, look.views[n], _tint(look, n)
    for k in range(OUTLINE_POINTS):
        change = minus(unpack(look.rim[n, k]), unpack(look.taught.rim_colours[view, k]))
        total += look.taught.salience[view, k] * look.in_frame[n, k] * likeness(minus(change, tint), HALF)
    return total


@cue(-5.0, BORDER)
def own_colour_in_the_surround(look: Look, n: int) -> float:
    total = ZERO
    for k in range(OUTLINE_POINTS):
        total += look.in_frame[n, k] * look.own_surround[n, k]
    return total / OUTLINE_POINTS


@cue(-7.0, OUTLINE)
def background_in_place_of_a_part(look: Look, n: int) -> float:
    """The share of the rim that shows the background. An occluder would show a colour of its own."""
    total = lightness = red = blue = missing = ZERO
    for k in range(OUTLINE_POINTS):
        weight = look.own_rim[n, k] * (ONE - look.own_outside[n, k]) + f32(1e-3)
        behind = unpack(look.outside[n, k])
        total, lightness = total + weight, lightness + weight * behind[0]
        red, blue = red + weight * behind[1], blue + weight * behind[2]
    background = lightness / total, red / total, blue / total
    for k in range(OUTLINE_POINTS):
        as_behind = likeness(minus(unpack(look.rim[n, k]), background), HALF)
        missing += look.taught.salience[look.views[n], k] * (ONE - look.own_rim[n, k]) * as_behind
    return missing


@cue(0.9, COLOURS)
def own_colour_inside(look: Look, n: int) -> float:
    total = ZERO
    for k in range(INTERIOR_POINTS):
        total += look.own[n, k]
    return total / INTERIOR_POINTS


@cue(-3.5, COLOURS)
def holes_in_the_colour(look: Look, n: int) -> float:
    total = ZERO
    for k in range(INTERIOR_POINTS):
        total += f32(look.own[n, k] < FOREIGN)
    return total / INTERIOR_POINTS


@cue(1.1, SURFACE)
def shading_as_taught(look: Look, n: int) -> float:
    products, seen_squares, taught_squares = _shading(look, n)
    return correlation(products, seen_squares, taught_squares, SHADING_NOISE)


@cue(1.9, COLOURS)
def sampled_hues_as_taught(look: Look, n: int) -> float:
    products = seen_squares = taught_squares = ZERO
    for k in range(INTERIOR_POINTS):
        seen, taught = _deviations(look, n, k)
        products += seen[1] * taught[1] + seen[2] * taught[2]
        seen_squares += seen[1] * seen[1] + seen[2] * seen[2]
        taught_squares += taught[1] * taught[1] + taught[2] * taught[2]
    return correlation(products, seen_squares, taught_squares, HUE_NOISE)


@cue(2.4, SURFACE)
def local_shading_as_taught(look: Look, n: int) -> float:
    """How well the signs of the steps in lightness between nearby points agree."""
    total, view, taught_colours = ZERO, look.views[n], look.taught.colours
    for k in range(INTERIOR_POINTS):
        partner = look.taught.partners[view, k]
        seen = unpack(look.colours[n, k])[0] - unpack(look.colours[n, partner])[0]
        taught = unpack(taught_colours[view, k])[0] - unpack(taught_colours[view, partner])[0]
        total += look.own[n, k] * seen * taught / ((abs(seen) + HALF_STEP) * (abs(taught) + HALF_STEP))
    return TWO * total / INTERIOR_POINTS


@cue(-0.7, SURFACE)
def contrast_differs(look: Look, n: int) -> float:
    _, seen_squares, taught_squares = _shading(look, n)
    return abs(np.log((seen_squares + SHADING_NOISE) / (taught_squares + SHADING_NOISE))) / 2


@cue(-0.5, COLOURS)
def lightness_differs(look: Look, n: int) -> float:
    return abs(_tint(look, n)[0]) / USUAL_TINT


@cue(-0.7, COLOURS)
def hue_differs(look: Look, n: int) -> float:
    _, red, blue = _tint(look, n)
    saturation = np.hypot(look.taught_mean[n, 1] - 128, look.taught_mean[n, 2] - 128)
    return np.log1p(np.hypot(red, blue) / (USUAL_CAST + CAST_PER_SATURATION * saturation))


@cue(0.7, SURFACE)
def inner_edges_as_taught(look: Look, n: int) -> float:
    products = seen_squares = taught_squares = ZERO
    for k in range(INTERIOR_POINTS):
        seen, taught = direction(look.edges[n, k]), direction(look.taught.edges[look.views[n], k])
        taught_square = taught[0] * taught[0] + taught[1] * taught[1]
        products += look.edges_aligned[n, k] * np.sqrt(taught_square)
        seen_squares += seen[0] * seen[0] + seen[1] * seen[1]
        taught_squares += taught_square
    return correlation(products, seen_squares, taught_squares, EDGE_NOISE)


@cue(-4.1, SURFACE)
def extra_inner_edges(look: Look, n: int) -> float:
    return _edge_surplus(look, n, ONE)


@cue(-17.4, SURFACE)
def missing_inner_edges(look: Look, n: int) -> float:
    return _edge_surplus(look, n, -ONE)


@cue(-0.9, OUTLINE)
def shear(look: Look, n: int) -> float:
    """0 for a pose that only turns and scales the view."""
    poses = look.poses
    squares = poses[n, 0, 0] ** 2 + poses[n, 0, 1] ** 2 + poses[n, 1, 0] ** 2 + poses[n, 1, 1] ** 2
    return np.sqrt(max(squares / (abs(signed_area(poses, n)) + 1e-6) - 2, 0))


@cue(-4.4, SIZE)
def too_small_to_check(look: Look, n: int) -> float:
    return PER_LOG_AREA * max(np.log(TEMPLATE_SIZE**2 / (abs(signed_area(look.poses, n)) + 1e-6)), 0)


@cue(1.2, TURN)
def upright(look: Look, n: int) -> float:
    return uprightness(look.poses, n)


@cue(-0.1, TURN)
def mirrored(look: Look, n: int) -> float:
    return f32(signed_area(look.poses, n) < 0)


@cue(2.3, SURFACE)
def naive_bayes_odds(look: Look, n: int) -> float:
    return PER_BAYES_ODDS * look.odds[n]
