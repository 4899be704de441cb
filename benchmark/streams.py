"""Household things in real video, each taught from one loose box, at the defaults and without depth."""

import itertools
import mmap
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import click
import cv2
import numpy as np

from demo.scene import portrait
from spor_ros import Detector, Library, Tracker
from spor_ros.core.aim import Aim
from spor_ros.core.observation import Observation
from spor_ros.cutting.cutout import cut_out
from spor_ros.resources import use_threads

from .inputs import RATE, shots, thing
from .report import heading, row
from .tricks import moments, try_tricks
from .videos import Video, read_picture, reports_of

videos = click.argument("videos", metavar="STREAM...", nargs=-1, required=True, type=Video)
away = click.option("--away", required=True, type=read_picture, help="A picture without the objects.")


@click.group(help=__doc__)
def main():
    use_threads(1)


def elsewhere(video, all_videos):
    """One from another room: all those at one rate share a desk."""
    return next(each for each in all_videos if each.rate != video.rate)


def play(video, models, away, absent):
    """Its figures for the whole stream, for glances, and for the `absent` video."""
    plays = (video, video.whole()), (video, video.glances(away)), (absent, absent.unlabelled())
    return [each.judge(frames, reports_of(Tracker(Detector(models)))) for each, frames in plays]


def csrt(video):
    """OpenCV's tracker, started from the teaching boxes. It cannot find anything before those."""
    trackers = {}

    def update(bgr, seconds):
        reports = [(name, tracker.update(bgr)) for name, tracker in trackers.items()]
        for name, lesson in video.lessons.items():
            if lesson["frame"] == round(seconds * video.rate):
                trackers[name] = cv2.TrackerCSRT.create()
                trackers[name].init(bgr, lesson["box"])
                reports.append((name, (True, lesson["box"])))
        return [(name, box) for name, (found, box) in reports if found]

    return update


@main.command()
@videos
@away
def accuracy(videos, away):
    """Recall and wrong reports in 100 frames, and times, beside CSRT."""
    heading("stream", "whole", "glances", "wrong where absent", "ms", "p99 ms", "CSRT, whole", "CSRT ms")
    rows = []
    for video in videos:
        with tempfile.TemporaryDirectory() as models:
            whole, glances, absent = play(video, video.teach(models), away, elsewhere(video, videos))
        peer = video.judge(video.whole(), csrt(video))
        pairs = [each[key] for each in (whole, glances, peer) for key in ("recall", "wrong")]
        times = whole["times"].mean(), np.percentile(whole["times"], 99), peer["times"].mean()
        rows.append([*pairs, absent["wrong"], *times])
        _row(video.name, rows[-1])
    _row("mean", np.mean(rows, axis=0))


def _row(title, figures):
    whole, glances, peer = ("{:.3f} / {:.1f}".format(*figures[n : n + 2]) for n in (0, 2, 4))
    wrong, ms, p99, peer_ms = (f"{each:.1f}" for each in figures[6:])
    row(title, whole, glances, wrong, ms, p99, peer, peer_ms)


def tricks_on(video, models, away, absent, count):
    """By trick, the outcome at each of about `count` moments. The `absent` video lends a room and a thing."""
    lesson = next(iter(absent.lessons.values()))
    room, outcomes = absent.frame(lesson["frame"]), defaultdict(list)
    other = room, cut_out(Observation(room), Aim(lesson["box"])).mask
    for moment in moments(video, Detector(models), count):
        for trick, outcome in try_tricks(moment, away, absent.frame(len(absent) // 2), other).items():
            outcomes[trick].append(outcome)
    return outcomes


@main.command()
@videos
@away
@click.option("--moments", "count", default=16, show_default=True, help="In each stream.")
def tricks(videos, away, count):
    """How often a thing that has gone is still reported after two frames, and a moved one is found."""
    for number, video in enumerate(videos):
        with tempfile.TemporaryDirectory() as models:
            outcomes = tricks_on(video, video.teach(models), away, elsewhere(video, videos), count)
        if not number:
            heading("stream", *outcomes)
        row(video.name, *(f"{sum(each)} of {len(each)}" for each in outcomes.values()))


@main.command()
def crowd():
    """Milliseconds a frame at 30 Hz, with up to three synthetic objects in sight."""
    heading("taught", "in sight", "ms", "p99 ms")
    with tempfile.TemporaryDirectory() as models:
        for count in 1, 5, 30, 100:
            for number in range(len(Library(models).names()), count):
                Library(models).teach(str(number), *portrait(thing(number)))
            tracker, times = Tracker(Detector(models, auto_refresh=False)), []
            tracker.detector.library.refresh()
            for number, shot in enumerate(5 * shots(count)):
                start = time.perf_counter()
                found = tracker.update(shot.bgr, number / RATE)
                times.append(1000 * (time.perf_counter() - start))
            row(count, len(found), np.mean(times[1:]), np.percentile(times[1:], 99))


@main.command()
@videos
@away
@click.option(
    "--minutes", default=20, show_default=True, help="Of stream at 30 Hz, played as fast as it goes."
)
def soak(videos, away, minutes):
    """Resident memory, while all the streams' objects come and go."""
    with tempfile.TemporaryDirectory() as models:
        for video in videos:
            video.teach(models)
        tracker, megabytes = Tracker(Detector(models)), []
        frames = (bgr for video in itertools.cycle(videos) for bgr, _ in video.glances(away))
        for number, bgr in enumerate(itertools.islice(frames, minutes * 60 * RATE), 1):
            tracker.update(bgr, number / RATE)
            if number % (minutes * 6 * RATE) == 0:
                megabytes.append(int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE >> 20)
    heading("frames", "MB after each tenth")
    row(number, " ".join(map(str, megabytes)))


if __name__ == "__main__":
    main()
