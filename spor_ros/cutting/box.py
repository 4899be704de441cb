"""Cutting out the thing that fills a loose box.

Colours give an exact outline, but only of what is unlike its surroundings. Edges find the other sides.
"""

import cv2
import numpy as np

from ..core.aim import Cut
from ..core.images import grow
from ..errors import InputError
from .edges import outline_of
from .figure import EXCLUDED, MAX_ZOOM, Picture, Window, depth_in, main_part, raggedness
from .loop import best_loop
from .relief import Relief

FINE_SIDE, COARSE_SIDE = 140, 80  # the box's longer side while it is cut
PLAIN = 0.04  # busyness round the box, at most
WALL = 5.0  # on such a ground, a summed change of colour that walls a part in
DETAILED = 0.1  # busyness from which that part is no shadow
FRINGE = 2.5  # pixels inside a part's outline, which do not count towards that
BARE_ODDS, BARE_RADIUS = 1.0, 3  # for the ground's colour, and pixels of it that make a hole
MIDDLE = 0.66  # of the way from the box's centre to its sides: what GrabCut starts from on a plain ground
CORE = 0.5  # of a figure's greatest depth, beyond which GrabCut is sure of it
CONTEXT = 0.3  # of the box, on each side, from which the background's colours are learnt
BOX_ROUNDS, LOOP_ROUNDS = 3, 2  # of learning the colours and cutting again
CENTRE_ODDS, ODDS_FALL, CORNER_ODDS = 1.0, 1.6, -1.2  # an object is likeliest in the middle of its box
MIN_REACH, MAX_REACH = 0.78, 0.9  # how far it usually goes from there towards each side
SHORT_COST, OVER_COST = 1.0, 2.0
GROUND_BARRIER = 60.0  # a summed change of colour behind which pixels of the box hardly count as background
MIN_SHARE = 0.02  # of the box; less is a speck, not what the user meant
MIN_EDGE_SHARE = 0.1

LOOP_SIDE = 100
LOOP_ODDS = -1.0, 2.0  # limits to what a colour says: a shaded side often has the ground's
LOOP_SLACK = 1.5  # pixels by which a loop misses the outline
REAL_EDGE = 0.63  # a strength that a shaded side has, and a table's grain has not
BEYOND_LOOP = -1.5  # log odds for what lies beyond it, such as a second dish of the same colour
FILLED, UNFILLED_COST = 0.68, 2.0  # a figure that reaches less far towards a side is probably a part
BESIDE_LIMB, LIMB_REACH = 7, 0.97  # pixels round a limb that it is compared with, and its furthest reach
LIKE_THE_BODY = 0.55  # its distance in colour from the body there, in that from the ground
RAGGED_COST = 0.1
COLOUR_CREDIT = 0.03  # where both are as good, the cut by colours has the finer outline
AGREED_CREDIT = 0.06  # and what they agree on is free of the clutter that each takes in
DEPTH_WORTH, DEPTH_CREDIT = 0.5, 0.1  # of standing clear in depth, and of being depth's own figure
UNSEEN_EDGES = 0.7  # the strength of that figure's edges, even where the colours show none
MAX_OUTSIDE = 0.1  # share of it beyond the box; with more, it has taken in a neighbour
SURE = 0.55  # the merit of a cut that needs no warning


class Box(Window):
    """A box with its surroundings, at `side` pixels for its longer side."""

    def __init__(self, picture: Picture, low: np.ndarray, high: np.ndarray, side: float) -> None:
        #: Otherwise it is the whole picture, which the object need not fill.
        self.drawn = bool((high - low < picture.bgr.shape[1::-1]).any())
        margin = CONTEXT * (high - low)
        super().__init__(picture, low - margin, high + margin, side / (high - low).max())
        # Where the box reaches the picture's border, a strip of it stands for the background.
        low, high = np.clip(self.to_canvas(np.array([low, high])), 2, np.subtract(self.canvas.shape[::-1], 2))
        self.centre, self.half = (low + high) / 2, np.maximum((high - low) / 2, 1)
        self.offsets = (self.canvas.places - self.centre) / self.half  #: from -1 to 1 in the box
        self.inside = abs(self.offsets).max(axis=2) < 1

    def reach(self, figure: np.ndarray) -> np.ndarray:
        """How far it goes from the centre to each of the four sides, as shares of the way."""
        return np.append(self.offsets[figure].max(axis=0), -self.offsets[figure].min(axis=0))

    def stands_out(self, figure: np.ndarray) -> bool:
        return (
            figure.sum() > MIN_SHARE * self.inside.sum() and self.canvas.edge_share(figure) > MIN_EDGE_SHARE
        )


def cut_in_box(picture: Picture, low: np.ndarray, high: np.ndarray, relief: Relief | None) -> Cut:
    """The object between the corners `low` and `high`."""
    box = Box(picture, low, high, min(LOOP_SIDE, MAX_ZOOM * (high - low).max()))
    proposals = []
    if (by_colours := _cut_by_colours(picture, low, high)) is not None:
        proposals.append((_merit(box, by_colours, relief) + COLOUR_CREDIT, by_colours))
        if box.drawn:
            by_edges = box.to_picture(loop := _cut_by_edges(box))
            figure, agreed = box.shrink(by_colours) > 127, by_colours & by_edges
            limbs = by_colours & _limbs(box, figure, loop)
            proposals.append((_merit(box, agreed, relief) + AGREED_CREDIT, agreed | limbs))
            if _is_borne_out(box, loop, figure):
                proposals.append((_merit(box, by_edges, relief), by_edges | limbs))
    if relief and relief.alone:
        mask = relief.outlined(picture.bgr)
        if mask[low[1] : high[1], low[0] : high[0]].sum() > (1 - MAX_OUTSIDE) * mask.sum():
            proposals.append((_merit(box, mask, relief, UNSEEN_EDGES) + DEPTH_CREDIT, mask))
    if not proposals:
        raise InputError("no object stands out from its background: give a box closely round it, or a mask")
    merit, mask = max(proposals, key=lambda proposal: proposal[0])
    return Cut(mask, doubtful=merit < SURE)


def _merit(box: Box, mask: np.ndarray, relief: Relief | None, least_edges: float = 0) -> float:
    """High for a mask that has an edge all round it, fills the box, and stands clear in depth."""
    if not (figure := box.shrink(mask) > 127).any():
        return -np.inf
    edges = max(box.canvas.edges.round(figure).mean(), least_edges)
    short = np.maximum(FILLED - box.reach(figure), 0).sum() if box.drawn else 0
    buried = 1 - relief.stands_clear(mask) if relief else 0
    return float(edges - UNFILLED_COST * short - RAGGED_COST * raggedness(figure) - DEPTH_WORTH * buried)


def _is_borne_out(box: Box, loop: np.ndarray, figure: np.ndarray) -> bool:
    """Whether it has edges where it leaves the figure. In a very loose box it bulges over bare ground."""
    x, y = outline_of(loop).T
    added = box.canvas.edges.round(loop)[depth_in(~figure)[y, x] > 2 * LOOP_SLACK]
    return not added.size or bool(added.mean() > REAL_EDGE)


def _limbs(box: Box, figure: np.ndarray, loop: np.ndarray) -> np.ndarray:
    """The picture's mask of the parts of a figure that a smooth loop cuts off, such as a teapot's spout.

    Unlike clutter, they have the body's colours and end within the box.
    """
    colours, limbs = box.canvas.colours, np.zeros_like(figure)
    count, parts = cv2.connectedComponents((figure & ~loop).view(np.uint8))
    for part in (parts == n for n in range(1, count)):
        beside = depth_in(~part) < BESIDE_LIMB
        body, ground = beside & figure & loop, beside & ~figure
        if body.any() and ground.any() and box.reach(part).max() < LIMB_REACH:
            to_body, to_ground = (
                np.linalg.norm(colours[part].mean(axis=0) - colours[each].mean(axis=0))
                for each in (body, ground)
            )
            limbs |= part & (to_body < LIKE_THE_BODY * to_ground)
    return box.to_picture(depth_in(~limbs) <= LOOP_SLACK if limbs.any() else limbs)


def _cut_by_edges(box: Box) -> np.ndarray:
    canvas = box.canvas
    figure, ground = box.inside * np.exp(-2 * (box.offsets**2).sum(axis=2)), ~box.inside
    for _ in range(LOOP_ROUNDS):
        figure = best_loop(
            canvas.edges, canvas.colour_odds(figure, ground).clip(*LOOP_ODDS), box.centre, box.half
        )
        ground = ~figure
    return canvas.snapped(figure, LOOP_SLACK, np.where(box.inside, BEYOND_LOOP * ground, EXCLUDED))


def _cut_by_colours(picture: Picture, low: np.ndarray, high: np.ndarray) -> np.ndarray | None:
    fine = Box(picture, low, high, FINE_SIDE)
    # GrabCut is exact on a plain ground. In clutter it shrinks to nothing, unless it starts from a figure.
    if fine.canvas.busyness(~fine.inside) < PLAIN:
        figure = _grab_cut(fine, np.linalg.norm(fine.offsets, axis=2) < MIDDLE)
        if fine.stands_out(figure):
            return fine.to_picture(_with_details(fine, figure))
    coarse = Box(picture, low, high, COARSE_SIDE)
    if not coarse.stands_out(figure := _figure_in_clutter(coarse)):
        return None
    mask = coarse.to_picture(figure)
    return mask | completed(mask, fine)


def _with_details(box: Box, figure: np.ndarray) -> np.ndarray:
    """On a plain ground, what lies behind edges is the object's, whatever its colour.

    That is not so of a shadow, which has no detail, nor of a hole, which is as plain as the ground.
    """
    canvas = box.canvas
    walled = ~_opened(canvas.barriers(~box.inside) < WALL, 1)  # the ground does not reach in between ribs
    bare = _opened(canvas.colour_odds(~box.inside, walled) > BARE_ODDS, BARE_RADIUS)
    count, parts = cv2.connectedComponents(_opened(walled & ~figure & ~bare, 1).view(np.uint8))
    whole = figure.copy()
    for part in (parts == n for n in range(1, count)):
        if canvas.busyness(depth_in(part) > FRINGE) > DETAILED:
            whole |= part
    return main_part(whole, figure)


def _opened(mask: np.ndarray, radius: int) -> np.ndarray:
    return grow(grow(mask.view(np.uint8), -radius), radius) > 0


def completed(mask: np.ndarray, box: Box) -> np.ndarray:
    """With the handles and other fine parts that a coarse cut leaves out, and without its fringe."""
    depth = depth_in(figure := box.shrink(mask) > 127)
    return box.to_picture(_grab_cut(box, figure, sure=depth > CORE * depth.max()))


def _grab_cut(box: Box, likely: np.ndarray, sure: np.ndarray | bool = False) -> np.ndarray:
    labels = np.select(
        [box.canvas.ground & ~likely, sure, likely, box.inside],
        [cv2.GC_BGD, cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD],
    ).astype(np.uint8)
    ground_model, figure_model = np.zeros((2, 1, 65))
    cv2.setRNGSeed(0)
    cv2.grabCut(
        box.canvas.bgr, labels, (0, 0, 0, 0), ground_model, figure_model, BOX_ROUNDS, cv2.GC_INIT_WITH_MASK
    )
    return main_part(labels & 1 > 0, likely)


def _figure_in_clutter(box: Box) -> np.ndarray:
    canvas, offsets, inside = box.canvas, box.offsets, box.inside
    away = (offsets**2).sum(axis=2)
    prior, focus = np.maximum(CENTRE_ODDS - ODDS_FALL * away, CORNER_ODDS), inside * np.exp(-away)

    def merit(mask: np.ndarray) -> float:
        reach = box.reach(mask)
        short, over = np.maximum(MIN_REACH - reach, 0), np.maximum(reach - MAX_REACH, 0)
        return canvas.objectness(mask, odds * inside) - SHORT_COST * short.mean() - OVER_COST * over.mean()

    # It starts as what lies in the middle, behind edges as seen from outside.
    barriers = canvas.barriers(~inside)
    figure = np.minimum(barriers / (np.percentile(barriers[inside], 70) + 1), 1) * focus**3
    open_ground = np.minimum(away, 1) * np.exp(-barriers / GROUND_BARRIER)
    for _ in range(BOX_ROUNDS):
        odds = canvas.colour_odds(figure * focus, np.where(inside, (1 - figure) * open_ground, 1))
        cuts = canvas.cuts(np.where(inside, odds + prior, EXCLUDED), focus)
        figure = max(cuts, key=merit, default=np.zeros_like(inside))
    return figure
