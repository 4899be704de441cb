"""Marks: things that a user has said are not the object.

They are views of a second, unreported object, which takes every match that it explains better.
"""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from ..config import DEFAULT_MIN_SIZE
from ..core.aim import Aim, corners_of, points_in
from ..core.boxes import SAME_THING, overlap
from ..core.images import as_seen
from ..core.match import Match, best_first, to_log_odds
from ..core.observation import SMALLEST_OBJECT, Observation
from ..core.polygons import filled, inside
from ..core.recogniser import Fitted
from ..core.view import View
from ..cutting.views import make_view
from ..errors import InputError
from ..media.pictures import read_view
from ..recognisers import recogniser_for
from . import views
from .background import Background
from .model_cache import ModelCache, load_model
from .taught_object import TaughtObject

MAX_MARKS = 50  # of one object
FAINT = to_log_odds(0.05)  # the least of a match that is worth looking at
SUSPECT = to_log_odds(0.7)  # which lookalikes seldom reach
CHECKED_VIEWS = 8
LEAST_LEAD = 0.7  # log odds by which the object must beat its marks in its own pictures
LOOSENESS = 0.1  # of a box, on each side: a reported box is tight, and the cutter expects a loose one
SAME_FIGURE = 0.5  # overlap of a cut with the false match, from which it is the same thing


class Mark(NamedTuple):
    view: View
    score: float  #: that it had as the object, or 0 if it was no candidate
    warnings: list[str]


def add_mark(taught: TaughtObject, seen: Observation, aim: Aim, background: Background, force: bool) -> Mark:
    """Unless it is forced, a mark that would cost the object its own views is refused."""
    if aim.box is None and not np.size(() if aim.point is None else aim.point):
        raise InputError("say where the false alarm is, with a box or a point")
    name, marks, recogniser = taught.name, taught.marks, recogniser_for(taught.kind)
    fitted = load_model(taught, recogniser, seen.grey, background)
    alarm = _alarm_at(aim, fitted, seen)
    view = make_view(seen.bgr, _mask_of(alarm, aim, fitted, seen))

    old = marks.contents()
    new = {content: view for content in views.encode([view]) if content not in old}
    if len(old) + len(new) > MAX_MARKS:
        raise InputError(f"{name!r} has the limit of {MAX_MARKS} marks: delete some from {marks.folder}")
    # Nothing is saved until the mark has passed.
    model = recogniser.fit([*map(read_view, marks.pictures), *new.values()], seen.grey)
    fitted = fitted._replace(marks=model)
    is_suspect = alarm is not None and fitted.best_odds(alarm, seen) >= SUSPECT
    still_passes = alarm is not None and not fitted.is_marked(alarm, seen)
    if not force and ((is_suspect and still_passes) or _puts_a_view_at_risk(taught, fitted, seen.grey)):
        raise InputError(
            f"that looks just like {name!r} itself, so it was not marked. "
            "If it really is another thing, use --force"
        )
    if new:
        marks.folder.mkdir(exist_ok=True)
        ModelCache(marks.folder, [*old, *new], recogniser, seen.grey).model(lambda: model)
        views.store(taught, marks, new)

    warnings = []
    if is_suspect:
        warnings.append(f"It looks very much like {name!r} itself. If it is, use `spor restore`.")
    if still_passes:
        warnings.append(f"It still looks more like {name!r} than like its mark. Try a closer box.")
    return Mark(view, alarm.score if alarm else 0.0, warnings)


def _matches(fitted: Fitted, seen: Observation, length: float) -> list[Match]:
    """Best first, in a search that is fine enough for a thing of that `length` in pixels."""
    at_640 = length * (640 * 480 / np.prod(seen.size)) ** 0.5
    if at_640 < DEFAULT_MIN_SIZE:
        seen = Observation(seen.bgr, min_size=SMALLEST_OBJECT)
    return best_first(fitted.recogniser.find({"": fitted.model}, seen, {"": FAINT}))


def _alarm_at(aim: Aim, fitted: Fitted, seen: Observation) -> Match | None:
    size = np.array(seen.size)
    if aim.box is None:
        point = points_in(aim.point, size)[:1].astype(np.float32)
        return next((each for each in _matches(fitted, seen, np.inf) if inside(point, each.outline)[0]), None)
    low, high = corners_of(aim.box, size)
    matches = _matches(fitted, seen, (high - low).max())
    return next((each for each in matches if overlap(each.box, np.append(low, high)) > SAME_THING), None)


def _mask_of(alarm: Match | None, aim: Aim, fitted: Fitted, seen: Observation) -> np.ndarray:
    """The thing's own outline if it has one. A patch of a wall has only that of the false match."""
    if aim.box is not None:
        corner, sides = np.reshape(aim.box, (2, 2))
        aim = aim._replace(box=[*(corner - LOOSENESS * sides), *(sides * (1 + 2 * LOOSENESS))])
    if not alarm:
        return fitted.recogniser.cut_out(seen, aim).mask
    matched = filled(alarm.outline, seen.bgr.shape[:2])
    with suppress(InputError):
        mask, doubtful = fitted.recogniser.cut_out(seen, aim)
        if not doubtful and np.count_nonzero(mask & matched) > SAME_FIGURE * np.count_nonzero(mask | matched):
            return mask
    return matched


def _puts_a_view_at_risk(taught: TaughtObject, fitted: Fitted, grey: bool) -> bool:
    """Whether the marks explain a taught view about as well as the object does."""
    pictures = taught.pictures
    for picture in pictures[:: -(-len(pictures) // CHECKED_VIEWS)]:
        bgr, mask, _ = read_view(picture)
        seen = Observation(as_seen(bgr, grey))
        own = _alarm_at(Aim(cv2.boundingRect(mask)), fitted, seen)
        rivals = fitted.recogniser.rivals(own, fitted.marks, seen) if own else []
        if own and rivals and rivals[0].log_odds > max(own.log_odds - LEAST_LEAD, 0):
            return True
    return False
