"""Gathering one object's views, which go into the library together or not at all."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from ..core.aim import Aim, Points
from ..core.camera import Depth, Pinhole
from ..core.images import as_bgr
from ..core.observation import Observation
from ..core.view import View
from ..cutting.views import Cutter, make_view, mask_of
from ..errors import InputError, blaming
from ..library import Library
from ..library.cutter import cutter
from ..library.likeness import find_strangers
from ..library.taught_object import check_name, check_width
from ..library.views import MAX_VIEWS, check_count, measured_width
from ..media.clips import shots_from
from ..media.pictures import read_view
from ..media.shots import Clip, Shot
from ..recognisers import RIGID
from ..tracking import holding
from .pupil import Pupil, count_sides
from .review import Review, review

MAX_KEPT = 24  # views from one stream
ENOUGH = 8  # different sides
PATIENCE = 4.0  # seconds without a new view that end a live lesson
LOST = 2.0  # seconds without the object that end any

Watcher = Callable[[np.ndarray, np.ndarray | None, str], None]  # gets each frame, its mask, and how it stands


class Lesson:
    """`box` or `point` says where the object is in each picture, and in the first frame of each stream.

    `box` may be a function that asks for it, and `outside` marks what is not the object.
    With `force`, even views unlike all others are taught.
    """

    def __init__(
        self,
        library: Library,
        name: str,
        kind: str | None = None,
        box: list[float] | Callable[[np.ndarray], list[float]] | None = None,
        point: Points | None = None,
        force: bool = False,
        outside: Points | None = None,
    ) -> None:
        check_name(name)
        self._library, self._name, self._force = library, name, force
        self._kind = library.kind_of(self._name, kind)
        self._box, self._aim = box, Aim(None, point, outside)
        self._aimed = box is not None or self._aim.given
        self._doubts: list[str] = []
        self._views: list[View] = []
        self._files: dict[int, Path] = {}  # of the views that are single pictures, by index
        self._notes: list[str] = []
        self._followed = False

    def cut(
        self,
        bgr: np.ndarray,
        camera: Pinhole | None = None,
        depth: Depth | None = None,
        source: object = "the frame",
    ) -> np.ndarray:
        """The mask of the object. If it is doubtful, the lesson ends with a warning about `source`."""
        aim = self._aim._replace(box=self._box(bgr) if callable(self._box) else self._box)
        return cutter(
            self._kind, aim, camera, depth, lambda doubt: self._doubts.append(f"In {source}, {doubt}.")
        )(bgr)

    def _cutter_for(self, shot: Shot) -> Cutter:
        return lambda bgr: self.cut(bgr, *shot.geometry(bgr), shot)

    def add_clip(
        self,
        clip: Clip,
        track: bool = False,
        first: int = 0,
        seconds: float | None = None,
        progress: Callable[[Iterable, int], Iterable] = lambda items, _: items,
    ) -> None:
        """Each picture is a view, unless they are a stream to `track`, which starts at frame `first`."""
        if not (clip.rate or track):
            if first:
                raise InputError(f"{clip.sources[0]}: pictures have no frame numbers unless they are tracked")
            check_count(self._name, len(self._views) + clip.length)
            for picture in progress(clip.shots, clip.length):
                self._files[len(self._views)] = picture.source
                self._views.append(self._view_in(picture))
            return
        if clip.live:
            holding.warm_up()  # the camera would not wait for it
        shots = shots_from(clip, first)
        start = next(shots)
        image, drawn = start.decode(), start.read_mask()
        with blaming(start):
            mask = mask_of(image, drawn, self._cutter_for(start), self._aimed)
            self.add_view(image, mask, *start.geometry(image))
        if clip.live:  # its clock ran on while the box was dragged
            start = next(shots, start)
        frames = _decoded(progress(shots, max(clip.length - first, 0)), start.seconds)
        self.follow(image, mask, frames, seconds, clip.live)

    def _view_in(self, picture: Shot) -> View:
        image, drawn = picture.decode(), picture.read_mask()
        with blaming(picture):
            return make_view(image, drawn, self._cutter_for(picture), self._aimed)

    def add_view(
        self, image: np.ndarray, mask: np.ndarray, camera: Pinhole | None = None, depth: Depth | None = None
    ) -> View:
        self._views.append(view := make_view(image, mask, camera=camera, depth=depth))
        return view

    def follow(
        self,
        image: np.ndarray,
        mask: np.ndarray,
        frames: Iterable[Observation],
        seconds: float | None,
        live: bool,
        watcher: Watcher = lambda *_: None,
    ) -> None:
        """Add the views that the `frames` after `image` show anew, in their first `seconds`."""
        if self._kind != RIGID or seconds == 0:  # a cable's bends are synthesised
            return
        known = [*self._taught_views(), *self._views]
        pupil = Pupil(Observation(as_bgr(image)), mask, known, min(MAX_KEPT, MAX_VIEWS - len(known)))
        for seen in frames:
            now = seen.seconds
            if (seconds is not None and now > seconds) or (live and now - pupil.last_new > PATIENCE):
                break
            found = pupil.watch(seen)
            if ending := _ending(pupil, now):
                self._notes.append(ending)
                break
            watcher(seen.bgr, found, _standing(pupil.sides))
        self._views += pupil.views
        self._followed = True

    def finish(self, sheet: Path | None = None) -> Review:
        strangers = self._strangers()
        warnings = [
            f"{self._files.get(index, 'A frame')} is left out: its colours are unlike every other view. "
            "If it shows the object, use --force."
            for index in strangers
        ]
        views = [view for index, view in enumerate(self._views) if index not in strangers]
        try:
            for view in views:
                check_width(measured_width(view))
        except InputError as error:
            views = [view._replace(size=None) for view in views]
            warnings.append(f"No width was stored: {error}. Check the unit of depth, `depth_scale`.")
        taught = self._library.add_views(self._name, views, kind=self._kind, force=self._force)
        if self._followed:  # counted in what was stored, so never more than the views
            self._notes.append(_standing(count_sides(self._taught_views())))
        report = review(self._library, taught, sheet, self._notes)
        return report._replace(warnings=self._doubts + warnings + report.warnings)

    def _taught_views(self) -> list[View]:
        taught = self._library.get(self._name)
        return [*map(read_view, taught.pictures if taught else [])]

    def _strangers(self) -> list[int]:
        """A few odd views do not cost the others their lesson. If all are odd, the library refuses it."""
        strangers = [] if self._force else find_strangers(self._views, self._taught_views())
        return strangers if len(strangers) < len(self._views) else []


def _decoded(shots: Iterable[Shot], start: float) -> Iterator[Observation]:
    for shot in shots:
        if (image := shot.decode_or_report()) is not None:
            yield Observation(as_bgr(image), shot.seconds - start, *shot.geometry(image))


def _ending(pupil: Pupil, now: float) -> str | None:
    """Why the object can be followed no further."""
    if now - pupil.last_seen > LOST:
        return f"It was lost {pupil.last_seen:.1f} s in. Move it slowly, and hold it by an edge."
    if now - pupil.doubted_since > LOST:
        return (
            f"The outline drifted off it {pupil.doubted_since:.1f} s in, so only the earlier views are kept. "
            "Show it on a plainer background."
        )
    return None


def _standing(count: int) -> str:
    if count >= ENOUGH:
        return f"It is known from {count} sides, which is enough."
    return f"It is known from {count} of {ENOUGH} sides: turn it to show more."
