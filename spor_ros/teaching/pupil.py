"""Watching an object that is being shown, and keeping a view of each new side."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ..core.aim import Aim
from ..core.collection import Collection
from ..core.looks import look_of
from ..core.observation import Observation
from ..core.polygons import area_of, filled, outline_of
from ..core.recogniser import Fitted
from ..core.view import View
from ..cutting.cutout import cut_out
from ..cutting.views import make_view
from ..errors import InputError
from ..library.likeness import find_strangers
from ..rigid.fit.fitting import fit_model
from ..rigid.recogniser import RIGID_RECOGNISER
from ..tracking.holding import Hold
from ..tracking.track import SURE
from .flaws import flaws_of

PERIOD = 0.15  # seconds between cuts, each of which takes as long as a hundred frames of holding
LOOSENESS = 0.1  # of the held box, on each side, when it is cut in
# Overlaps of the cut with the held outline. From the first the cut is the view, as it has corners and holes.
# From the second it is whichever has the clearer edge. Below the third they are of different things.
EXACT, AGREED, DISPUTED = 0.95, 0.89, 0.6
CLEARER = 0.06  # edge by which a cut overrules the hold; with less, each would follow the other's slips
MOSTLY = 0.65  # of the held outline that such a cut must keep, or it is an inner edge, such as a cup's lip
NEAR = 0.03  # roots of the area, within which two outlines run together
MAX_CONTRAST = 0.13  # of shading that counts towards a new view: beyond it lie mostly highlights and shadows
BLINK = 0.3  # seconds for which a lost hold may resume; later it might take hold of anything
QUICK_SCENES = 16  # for the model that finds it anew, which must not keep a live lesson waiting
HOPELESS = -2.5  # log odds


class Pupil:
    """It holds the object as a tracker does, and cuts each new view out again as a second opinion.

    `mask` is the object in `seen`. Up to `room` views are kept that differ from the `known` ones.
    """

    def __init__(self, seen: Observation, mask: np.ndarray, known: Sequence[View], room: int) -> None:
        self.last_seen = self.last_new = seen.seconds
        self.doubted_since = math.inf  #: from when every cut has said that something else is held
        self._known, self._shape = known, seen.bgr.shape
        self._collection = Collection[View](room, [*map(_look, known)])
        self._hold, self._is_lost = Hold(seen, outline_of(mask)), False
        self._last_cut = seen.seconds
        self._fitted: Fitted | None = None

    @property
    def views(self) -> list[View]:
        return self._collection.items

    @property
    def sides(self) -> int:
        return self._collection.sides

    def watch(self, seen: Observation) -> np.ndarray | None:
        """The object's mask in the next frame, or None while it is not in sight."""
        if seen.bgr.shape != self._shape or not (self._follow(seen) or self._find_anew(seen)):
            return None
        self.last_seen, held = seen.seconds, filled(self._hold.outline, self._shape)
        is_due = self._hold.is_steady and seen.seconds - self._last_cut >= PERIOD
        if is_due and (self._collection.is_new(_look(View(seen.bgr, held))) or self.doubted_since < math.inf):
            self._last_cut = seen.seconds
            self._consider(seen, held)
        return held

    def _follow(self, seen: Observation) -> bool:
        if not self._is_lost and self._hold.follow(seen):
            return True
        self._is_lost = self._is_lost or seen.seconds - self.last_seen > BLINK
        return False

    def _find_anew(self, seen: Observation) -> bool:
        if not self._is_lost:
            return False
        if not self._fitted:
            model = fit_model([*self._known[-1:], *self.views], seen.grey, QUICK_SCENES)
            self._fitted = Fitted(RIGID_RECOGNISER, model)
        for match in RIGID_RECOGNISER.find({"": self._fitted.model}, seen, {"": HOPELESS})[:1]:
            if self._fitted.best_odds(match, seen) >= SURE:
                self._hold, self._is_lost = Hold(seen, match.outline), False
        return not self._is_lost

    def _consider(self, seen: Observation, held: np.ndarray) -> None:
        """Keep this frame if the cutter agrees with the hold, and it is a good and new view."""
        corner, sides = np.reshape(cv2.boundingRect(held), (2, 2))
        try:
            mask = cut_out(seen, Aim([*(corner - LOOSENESS * sides), *(sides * (1 + 2 * LOOSENESS))])).mask
            view, held_view = (
                make_view(seen.bgr, each, camera=seen.camera, depth=seen.depth) for each in (mask, held)
            )
        except InputError:
            self._doubt(seen)
            return
        agreement = np.count_nonzero(mask & held) / np.count_nonzero(mask | held)
        if agreement < DISPUTED or find_strangers([view], [*self._known, *self.views]):
            self._doubt(seen)
            return
        self.doubted_since = math.inf
        lead = Hold(seen, outline := outline_of(mask)).edge - self._hold.edge
        if overrules := lead > CLEARER and _shared_length(self._hold.outline, outline) > MOSTLY:
            self._hold.correct(seen, outline, math.inf)
        # Both must be new, or else a slip of either would pass for a new side.
        if (agreement < AGREED and not overrules) or not self._collection.is_new(_look(view)):
            return
        if agreement < EXACT and lead < 0:
            view = held_view
        # A better frame of this side will come. It will hardly be a larger one.
        if not flaws_of(view).keys() - {"small"}:
            self._collection.add(_look(view), view)
            self.last_new, self._fitted = seen.seconds, None

    def _doubt(self, seen: Observation) -> None:
        self.doubted_since = min(self.doubted_since, seen.seconds)


def count_sides(views: Sequence[View]) -> int:
    return Collection(0, [*map(_look, views)]).sides


def _shared_length(outline: np.ndarray, other: np.ndarray) -> float:
    """The share of an outline's points that lie on the other."""
    gaps = [abs(cv2.pointPolygonTest(other, point, True)) for point in outline.tolist()]
    return float(np.mean(np.less(gaps, NEAR * area_of(outline) ** 0.5)))


def _look(view: View) -> np.ndarray:
    return look_of(view, MAX_CONTRAST)
