"""Things in the robot's surroundings that pass for an object, remembered by how they look in place."""

from collections import defaultdict
from collections.abc import Iterable

import cv2
import numpy as np

from ...config import DEFAULT_MIN_SCORE
from ...core.competition import in_place_of
from ...core.jit import f32
from ...core.match import to_log_odds
from ...core.observation import Observation
from ..frame import Frame
from ..match import RigidMatch
from ..model import Model
from ..points import level_0
from .acceptance import accept
from .effort import MAX_EFFORT
from .stages import search

SIDE, OVERSAMPLING = 12, 3  # of a thumbnail
CONTEXT = 1.4  # box sides that it spans: what surrounds a door frame is what gives it away
CHANNEL_WEIGHTS = np.array([1, 2, 2], f32)  # hue varies less than lightness
MIN_SIZES = 16, 32, 64, 128  # each brings out other lookalikes; a detector uses those nearest to its own
MAX_LOOKALIKES = 500  # at each
PLAIN = to_log_odds(0.65)  # from here a match is the object: real lookalikes seldom score over 0.6
NEARLY = 0.6  # log odds by which a lookalike may later beat the best one that was recorded
HARMLESS = -3.9  # log odds that no useful threshold lets through
# Correlations of thumbnails: few true instances reach the first, and half the lookalikes the second.
UNLIKE, ALIKE = 0.68, 0.85
# A match that beats a lookalike's log odds by the first is still that thing, and by the second is not.
USUAL_LEAD, CLEAR_LEAD = 1.3, 2.7


def find_lookalikes(model: Model, pictures: Iterable[np.ndarray]) -> np.ndarray:
    """A row for each near match in BGR pictures of the surroundings, which may show the object too.

    A row has the `min_size` that it was found at, its log odds, its ceiling and its thumbnail.
    It casts no doubt on a match whose log odds reach the ceiling.
    """
    found: dict[int, list[tuple[float, np.ndarray]]] = defaultdict(list)
    for bgr in pictures:
        for min_size in MIN_SIZES:
            frame = Frame(Observation(bgr, min_size=min_size))
            for match in accept("", model, search(model, frame, MAX_EFFORT), frame, HARMLESS):
                found[min_size].append((match.log_odds, _thumbnail(frame, match.box)))
    return np.array([(size, *row) for size, matches in found.items() for row in _rows(matches)], f32)


def doubt(match: RigidMatch, lookalikes: np.ndarray, seen: Observation) -> float:
    """The log odds that a match owes to resembling one of the rows of `find_lookalikes`."""
    (sizes, log_odds, ceilings), thumbnails = lookalikes[:, :3].T, lookalikes[:, 3:]
    min_size = max(seen.min_size, MIN_SIZES[0])
    applies = (sizes / 2 < min_size) & (min_size < sizes * 2) & (match.log_odds < ceilings)
    if not applies.any():
        return 0.0
    likeness = (thumbnails @ _thumbnail(seen.once(Frame), match.box) - UNLIKE) / (ALIKE - UNLIKE)
    no_better = (CLEAR_LEAD - (match.log_odds - log_odds)) / (CLEAR_LEAD - USUAL_LEAD)
    return float((likeness.clip(0, 1) * no_better.clip(0, 1) * (log_odds - HARMLESS))[applies].max())


def rivals(match: RigidMatch, other: Model, seen: Observation) -> list[RigidMatch]:
    return in_place_of(match, seen.once(_Rivals).found_by(other))


class _Rivals:
    """A rival is searched for only in frames in which its object is matched, and only once in each."""

    def __init__(self, seen: Observation) -> None:
        self._frame = seen.once(Frame)
        self._found: dict[int, list[RigidMatch]] = {}

    def found_by(self, model: Model) -> list[RigidMatch]:
        if id(model) not in self._found:
            candidates = search(model, self._frame, MAX_EFFORT)
            self._found[id(model)] = accept("", model, candidates, self._frame, HARMLESS)
        return self._found[id(model)]


def _rows(matches: list[tuple[float, np.ndarray]]) -> np.ndarray:
    """The log odds, ceiling and thumbnail of the best matches that are not the object.

    Any of them may yet be a side of it that was not taught. So they silence what the default threshold
    would report only if the object is nowhere plain, and something did pass for it, or nearly.
    """
    log_odds, thumbnails = map(np.array, zip(*sorted(matches, key=lambda match: -match[0])))
    own, reported = _sightings(log_odds >= PLAIN, thumbnails), to_log_odds(DEFAULT_MIN_SCORE)
    ceiling = reported if own.any() else np.clip(log_odds[0] + NEARLY, reported, PLAIN)
    return np.column_stack([log_odds, np.full(len(own), ceiling), thumbnails])[~own][:MAX_LOOKALIKES]


def _sightings(plain: np.ndarray, thumbnails: np.ndarray) -> np.ndarray:
    """Which matches are the object: the plain ones, and any that small changes of look lead to.

    So it is followed round to sides that were not taught.
    """
    own, latest = plain.copy(), plain
    while latest.any():
        latest = ~own & (thumbnails @ thumbnails[latest].T > UNLIKE).any(axis=1)
        own |= latest
    return own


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
