"""How a candidate looks in the frame, point by point, beside how its view looked when it was taught."""

from typing import NamedTuple

import numpy as np

from ...core.jit import ZERO, f32, inline, kernel
from ..colour import Colour, unpack
from ..points import HEIGHT, HERE, NX, NY, WIDTH, X, Y, along_normal, fetch, fetch_likelihood, lay, probe
from ..pyramid import Pyramid, alignment
from ..templates import INTERIOR_POINTS, OUTLINE_POINTS, RIM_DEPTH, TEMPLATE_SIZE, Templates

ACROSS_THE_EDGE = along_normal(-1, 0, 1)
RIM, OUTSIDE, SURROUND = range(3)
BESIDE_THE_EDGE = along_normal(RIM_DEPTH, -RIM_DEPTH, -5 * RIM_DEPTH)
FOREIGN_WEIGHT = f32(0.05)  # in a mean colour, of a point that may be an occluder's


class Look(NamedTuple):
    """Arrays with a row for each candidate. Colours and edges are packed, and `own` is colour likelihood."""

    # A column for each point of the outline:
    in_frame: np.ndarray  # 1, or 0 beyond the frame's border, where `edge` is 0 too
    edge: np.ndarray  # 0 to 1: how clear an edge runs along the outline
    rim: np.ndarray  # the colour just inside
    outside: np.ndarray  # and just outside
    own_rim: np.ndarray
    own_outside: np.ndarray
    own_surround: np.ndarray  # further out
    # A column for each point of the interior:
    colours: np.ndarray
    own: np.ndarray
    edges: np.ndarray
    edges_aligned: np.ndarray  # -1 to 1: how those run along the taught ones
    # The rest:
    mean: np.ndarray  # (candidates, 3): the colour of the interior, without occluders
    taught_mean: np.ndarray
    poses: np.ndarray
    odds: np.ndarray  # of the naive Bayes match
    views: np.ndarray
    taught: Templates  # with a row for each view


@kernel
def look_at_outlines(
    pyramid: Pyramid, likelihood: np.ndarray, outlines: np.ndarray, views: np.ndarray, poses: np.ndarray
) -> tuple:
    """The outline's part of a Look."""
    points = lay(pyramid.levels, outlines, OUTLINE_POINTS, views, poses, TEMPLATE_SIZE)
    edges, beside = fetch(pyramid.edges, probe(points, ACROSS_THE_EDGE)), probe(points, BESIDE_THE_EDGE)
    in_frame, edge = np.empty(points.shape[1], f32), np.empty(points.shape[1], f32)
    for i in range(points.shape[1]):
        x, y, nx, ny = points[X, i], points[Y, i], points[NX, i], points[NY, i]
        in_frame[i] = min(x, y, points[WIDTH, i] - x, points[HEIGHT, i] - y) >= ZERO
        beside_it = max(alignment(edges[0, i], nx, ny), alignment(edges[2, i], nx, ny))
        edge[i] = max(alignment(edges[1, i], nx, ny), beside_it, ZERO) ** 3 * in_frame[i]
    colours = fetch(pyramid.colours, beside[: OUTSIDE + 1])
    own, shape = fetch_likelihood(pyramid.bins, likelihood, beside), (len(views), OUTLINE_POINTS)
    return (
        in_frame.reshape(shape),
        edge.reshape(shape),
        colours[RIM].reshape(shape),
        colours[OUTSIDE].reshape(shape),
        own[RIM].reshape(shape),
        own[OUTSIDE].reshape(shape),
        own[SURROUND].reshape(shape),
    )


@kernel
def look_at_interiors(
    pyramid: Pyramid, likelihood: np.ndarray, templates: Templates, views: np.ndarray, poses: np.ndarray
) -> tuple:
    """The interior's part of a Look, and the mean colours."""
    points = lay(pyramid.levels, templates.interior, INTERIOR_POINTS, views, poses, TEMPLATE_SIZE)
    pixels = probe(points, HERE).reshape(len(views), INTERIOR_POINTS)
    colours, edges = fetch(pyramid.colours, pixels), fetch(pyramid.edges, pixels)
    own, aligned = fetch_likelihood(pyramid.bins, likelihood, pixels), np.empty(pixels.shape, f32)
    mean, taught_mean = np.empty((len(views), 3), f32), np.empty((len(views), 3), f32)
    for n in range(len(views)):
        for k in range(INTERIOR_POINTS):
            i = np.uint64(n * INTERIOR_POINTS + k)
            aligned[n, k] = alignment(edges[n, k], points[NX, i], points[NY, i])
        mean[n, 0], mean[n, 1], mean[n, 2] = _mean_colour(colours[n], own[n])
        taught_mean[n, 0], taught_mean[n, 1], taught_mean[n, 2] = _mean_colour(
            templates.colours[views[n]], own[n]
        )
    return colours, own, edges, aligned, mean, taught_mean


@inline
def _mean_colour(colours: np.ndarray, own: np.ndarray) -> Colour:
    total = lightness = red = blue = ZERO
    for k in range(INTERIOR_POINTS):
        weight, colour = own[k] + FOREIGN_WEIGHT, unpack(colours[k])
        total, lightness = total + weight, lightness + weight * colour[0]
        red, blue = red + weight * colour[1], blue + weight * colour[2]
    return lightness / total, red / total, blue / total
