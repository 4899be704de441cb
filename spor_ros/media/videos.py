"""Video files: frames with their own stamps in, and MP4 out."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np

from ..core.images import check_size
from ..errors import InputError, blaming
from .outputs import Output, draft_of

USUAL_RATE = 30.0  # frames a second, where a source does not say
COUNTED = {".avi", ".m4v", ".mov", ".mp4"}  # these store their number of frames; the others only a duration
SUFFIXES = COUNTED | {".mkv", ".mpg", ".webm"}
SOUND_OVERRUN, MAX_SOUND_OVERRUN = 0.05, 0.5  # sound may outlast the last frame: a share, and seconds
MAX_FAILED_READS = 30  # in a row, which is how OpenCV shows both damage and the end

#: MPEG-4 keeps a rate as a fraction of 16-bit numbers, which holds two decimals up to 655.
RATE_DECIMALS, MIN_RATE, MAX_RATE = 2, 0.01, 600.0
#: A `free` box of 16 bytes, which players skip. It ends each of our videos, and tells them from the user's.
MP4_MARK = b"\0\0\0\x10freespor_ros"


class Video:
    def __init__(self, path: Path) -> None:
        self._path = path
        with blaming(path):
            path.stat()
            if not (probe := _capture(path)).isOpened():
                raise InputError("not a video that can be read")
            check_size(int(probe.get(cv2.CAP_PROP_FRAME_WIDTH)), int(probe.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        self.length = max(int(probe.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        self.rate = probe.get(cv2.CAP_PROP_FPS) or USUAL_RATE

    def frames(self, on_damage: Callable[[str], None]) -> Iterator[tuple[float, np.ndarray]]:
        """Each with its time in seconds, which need not be evenly spaced."""
        capture = _capture(self._path)
        gap = longest_gap = 1 / self.rate
        count, seconds = 0, -gap
        last_stamp = -math.inf
        while read := _next_frame(capture):
            frame, failures = read
            if failures:
                on_damage(f"{self._path}: it is damaged before frame {count}")
            # OpenCV 4 has no stamp for the last frames of H.264. They keep the pace of those before.
            if (stamp := capture.get(cv2.CAP_PROP_POS_MSEC) / 1000) > last_stamp:
                gap, seconds, last_stamp = stamp - seconds, stamp, stamp
            else:
                seconds += abs(gap)
            count, longest_gap = count + 1, max(longest_gap, gap)
            yield seconds, frame
        if not count or (count < self.length and self._ends_early(seconds, longest_gap)):
            reach = f"{max(seconds, 0):.2f} s of {self.length / self.rate:.2f}"
            on_damage(f"{self._path}: it is cut off after {count} frames, at {reach}")

    def _ends_early(self, last_seconds: float, longest_gap: float) -> bool:
        """Time tells it better than the count, which includes frames that the camera dropped."""
        duration, period = self.length / self.rate, 1 / self.rate
        slack = period / 2
        if self._path.suffix.lower() not in COUNTED:
            slack = longest_gap + min(SOUND_OVERRUN * duration, MAX_SOUND_OVERRUN)
        return last_seconds + period < duration - slack


class VideoWriter:
    """An MP4, which gets its name when it is closed. All frames get the size of the first."""

    def __init__(self, file: Path, rate: float, size: tuple[int, int]) -> None:
        self._file, self._size, self._count = file, size, 0
        rate = round(min(max(rate, MIN_RATE), MAX_RATE), RATE_DECIMALS)
        self._drafting = ExitStack()
        self._draft = self._drafting.enter_context(draft_of(file, MP4))
        with blaming(file):
            self._draft.touch()  # OpenCV would not say why it cannot
        self._writer = cv2.VideoWriter(str(self._draft), cv2.VideoWriter.fourcc(*"mp4v"), rate, size)

    def write(self, bgr: np.ndarray) -> None:
        self._writer.write(cv2.resize(bgr, self._size))
        self._count += 1

    def close(self) -> None:
        with self._drafting, blaming(self._file):
            self._writer.release()
            with self._draft.open("ab") as stream:
                stream.write(MP4_MARK)
            # OpenCV reports no failed write, so the video is read back.
            if _capture(self._draft).get(cv2.CAP_PROP_FRAME_COUNT) != self._count:
                raise InputError("the video could not be written")


def _is_our_video(file: Path) -> bool:
    with file.open("rb") as stream:
        stream.seek(max(stream.seek(0, os.SEEK_END) - len(MP4_MARK), 0))
        return stream.read() == MP4_MARK


MP4 = Output("an earlier drawing", _is_our_video)


def _capture(path: Path) -> cv2.VideoCapture:
    return cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)  # a relative name could pass for a URL


def _next_frame(capture: cv2.VideoCapture) -> tuple[np.ndarray, int] | None:
    """With the number of reads that failed before it."""
    for failures in range(MAX_FAILED_READS):
        if (frame := capture.read()[1]) is not None:
            return frame, failures
    return None
