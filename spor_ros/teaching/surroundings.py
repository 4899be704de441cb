"""Teaching the background."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..detector import Detector
from ..library import Library
from ..media.pictures import read_picture
from ..media.shots import Clip

FRAMES = 100  # that one lesson keeps at most
LIVE_STRIDE = 10  # frames, where their number is unknown


class Findings(NamedTuple):
    """The new pictures, and by object those in which something passed for it."""

    added: list[Path]
    silenced: dict[str, list[Path]]  #: it no longer does
    still_found: dict[str, list[Path]]


def teach_background(
    library: Library, clips: list[Clip], progress: Callable[[Iterable, int], Iterable]
) -> Findings:
    detector = Detector(library.folder, auto_refresh=False)
    detector.library.refresh()
    files = library.background.add(progress(_spread(clips), min(sum(clip.length for clip in clips), FRAMES)))

    def names_in(file: Path) -> set[str]:
        return {found.name for found in detector.detect(read_picture(file))}

    before = {file: names_in(file) for file in files}
    detector.library.refresh()  # which also spares a detector that fit at its start
    survey = Findings(files, {}, {})
    for file, names in before.items():
        after = names_in(file) if names else set()
        for name in sorted(names):
            (survey.still_found if name in after else survey.silenced).setdefault(name, []).append(file)
    return survey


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
