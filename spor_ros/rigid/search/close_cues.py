"""The cues that compare a candidate with its view pixel by pixel, and those that say how much that proves.

They are written as those of cues.py are, but get a CloseLook. They play no part at a glance, so each
gives only its sign.
"""

import numpy as np

from ...core.jit import HALF, ONE, ZERO, f32, inline, u32
from ...core.recogniser import Appraisal
from ..closeups import PIXELS, SIDE
from ..colour import Colour, correlation, minus, unpack
from ..pyramid import direction, strength
from .close_look import PART, PARTS, CloseLook, is_ground
from .cues import BORDER, COLOURS, OUTLINE, SURFACE, Cue, colour_in, cue_of

RARITY = Appraisal(
    "few things have such a shape and colour", "many things have such a shape and colour", "move closer"
)

# Variances below which there is nothing to compare.
EDGE_NOISE, SLOPE_NOISE, HUE_NOISE = f32(0.02), f32(0.08), f32(10)
HALF_SHADE, HALF_HUE = f32(15**2), f32(6**2)  # squared differences that count half
RIM = f32(0.5), f32(3)  # depths of the pixels just inside the outline
MOSTLY = f32(0.6)  # from here a colour belongs to the candidate
FAINT_CHROMA = 8

CLOSE_CUES: list[Cue] = []
cue = cue_of(CLOSE_CUES)


@inline
def _deviations(look: CloseLook, n: int, i: int) -> tuple[Colour, Colour]:
    """Pixel `i` less the mean colour, as seen and as taught."""
    seen, taught = unpack(look.colours[n, i]), unpack(look.taught.colours[u32(look.views[n]), i])
    return minus(seen, colour_in(look.mean, n)), minus(taught, colour_in(look.taught_mean, n))


@inline
def _on_outline(look: CloseLook, n: int, i: int) -> tuple[float, float]:
    """How much of the outline pixel `i` holds, and how much of that lies along an edge."""
    view, (cosine, sine) = u32(look.views[n]), direction(look.edges[n, i])
    x, y = look.taught.outline[view, 0, i], look.taught.outline[view, 1, i]
    return np.sqrt(x * x + y * y), x * cosine + y * sine


@inline
def _slopes(look: CloseLook, n: int, i: int) -> tuple[float, float, float]:
    """At pixel `i`: seen times taught, seen squared, and taught squared."""
    view, x, y = u32(look.views[n]), look.slope_x[n, i], look.slope_y[n, i]
    taught_x, taught_y = look.taught.slope_x[view, i], look.taught.slope_y[view, i]
    return x * taught_x + y * taught_y, x * x + y * y, taught_x * taught_x + taught_y * taught_y


@cue(+1, OUTLINE)
def outline_in_place(look: CloseLook, n: int) -> float:
    length, on_an_edge = ONE, ZERO
    for i in range(PIXELS):
        weight, along = _on_outline(look, n, i)
        length, on_an_edge = length + weight, on_an_edge + along
    return on_an_edge / length


@cue(-1, OUTLINE)
def part_without_an_outline(look: CloseLook, n: int) -> float:
    """The worst part's share of the outline, such as that of the handle which a ball lacks."""
    lacks, length, worst = np.empty(PIXELS, f32), ONE, ZERO
    for i in range(PIXELS):
        weight, along = _on_outline(look, n, i)
        lacks[i], length = HALF * weight - along, length + weight
    for part in range(PARTS * PARTS):
        total, corner = ZERO, part // PARTS * PART * SIDE + part % PARTS * PART
        for y in range(PART):
            for x in range(PART):
                total += lacks[u32(corner + y * SIDE + x)]
        worst = max(worst, total)
    return f32(PARTS * PARTS) * worst / length


@cue(+1, SURFACE)
def inner_edges_in_place(look: CloseLook, n: int) -> float:
    products = seen_squares = taught_squares = ZERO
    view = u32(look.views[n])
    for i in range(PIXELS):
        weight = look.taught.inner[view, i]
        seen, taught = direction(look.edges[n, i]), direction(look.taught.edges[view, i])
        products += weight * (seen[0] * taught[0] + seen[1] * taught[1])
        seen_squares += weight * (seen[0] * seen[0] + seen[1] * seen[1])
        taught_squares += weight * (taught[0] * taught[0] + taught[1] * taught[1])
    return correlation(products, seen_squares, taught_squares, EDGE_NOISE)


@cue(-1, SURFACE)
def faded_inner_edges(look: CloseLook, n: int) -> float:
    total, view = ZERO, u32(look.views[n])
    for i in range(PIXELS):
        loss = strength(look.taught.edges[view, i]) - strength(look.edges[n, i])
        total += look.taught.inner[view, i] * max(loss, ZERO)
    return total


@cue(-1, SURFACE)
def visible_edges_differ(look: CloseLook, n: int) -> float:
    total, visible, view = ZERO, f32(0.01), u32(look.views[n])
    for i in range(PIXELS):
        weight = look.taught.inner[view, i] * look.visible[n, i]
        total += weight * abs(strength(look.taught.edges[view, i]) - strength(look.edges[n, i]))
        visible += weight
    return total / visible


@cue(+1, SURFACE)
def slopes_in_common(look: CloseLook, n: int) -> float:
    """Not a correlation: the more shading agrees, the less likely that is by chance."""
    total = ZERO
    for i in range(PIXELS):
        total += look.taught.inner[u32(look.views[n]), i] * _slopes(look, n, i)[0]
    return total


@cue(+1, SURFACE)
def visible_slopes_as_taught(look: CloseLook, n: int) -> float:
    products = seen_squares = taught_squares = ZERO
    for i in range(PIXELS):
        weight = look.taught.inner[u32(look.views[n]), i] * look.visible[n, i]
        product, seen, taught = _slopes(look, n, i)
        products += weight * product
        seen_squares, taught_squares = seen_squares + weight * seen, taught_squares + weight * taught
    return correlation(products, seen_squares, taught_squares, SLOPE_NOISE)


@cue(-1, SURFACE)
def shades_out_of_place(look: CloseLook, n: int) -> float:
    total = ZERO
    for i in range(PIXELS):
        seen, taught = _deviations(look, n, i)
        miss = (seen[0] - taught[0]) ** 2
        total += look.taught.inner[u32(look.views[n]), i] * miss / (miss + HALF_SHADE)
    return total


@cue(-1, COLOURS)
def hues_out_of_place(look: CloseLook, n: int) -> float:
    total = ZERO
    for i in range(PIXELS):
        seen, taught = _deviations(look, n, i)
        miss = (seen[1] - taught[1]) ** 2 + (seen[2] - taught[2]) ** 2
        total += look.taught.inner[u32(look.views[n]), i] * miss / (miss + HALF_HUE)
    return total


@cue(+1, COLOURS)
def hues_as_taught(look: CloseLook, n: int) -> float:
    products = seen_squares = taught_squares = ZERO
    for i in range(PIXELS):
        (seen, taught), weight = _deviations(look, n, i), look.taught.inner[u32(look.views[n]), i]
        products += weight * (seen[1] * taught[1] + seen[2] * taught[2])
        seen_squares += weight * (seen[1] * seen[1] + seen[2] * seen[2])
        taught_squares += weight * (taught[1] * taught[1] + taught[2] * taught[2])
    return correlation(products, seen_squares, taught_squares, HUE_NOISE)


@cue(+1, BORDER)
def rim_belongs_to_it(look: CloseLook, n: int) -> float:
    total, rim = ZERO, ONE
    for i in range(PIXELS):
        depth = look.taught.depth[u32(look.views[n]), i]
        weight = min(max(depth - RIM[0], ZERO), ONE) * f32(depth < RIM[1])
        total, rim = total + weight * look.belongs[n, i], rim + weight
    return total / rim


@cue(-1, BORDER)
def ground_belongs_to_it(look: CloseLook, n: int) -> float:
    total, ground = ZERO, ONE
    for i in range(PIXELS):
        weight = is_ground(look.taught.depth[u32(look.views[n]), i])
        total, ground = total + weight * f32(look.belongs[n, i] > MOSTLY), ground + weight
    return total / ground


@cue(-1, BORDER)
def own_colour_on_the_ground(look: CloseLook, n: int) -> float:
    total, ground = ZERO, ONE
    for i in range(PIXELS):
        weight = is_ground(look.taught.depth[u32(look.views[n]), i])
        total, ground = total + weight * look.visible[n, i], ground + weight
    return total / ground


# The rest give each object a threshold of its own: how easily something else fits as well by chance.


@cue(+1, RARITY)
def detailed_surface(look: CloseLook, n: int) -> float:
    total = ZERO
    for i in range(PIXELS):
        total += look.taught.inner[u32(look.views[n]), i] * _slopes(look, n, i)[2]
    return total


@cue(-1, RARITY)
def like_a_bar(look: CloseLook, n: int) -> float:
    return abs(np.log(look.taught.sides[look.views[n], 0] / look.taught.sides[look.views[n], 1]))


@cue(-1, RARITY)
def many_views_to_choose_from(look: CloseLook, n: int) -> float:
    return np.log(len(look.taught.sides))


@cue(-1, RARITY)
def known_mostly_by_colour(look: CloseLook, n: int) -> float:
    """Anything of a vivid colour does well in the cues of colour."""
    return np.log1p(np.hypot(look.taught_mean[n, 1] - 128, look.taught_mean[n, 2] - 128) / FAINT_CHROMA)


@cue(-1, RARITY)
def own_colour_comes_easily(look: CloseLook, n: int) -> float:
    return look.typical


@cue(-1, RARITY)
def colour_is_common_here(look: CloseLook, n: int) -> float:
    return np.log(look.common + 1e-3)
