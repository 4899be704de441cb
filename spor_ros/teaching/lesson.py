"""Gathering one object's views, which go into the library together or not at all."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from ..core.aim import Aim, Points
from ..core.camera import Depth, Pinhole
from ..core.collection import Collection
from ..core.images import as_bgr
from ..core.looks import look_of
from ..core.view import View
from ..cutting.following import Follower
from ..cutting.views import Cutter, make_view, mask_of
from ..errors import InputError, blaming
from ..library import Library
from ..library.cutter import cutter
from ..library.likeness import find_strangers
from ..library.taught_object import check_name, check_width
from ..library.views import MAX_VIEWS, check_count
from ..media.clips import shots_from
from ..media.pictures import read_view
from ..media.shots import Clip, Shot
from ..recognisers import RIGID
from .flaws import flaws_of
from .review import Review, review

MAX_KEPT = 24  # views from one stream
ENOUGH = 8  # different sides
PATIENCE = 4.0  # seconds without a new view that end a live lesson
PERIOD = 0.09  # seconds between the frames of a recording that are looked at
LOST = 2.0  # seconds without the object that end any

Frames = Iterable[tuple[float, np.ndarray]]  # seconds, and the picture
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
        shots = shots_from(clip, first)
        start = next(shots)
        image, drawn = start.decode(), start.read_mask()
        with blaming(start):
            mask = mask_of(image, drawn, self._cutter_for(start), self._aimed)
            self.add_view(image, mask)
        if clip.live:  # its clock ran on while the box was dragged
            start = next(shots, start)
        frames = _thinned(progress(shots, max(clip.length - first, 0)), start.seconds)
        self.follow(image, mask, frames, seconds, clip.live)

    def _view_in(self, picture: Shot) -> View:
        image, drawn = picture.decode(), picture.read_mask()
        with blaming(picture):
            return make_view(image, drawn, self._cutter_for(picture), self._aimed)

    def add_view(self, image: np.ndarray, mask: np.ndarray) -> None:
        self._views.append(make_view(image, mask))

    def follow(
        self,
        image: np.ndarray,
        mask: np.ndarray,
        frames: Frames,
        seconds: float | None,
        live: bool,
        watcher: Watcher = lambda *_: None,
    ) -> None:
        """Add the views that the `frames` after `image` show anew, in their first `seconds`."""
        if self._kind != RIGID:  # its bends are synthesised
            return
        known = [*self._taught_views(), *self._views]
        collection = Collection[View](min(MAX_KEPT, MAX_VIEWS - len(known)), [*map(look_of, known)])
        follower, last_seen, last_new = Follower(as_bgr(image), mask), 0.0, 0.0
        for now, frame in frames:
            if (seconds is not None and now > seconds) or (live and now - last_new > PATIENCE):
                break
            if (found := follower.find(bgr := as_bgr(frame))) is not None:
                last_seen = now
                if collection.is_new(look := look_of(View(bgr, found))) and (
                    view := _if_flawless(bgr, found)
                ):
                    collection.add(look, view)
                    last_new = now
            elif now - last_seen > LOST:
                self._notes.append(
                    f"It was lost {last_seen:.1f} s in. Move it slowly, and hold it by an edge."
                )
                break
            watcher(bgr, found, _standing(collection.sides))
        self._views += collection.items
        self._notes.append(_standing(collection.sides))

    def finish(self, width: float | None = None, sheet: Path | None = None) -> Review:
        """`width` is in metres, in the first view."""
        strangers = self._strangers()
        warnings = [
            f"{self._files.get(index, 'A frame')} is left out: its colours are unlike every other view. "
            "If it shows the object, use --force."
            for index in strangers
        ]
        try:
            check_width(width)
        except InputError as error:
            width = None
            warnings.append(f"No width was stored: {error}. Check the unit of depth, `depth_scale`.")
        width = None if 0 in strangers else width
        views = [view for index, view in enumerate(self._views) if index not in strangers]
        taught = self._library.add_views(self._name, views, width, self._kind, self._force)
        report = review(self._library, taught, sheet, self._notes)
        return report._replace(warnings=self._doubts + warnings + report.warnings)

    def _taught_views(self) -> list[View]:
        taught = self._library.get(self._name)
        return [*map(read_view, taught.pictures if taught else [])]

    def _strangers(self) -> list[int]:
        """A few odd views do not cost the others their lesson. If all are odd, the library refuses it."""
        strangers = [] if self._force else find_strangers(self._views, self._taught_views())
        return strangers if len(strangers) < len(self._views) else []


def _thinned(shots: Iterable[Shot], start: float) -> Iterator[tuple[float, np.ndarray]]:
    last = start
    for shot in shots:
        if not 0 <= shot.seconds - last < PERIOD and (image := shot.decode_or_report()) is not None:
            last = shot.seconds
            yield last - start, image


def _if_flawless(bgr: np.ndarray, mask: np.ndarray) -> View | None:
    """A better frame of this side will come. It will hardly be a larger one."""
    try:
        view = make_view(bgr, mask)
    except InputError:
        return None
    return None if flaws_of(view).keys() - {"small"} else view


def _standing(count: int) -> str:
    if count >= ENOUGH:
        return f"It is known from {count} sides, which is enough."
    return f"It is known from {count} of {ENOUGH} sides: turn it to show more."
