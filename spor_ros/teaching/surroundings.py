"""Teaching the background."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from ..detector import Detector
from ..library import Library
from ..media.pictures import read_picture
from ..media.shots import Clip

FRAMES = 100  # that one lesson keeps at most
LIVE_STRIDE = 10  # frames, where their number is unknown


def teach_background(
    library: Library, clips: list[Clip], progress: Callable[[Iterable, int], Iterable]
) -> tuple[int, dict[str, list[Path]]]:
    """How many pictures were new, and for each object those in which it seemed to be."""
    before = Detector(library.folder, auto_refresh=False)
    before.library.refresh()
    files = library.background.add(progress(_spread(clips), min(sum(clip.length for clip in clips), FRAMES)))
    sightings: dict[str, list[Path]] = {}
    for file in files:
        for name in {found.name for found in before.detect(read_picture(file))}:
            sightings.setdefault(name, []).append(file)
    before.library.refresh()  # fits now what a detector would have to at its start
    return len(files), sightings


def _spread(clips: list[Clip]) -> Iterator[np.ndarray]:
    total = sum(clip.length or FRAMES * LIVE_STRIDE for clip in clips)
    chosen = set(np.linspace(0, total - 1, FRAMES).round().astype(int).tolist())
    shots = itertools.islice(itertools.chain.from_iterable(clip.shots for clip in clips), total)
    for number, shot in enumerate(shots):
        # A bad picture is the user's to put right, and a recording's bad frame is not.
        if (
            number in chosen
            and (image := shot.decode() if shot.number is None else shot.decode_or_report()) is not None
        ):
            yield image
