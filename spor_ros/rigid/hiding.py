"""Which parts of an instance something else hides: those of a foreign colour that reach in from outside."""

from dataclasses import replace

import cv2
import numpy as np

from ..core.patches import chained
from ..core.polygons import mapped
from .closeups import CROP, SIDE, SLACK
from .colour import bins_of
from .frame import Frame
from .match import RigidMatch
from .search.cues import CUES

WORTH_IT = -2.0  # log odds, below which hardly anyone wants a mask
LEAST_SHARE = 0.05  # of the object; a smaller patch is a highlight, or an outline that is a little off
FOREIGN = 0.02  # how common a colour is on the object, as a share of its usual ones
RIM = 2  # pixels inside the outline, which a cover must reach
FOREIGN_SHARE = [cue.name for cue in CUES].index("holes_in_the_colour")
SQUARE = np.ones((3, 3), np.uint8)


def with_hidden_parts(match: RigidMatch, frame: Frame) -> RigidMatch:
    if match.log_odds < WORTH_IT or match.cues[FOREIGN_SHARE] < LEAST_SHARE:
        return match
    closeups, own = match.model.closeups, match.model_in(frame).own_colours
    to_level_0 = chained(match.placement, closeups.to_view[match.template])
    seen = frame.crops(to_level_0[None], CROP)[0, SLACK:-SLACK, SLACK:-SLACK]
    depth = closeups.depth[match.template].reshape(SIDE, SIDE)
    foreign = own[bins_of(seen.ravel())].reshape(SIDE, SIDE) < FOREIGN * (own @ own)
    covered = cv2.morphologyEx((foreign & (depth > 0)).view(np.uint8), cv2.MORPH_OPEN, SQUARE)
    count, labels = cv2.connectedComponents(covered)
    hidden: list[np.ndarray] = []
    for part in (labels == label for label in range(1, count)):
        if part.sum() >= LEAST_SHARE * (depth > 0).sum() and depth[part].min() <= RIM:
            # It runs on past the outline, so that no sliver of that is left.
            part |= (cv2.dilate(part.view(np.uint8), SQUARE, iterations=RIM) > 0) & (depth <= 1)
            contour = cv2.findContours(part.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0]
            hidden.append(mapped(contour[:, 0] + SLACK + 0.5, to_level_0 * frame.scale[:, None]))
    return replace(match, hidden=tuple(hidden))
