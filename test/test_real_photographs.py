"""Floors a little under the figures of docs/benchmarks.md, which vary with the libraries' versions."""

import json
from functools import cache

import cv2
import numpy as np
import pytest

from benchmark.kitchen import Kitchen, recognition, replay
from benchmark.sets import LabelledSet, run_over, triples
from spor_ros import Depth, Detector, Pinhole, Tracker
from spor_ros.core.aim import Aim
from spor_ros.core.observation import Observation
from spor_ros.cutting.cutout import cut_out


@pytest.fixture(scope="module")
def learn(photographs, tmp_path_factory):
    @cache
    def set_and_library(name):
        labelled = LabelledSet(photographs / "sets" / name)
        return labelled, labelled.teach(tmp_path_factory.mktemp(name))

    return set_and_library


@pytest.fixture(scope="module")
def empty_frames(photographs):
    return sorted(photographs.glob("frames/empty/*.jpg"))


def over(files, detector):
    return run_over(files, lambda bgr: triples(detector.detect(bgr)))[0]


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("lmo-12", 0.69),
        ("lmo-12-light", 0.64),
        ("lmo-12-closeup", 0.67),
        ("lmo-1", 0.54),
        ("lmo-renders", 0.5),
        ("bookend-1", 0.98),
        ("table-12", 0.97),
    ],
)
def test_accuracy(learn, name, floor):
    labelled, models = learn(name)
    assert labelled.score(over(labelled.frames, Detector(models, min_score=0)))["AP50"] >= floor


@pytest.mark.parametrize(("name", "recall"), [("lmo-12", 0.48), ("bookend-1", 0.9), ("table-12", 0.85)])
def test_the_default_threshold_can_be_trusted(learn, empty_frames, name, recall):
    labelled, models = learn(name)
    figures = labelled.score(over(labelled.frames, Detector(models)))
    assert figures["precision"] >= 0.95
    assert figures["recall"] >= recall
    assert sum(map(len, over(empty_frames, Detector(models)))) <= 0.02 * len(empty_frames)


def test_a_video_has_one_id_and_nothing_in_frames_spliced_into_it(learn, empty_frames):
    labelled, models = learn("bookend-video")
    tracker, found, clock = Tracker(Detector(models)), [], iter(np.arange(1000) / 30)
    for index, file in enumerate(labelled.frames):
        bgr = cv2.imread(str(file))
        found.append(tracker.update(bgr, next(clock)))
        for spliced in empty_frames[index // 2 :][:5] if index % 30 == 29 else []:
            assert tracker.update(cv2.resize(cv2.imread(str(spliced)), bgr.shape[1::-1]), next(clock)) == []
    figures = labelled.score(map(triples, found))
    assert figures["precision"] >= 0.98
    assert figures["recall"] >= 0.95
    assert figures["AP"] >= 0.92
    assert len({each.track_id for frame in found for each in frame}) == 1


def test_the_centre_of_a_real_object_is_within_two_centimetres(learn, photographs):
    folder, detector = photographs / "frames/driller-rgbd", Detector(learn("lmo-12")[1], objects=["driller"])
    truth, misses = json.loads(next(folder.glob("*.json")).read_text()), []
    for name, frame in truth["frames"].items():
        depth = Depth(cv2.imread(str(folder / f"{name}.depth.png"), cv2.IMREAD_UNCHANGED), 0.001)
        found = detector.detect(cv2.imread(str(folder / f"{name}.jpg")))
        centre = (
            detector.locate(found[0], Pinhole(np.array(truth["K"])), depth).centre
            if found
            else np.full(3, np.inf)
        )
        # The labelled point is the mesh's origin, under the foot of a drill that is 208 mm tall.
        misses.append(np.linalg.norm(centre - frame["centre_m"] - np.dot(frame["rotation"], [0, 0, -0.104])))
    assert np.median(misses) < 0.017


def test_depth_finds_the_kitchens_things_among_papers(photographs, tmp_path):
    kitchen = Kitchen(photographs / "streams/kitchen")
    figures = recognition(kitchen, kitchen.teach(tmp_path))
    assert figures[True, True]["recall"] >= 0.96
    assert figures[False, True]["recall"] >= max(0.82, figures[False, False]["recall"])
    assert max(figures[tracked, True]["wrong"] for tracked in (True, False)) <= 1


def test_a_box_takes_both_horns_of_a_gamepad_without_depth(photographs):
    kitchen = Kitchen(photographs / "streams/kitchen")
    lesson = kitchen.lessons["gamepad"]
    bgr, depth, _ = kitchen.read(lesson["frame"])
    plain, whole = (
        cut_out(Observation(bgr, 0, kitchen.camera, each), Aim(lesson["box"])).mask for each in (None, depth)
    )
    assert np.count_nonzero(plain & whole) > 0.91 * np.count_nonzero(whole)


def test_each_thing_in_the_kitchen_is_one_upright_instance_in_its_place(photographs, tmp_path):
    kitchen = Kitchen(photographs / "streams/kitchen")
    for each in replay(kitchen, kitchen.teach(tmp_path))[0].values():
        assert len(each.instances) == 1
        assert np.percentile(each.misses, 95) < 0.04
        assert np.mean(np.abs(each.heights) < 0.02, axis=0).min() > 0.85
        assert np.percentile(each.tilts, 90) < 4.5
