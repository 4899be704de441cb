"""Things in the robot's surroundings that pass for an object, remembered by how they look in place."""

from collections.abc import Iterable

import cv2
import numpy as np

from ...core.jit import f32
from ..frame import Frame
from ..match import RigidMatch
from ..model import Model
from ..points import level_0
from .acceptance import accept
from .stages import MAX_EFFORT, search

SIDE, OVERSAMPLING = 12, 3  # of a thumbnail
CONTEXT = 1.4  # box sides that it spans: what surrounds a door frame is what gives it away
CHANNEL_WEIGHTS = np.array([1, 2, 2], f32)  # hue varies less than lightness
MAX_LOOKALIKES = 500
HARMLESS = -3.9  # log odds that no useful threshold lets through
# Correlations of thumbnails: few true instances reach the first, and half the lookalikes the second.
UNLIKE, ALIKE = 0.68, 0.85
# A match that beats a lookalike's log odds by the first is still that thing, and by the second is not.
USUAL_LEAD, CLEAR_LEAD = 1.3, 2.7


def find_lookalikes(model: Model, frames: Iterable[Frame]) -> np.ndarray:
    """A row for each of the best matches in frames without the object: log odds, then the thumbnail."""
    rows = [
        np.append(f32(match.log_odds), _thumbnail(frame, match.box))
        for frame in frames
        for match in accept("", model, search(model, frame, MAX_EFFORT), frame, HARMLESS)
    ]
    return np.array(sorted(rows, key=lambda row: -row[0])[:MAX_LOOKALIKES], f32)


def doubt(match: RigidMatch, lookalikes: np.ndarray, frame: Frame) -> float:
    """The log odds that a match owes to resembling one of the rows of `find_lookalikes`."""
    log_odds, thumbnails = lookalikes[:, 0], lookalikes[:, 1:]
    likeness = (thumbnails @ _thumbnail(frame, match.box) - UNLIKE) / (ALIKE - UNLIKE)
    no_better = (CLEAR_LEAD - (match.log_odds - log_odds)) / (CLEAR_LEAD - USUAL_LEAD)
    return float((likeness.clip(0, 1) * no_better.clip(0, 1) * (log_odds - HARMLESS)).max())


def _thumbnail(frame: Frame, box: np.ndarray) -> np.ndarray:
    """Without its mean colour, and of unit length, so that exposure does not count."""
    colours = level_0(frame.pyramid, frame.pyramid.colours)[..., None].view(np.uint8)
    box = box / np.tile(frame.scale, 2)
    sides, samples = CONTEXT * (box[2:] - box[:2]), SIDE * OVERSAMPLING
    to_frame = np.column_stack([np.diag(sides / samples), (box[:2] + box[2:] - sides) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(colours, to_frame, (samples, samples), None, flags, cv2.BORDER_REPLICATE)
    pixels = cv2.resize(patch, (SIDE, SIDE), interpolation=cv2.INTER_AREA).reshape(-1, 4)[:, :3]
    deviations = ((pixels - pixels.mean(axis=0, dtype=f32)) * CHANNEL_WEIGHTS).ravel()
    return deviations / (np.linalg.norm(deviations) + f32(1e-6))
