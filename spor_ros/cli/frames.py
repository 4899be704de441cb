"""The frame loop of `spor detect` and `spor regions`."""

import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from ..core.camera import Depth, Pinhole
from ..media.album import Album
from ..media.shots import Clip, Shot, Stamp
from .options import with_progress

Found = TypeVar("Found")
Finder = Callable[[np.ndarray, Shot, Pinhole | None, Depth | None], Found]


def run_frames(
    clips: list[Clip],
    finder_for: Callable[[Clip], Finder[Found]],
    report: Callable[[Shot, float, Found], str],
    album: Album | None,
    draw: Callable[[np.ndarray, Found], np.ndarray],
    record: Callable[[Stamp, Found], None] | None = None,
) -> None:
    """Print, draw and record what is found in each frame. If any was unreadable, exit with 1 at the end."""
    unread = 0
    for clip in clips:
        find = finder_for(clip)
        try:
            for shot in with_progress(clip.shots, clip.length):
                if (image := shot.decode_or_report()) is None:
                    unread += 1
                    continue
                camera, depth = shot.geometry(image)
                start = time.perf_counter()
                found = find(image, shot, camera, depth)
                tqdm.write(report(shot, 1000 * (time.perf_counter() - start), found))
                if record:
                    record(shot.stamp, found)
                if album:
                    album.add(shot, draw(image, found))
        finally:  # Ctrl-C is how a webcam's video ends
            if album:
                album.end_clip()
    if unread or any(clip.damage.found for clip in clips):
        raise SystemExit(1)
