"""What any recogniser found, on its way through the pipeline."""

import math
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from .detection import Detection
from .observation import Observation

INTERIOR_POINTS = 32
USUAL_COLOUR_SHARE = 2e-3  # what one of its own colours has, in the histogram of a plain object


@dataclass(frozen=True, eq=False, kw_only=True)
class Match:
    """An instance of an object, in the frame's pixels. A recogniser's subclass adds what following it needs.

    The fields that `Detection` has too mean the same here.
    """

    name: str
    model: Any
    log_odds: float  #: of its score, so 0 is a score of 0.5 from any recogniser
    box: np.ndarray  #: left, top, right and bottom
    outline: np.ndarray
    interior: np.ndarray  #: (INTERIOR_POINTS, 2), spread over it
    view: int = 0
    pose: np.ndarray = field(default_factory=lambda: np.eye(2, 3))
    centreline: np.ndarray | None = None
    hidden: tuple[np.ndarray, ...] = ()
    symmetry: float = 0.0  #: the share of all turns at which it looks the same
    looked_at: bool = False  #: whether its log odds are those of a stream's closer look
    learnt_view: int | None = None  #: which of a stream's views it matched, if not a taught one
    held: bool = False
    track_id: int | None = None
    drift: np.ndarray = field(default_factory=lambda: np.zeros(2))  #: of a known match: its expected move

    @property
    def score(self) -> float:
        return to_score(self.log_odds)

    @property
    def centre(self) -> np.ndarray:
        return (self.box[:2] + self.box[2:]) / 2

    @property
    def angle(self) -> float:
        (a, b), (c, d) = self.pose[:, :2].tolist()
        if a * d < b * c:  # mirrored: the view's up still says how it is turned
            a, c = -a, -c
        return math.atan2(b - c, a + d)

    def colour_shares(self, points: np.ndarray, seen: Observation) -> np.ndarray:
        """How common, on this object, the frame's colour at each of the (n, 2) points is."""
        return np.full(len(points), USUAL_COLOUR_SHARE)

    def to_detection(self, frame_size: tuple[int, int]) -> Detection:
        left, top, right, bottom = np.clip(self.box.reshape(2, 2), 0, frame_size).ravel().tolist()
        return Detection(
            name=self.name,
            score=self.score,
            box=(left, top, right - left, bottom - top),
            angle=self.angle,
            view=self.view,
            pose=self.pose,
            outline=self.outline,
            track_id=self.track_id,
            centreline=self.centreline,
            held=self.held,
            hidden=() if self.held else self.hidden,  # those of an earlier frame
            angle_is_known=self.centreline is None and not self.symmetry,
        )


Found = TypeVar("Found", bound=Match)


def to_score(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 30)))


def to_log_odds(score: float) -> float:
    return math.log((score + 1e-300) / (1 - score + 1e-300))


def best_first(matches: list[Found]) -> list[Found]:
    return sorted(matches, key=lambda match: -match.log_odds)
