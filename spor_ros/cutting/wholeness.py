"""How much a figure looks like one whole thing, and not like a part of one, or several."""

import cv2
import numpy as np

from .figure import MAX_ZOOM, Picture, Window, border_of, depth_in, raggedness

SIZE = 32  # the root of the figure's area while it is judged, and the width of its surroundings
RIM, RING, AWAY = 1.5, 6, 12  # pixels from the outline: of mixed colours, next to it, and well away
WALL = 30.0  # a summed change of colour that sets a figure apart
ODD = 3.0  # log odds from which the colours next to a figure are not the ground's at all
OWN_WORTH, CONTRAST_WORTH, SHADING_WORTH, CENTRE_WORTH = (
    2.0,
    0.5,
    0.5,
    0.5,
)  # the other signs are each worth 1
RAGGED_COST, SIZE_COST = 0.4, 0.03  # the latter for each doubling of area, so that the smaller wins a tie


def wholeness(picture: Picture, mask: np.ndarray, point: np.ndarray) -> float:
    """Over 3.5 for a clear object that was clicked at `point`."""
    corner, sides = np.reshape(cv2.boundingRect(mask), (2, 2))
    size = np.count_nonzero(mask) ** 0.5
    window = Window(picture, corner - size, corner + sides + size, min(SIZE / size, MAX_ZOOM))
    canvas, figure = window.canvas, window.shrink(mask) > 127
    inwards, outwards = depth_in(figure), depth_in(~figure)
    core, ground = inwards > RIM, outwards > RIM
    if not (core.any() and ground.any()):
        return 0
    ring = ground & (outwards < RING)
    likeness = 1 / (1 + np.exp(-canvas.colour_odds(figure, ground)))
    x, y = np.minimum(window.to_canvas(point).astype(int), np.subtract(canvas.shape[::-1], 1))

    outlined = canvas.edges.round(figure).mean() + CONTRAST_WORTH * canvas.edge_share(figure)
    walled = 1 - np.exp(-canvas.barriers(border_of(canvas.shape) & ground)[core] / WALL).mean()
    own_colours = OWN_WORTH * likeness[figure].mean() - likeness[ring].mean()
    # Round a label lies the bottle, which is unlike the ground further out.
    part_of_more = canvas.colour_odds(ring, outwards > AWAY)[ring].clip(0, ODD).mean() / ODD
    shaded = SHADING_WORTH * (1 - canvas.evenness(core))  # unlike a tile, a sheet of paper or a drink
    centred = CENTRE_WORTH * inwards[y, x] / inwards.max()
    costs = RAGGED_COST * raggedness(figure) + SIZE_COST * np.log2(size**2 / mask.size)
    return float(outlined + walled + own_colours + shaded + centred - part_of_more - costs)
