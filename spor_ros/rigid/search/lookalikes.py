"""Things in the robot's surroundings that pass for an object, remembered by how they look in place."""

from collections.abc import Iterable

import cv2
import numpy as np

from ...core.jit import f32
from ..frame import Frame
from ..model import Model
from ..points import level_0
from .acceptance import Match, accept
from .stages import MAX_EFFORT, search

SIDE, OVERSAMPLING = 12, 3  # of a thumbnail
CONTEXT = 1.4  # box sides that it spans: what surrounds a door frame is what gives it away
CHANNEL_WEIGHTS = np.array([1, 2, 2], f32)  # hue varies less than lightness
MAX_LOOKALIKES = 500
HARMLESS = -2.0  # log odds that no useful threshold lets through
# Correlations of thumbnails: few true instances reach the first, and half the lookalikes the second.
UNLIKE, ALIKE = 0.68, 0.85
# A match that beats a lookalike's log odds by the first is still that thing, and by the second is not.
USUAL_LEAD, CLEAR_LEAD = 2.0, 4.0


def find_lookalikes(model: Model, frames: Iterable[Frame]) -> np.ndarray:
    """A row for each of the best matches in frames without the object: log odds, then the thumbnail."""
    rows = [
        np.append(f32(match.log_odds), _thumbnail(frame, match.box))
        for frame in frames
        for match in accept("", model, search(model, frame, MAX_EFFORT), HARMLESS)
    ]
    return np.array(sorted(rows, key=lambda row: -row[0])[:MAX_LOOKALIKES], f32)


def discount_lookalikes(matches: list[Match], frame: Frame, min_log_odds: float) -> list[Match]:
    """One object's matches, best first, less what each owes to resembling a known lookalike."""
    if not matches or not len(matches[0].model.lookalikes):
        return matches
    doubted = [match._replace(log_odds=match.log_odds - _discount(match, frame)) for match in matches]
    return sorted((each for each in doubted if each.log_odds > min_log_odds), key=lambda each: -each.log_odds)


def _discount(match: Match, frame: Frame) -> float:
    log_odds, thumbnails = match.model.lookalikes[:, 0], match.model.lookalikes[:, 1:]
    likeness = (thumbnails @ _thumbnail(frame, match.box) - UNLIKE) / (ALIKE - UNLIKE)
    no_better = (CLEAR_LEAD - (match.log_odds - log_odds)) / (CLEAR_LEAD - USUAL_LEAD)
    return float((likeness.clip(0, 1) * no_better.clip(0, 1) * (log_odds - HARMLESS)).max())


def _thumbnail(frame: Frame, box: np.ndarray) -> np.ndarray:
    """Without its mean colour, and of unit length, so that exposure does not count."""
    colours = level_0(frame.pyramid, frame.pyramid.colours)[..., None].view(np.uint8)
    sides, samples = CONTEXT * (box[2:] - box[:2]), SIDE * OVERSAMPLING
    to_frame = np.column_stack([np.diag(sides / samples), (box[:2] + box[2:] - sides) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(colours, to_frame, (samples, samples), None, flags, cv2.BORDER_REPLICATE)
    pixels = cv2.resize(patch, (SIDE, SIDE), interpolation=cv2.INTER_AREA).reshape(-1, 4)[:, :3]
    deviations = ((pixels - pixels.mean(axis=0, dtype=f32)) * CHANNEL_WEIGHTS).ravel()
    return deviations / (np.linalg.norm(deviations) + f32(1e-6))
