"""A labelled set: pictures in teach/OBJECT/, and the COCO labels of its frames in truth.json."""

import contextlib
import io
import json
import time
from pathlib import Path

import cv2
import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from pycocotools.mask import iou

from spor_ros import Library
from spor_ros.core.aim import Aim
from spor_ros.cutting.views import make_view
from spor_ros.library.cutter import cutter
from spor_ros.media.pictures import pictures_in, read_picture, read_view
from spor_ros.recognisers import RIGID


class LabelledSet:
    def __init__(self, folder):
        self.folder = Path(folder)
        with contextlib.redirect_stdout(io.StringIO()):
            self._truth = COCO(self.folder / "truth.json")
        self.name = self.folder.resolve().name
        self.frames = [self.folder / image["file_name"] for image in self._truth.imgs.values()]
        self.pictures = {each.name: pictures_in(each) for each in sorted((self.folder / "teach").iterdir())}
        boxes = self.folder / "boxes.json"
        self._boxes = json.loads(boxes.read_text()) if boxes.exists() else {}
        self._loose = self._truth.dataset.get("info", {}).get("match") == "centre"

    @property
    def first_box(self):
        return self._truth.imgToAnns[next(iter(self._truth.imgs))][0]["bbox"]

    def lone_things(self, least_side=24):
        """The file and box of each label that touches no other, object by object."""
        files = dict(zip(self._truth.imgs, self.frames))
        for label in sorted(self._truth.anns.values(), key=lambda label: label["category_id"]):
            boxes = [other["bbox"] for other in self._truth.imgToAnns[label["image_id"]]]
            touched = np.count_nonzero(iou([label["bbox"]], boxes, [False] * len(boxes)))
            if not label["iscrowd"] and min(label["bbox"][2:]) >= least_side and touched == 1:
                yield files[label["image_id"]], label["bbox"]

    def views(self, name):
        return [*map(self.view_in, self.pictures[name])]

    def box_in(self, picture):
        """The loose box round a teaching picture's object, in a set that has boxes in place of masks."""
        return self._boxes.get(f"{picture.parent.name}/{picture.name}")

    def view_in(self, picture):
        if box := self.box_in(picture):
            return make_view(read_picture(picture), cut=cutter(RIGID, Aim(box)))
        return read_view(picture)

    def teach(self, folder):
        for name in self.pictures:
            Library(folder).add_views(name, self.views(name))
        return folder

    def score(self, found, first=0):
        """AP, AP50, precision and recall, from a list of (name, score, box) for each frame from `first`."""
        images = list(self._truth.imgs)[first:]
        categories = {category["name"]: number for number, category in self._truth.cats.items()}
        results = [
            {
                "image_id": image,
                "category_id": categories[name],
                "score": float(score),
                "bbox": [*map(float, box)],
            }
            for image, detections in zip(images, found)
            for name, score, box in detections
        ]
        if not results:
            return dict.fromkeys(["AP", "AP50", "precision", "recall"], 0.0)
        for result in results if self._loose else []:
            self._snap(result)
        with contextlib.redirect_stdout(io.StringIO()):
            run = COCOeval(self._truth, self._truth.loadRes(results), "bbox")
            run.params.imgIds = images
            run.evaluate()
            run.accumulate()
        curves = np.ma.masked_less(run.eval["precision"][..., 0, -1], 0)  # overlap, recall, object
        frames = [each for each in run.evalImgs if each and each["aRng"] == run.params.areaRng[0]]
        right = np.concatenate([each["dtMatches"][0][each["dtIgnore"][0] == 0] > 0 for each in frames])
        return {
            "AP": None if self._loose else curves.mean(),
            "AP50": curves[0].mean(),
            "precision": right.sum() / max(len(right), 1),
            "recall": right.sum()
            / sum(not label["iscrowd"] for label in self._truth.loadAnns(self._truth.getAnnIds(images))),
        }

    def _snap(self, result):
        """Against loose labels, a box of a plausible size near a label's centre counts as that label."""
        corner, size = np.reshape(result["bbox"], (2, 2))
        for label in self._truth.loadAnns(self._truth.getAnnIds(result["image_id"], result["category_id"])):
            true_corner, true_size = np.reshape(label["bbox"], (2, 2))
            miss = abs(corner + size / 2 - true_corner - true_size / 2) / true_size
            if miss.max() < 0.25 and 0.45 < size.max() / true_size.max() < 1.4:
                result["bbox"] = label["bbox"]
                return


def run_over(files, detect):
    """What `detect` finds in each file, and its milliseconds, without the decoding."""
    found, times = [], []
    for file in files:
        bgr = cv2.imread(str(file))
        start = time.perf_counter()
        found.append(detect(bgr))
        times.append(1000 * (time.perf_counter() - start))
    return found, np.array(times)


def triples(detections):
    return [(each.name, each.score, each.box) for each in detections]
