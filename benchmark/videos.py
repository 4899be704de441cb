"""A labelled stream: the frames of a real video, a loose box to teach each object from, and its labels."""

import json
import time
from pathlib import Path

import cv2
import numpy as np

from spor_ros import Library

SIZE = 640, 480


class Video:
    def __init__(self, folder):
        self.folder, fields = Path(folder), json.loads(Path(folder, "stream.json").read_text())
        self.name, self.rate, self.lessons = self.folder.resolve().name, fields["rate"], fields["teach"]
        self.labels = [frame["labels"] for frame in fields["frames"]]
        self._files, self._match = (
            [self.folder / frame["colour"] for frame in fields["frames"]],
            fields["match"],
        )

    def __len__(self):
        return len(self._files)

    def frame(self, number):
        return cv2.imread(str(self._files[number]))

    def teach(self, folder):
        for name, lesson in self.lessons.items():
            Library(folder).teach(name, self.frame(lesson["frame"]), box=lesson["box"])
        return folder

    def whole(self):
        """Each frame with its labels."""
        return ((self.frame(number), labels) for number, labels in enumerate(self.labels))

    def glances(self, away):
        """Every third second shows another picture instead, so that the objects must be found anew."""
        return ((away, []) if n // self.rate % 3 == 2 else shot for n, shot in enumerate(self.whole()))

    def unlabelled(self):
        return ((bgr, []) for bgr, _ in self.whole())

    def judge(self, shots, update):
        """Play (frame, labels) to `update(bgr, seconds)`, which gives a name and a box for each report."""
        hits, wrong, times = {}, 0, []
        for number, (bgr, labels) in enumerate(shots):
            start = time.perf_counter()
            reports = update(bgr, number / self.rate)
            times.append(1000 * (time.perf_counter() - start))
            for label in labels:
                fitting = [
                    each for each in reports if each[0] == label["name"] and self._fits(each[1], label)
                ]
                reports = [each for each in reports if each not in fitting[:1]]
                if not label["ignore"]:
                    hits.setdefault(label["name"], []).append(bool(fitting))
            wrong += len(reports)
        recall = float(np.mean([np.mean(each) for each in hits.values()])) if hits else None
        return {"recall": recall, "wrong": 100 * wrong / len(times), "times": np.array(times)}

    def _fits(self, box, label):
        (corner, size), (true_corner, true_size) = np.reshape(box, (2, 2)), np.reshape(label["box"], (2, 2))
        miss, ratio = abs(corner + size / 2 - true_corner - true_size / 2), size.max() / true_size.max()
        if label["ignore"]:
            return bool((miss <= true_size / 2).all())
        if self._match == "rim":  # the label is round the rim, and the body hangs from it
            shared = np.minimum(corner + size, true_corner + true_size) - np.maximum(corner, true_corner)
            return shared.clip(0).prod() >= 0.6 * true_size.prod() and ratio <= 2.2
        return miss.max() < 0.35 * true_size.max() and 0.5 < ratio < 1.7


def read_picture(file):
    return cv2.resize(cv2.imread(str(file)), SIZE)


def reports_of(tracker):
    return lambda bgr, seconds: [(each.name, each.box) for each in tracker.update(bgr, seconds)]
