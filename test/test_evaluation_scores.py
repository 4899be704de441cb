"""Matching, AP and suggested thresholds."""

from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from spor_ros.evaluation.labels import Label
from spor_ros.evaluation.matching import match
from spor_ros.evaluation.scores import Scores

HERE, THERE = (0, 0, 10, 10), (50, 50, 10, 10)


def scores_of(pictures, threshold=0.5, min_precision=None):
    """From each picture's (score, box) detections and its labels."""
    guesses, targets = [], []
    for number, picture in enumerate(pictures):
        new_guesses, new_targets = match(Path(f"{number}.png"), *picture)
        guesses += new_guesses
        targets += new_targets
    return Scores("mug", threshold, guesses, targets, min_precision)


def with_scores(right, wrong, unfound=0):
    return [
        *(([(score, HERE)], [Label("mug", HERE)]) for score in right),
        *(([(score, THERE)], []) for score in wrong),
        *[([], [Label("mug", HERE)])] * unfound,
    ]


def random_pictures(rng, on_grid):
    """On a coarse grid, scores tie, overlaps tie, and overlaps fall just on a threshold."""

    def numbers(low, high, count):
        return rng.integers(low, high + 1, count) if on_grid else rng.uniform(low, high, count)

    pictures = []
    for number in range(12):
        boxes = [np.append(numbers(0, 4, 2), numbers(4, 10, 2)) for _ in range(rng.integers(number == 0, 6))]
        labels = [
            Label("mug", tuple(box.tolist()), n > 0 and rng.random() < 0.3) for n, box in enumerate(boxes)
        ]
        near = [*boxes, np.array([9, 9, 5, 5])]
        detections = [
            (numbers(0, 5, 1).item() / 5, tuple((near[rng.integers(len(near))] + numbers(-1, 1, 4)).tolist()))
            for _ in range(rng.integers(8) if number else 130)
        ]
        pictures.append((detections, labels))
    return pictures


def by_pycocotools(pictures):
    labels = [(n, label) for n, (_, labels) in enumerate(pictures) for label in labels]
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": n} for n in range(len(pictures))],
        "categories": [{"id": 1}],
        "annotations": [
            {
                "id": k,
                "image_id": n,
                "category_id": 1,
                "bbox": [*label.box],
                "area": 1,
                "iscrowd": label.crowd,
            }
            for k, (n, label) in enumerate(labels, 1)
        ],
    }
    truth.createIndex()
    results = [
        {"image_id": n, "category_id": 1, "score": score, "bbox": [*box]}
        for n, (detections, _) in enumerate(pictures)
        for score, box in detections
    ]
    run = COCOeval(truth, truth.loadRes(results), "bbox")
    run.evaluate()
    run.accumulate()
    run.summarize()
    return run


@pytest.mark.parametrize("on_grid", [False, True])
def test_ap_is_that_of_pycocotools(on_grid):
    rng = np.random.default_rng(0)
    for _ in range(30):
        pictures = random_pictures(rng, on_grid)
        ours, theirs = scores_of(pictures), by_pycocotools(pictures)
        assert ours.curves == pytest.approx(theirs.eval["precision"][:, :, 0, 0, -1], abs=1e-9)
        assert (ours.ap, ours.ap50) == pytest.approx(theirs.stats[:2], abs=1e-9)
        assert ours.at(0).recall == pytest.approx(theirs.eval["recall"][0, 0, 0, -1])


def test_a_second_box_is_wrong_and_one_in_a_crowd_counts_neither_way():
    labels = [Label("mug", HERE), Label("mug", (40, 40, 60, 60), crowd=True)]
    scores = scores_of([([(0.9, HERE), (0.8, HERE), (0.7, THERE)], labels)])
    assert scores.at(0.5) == (1, 1, 1)
    assert [each.score for each in scores.false_alarms()] == [0.8]


def test_mistakes_are_those_at_the_threshold_and_come_worst_first():
    scores = scores_of(with_scores(right=[0.4, 0.5, 0.1], wrong=[0.6, 0.2, 0.9], unfound=1))
    assert [each.score for each in scores.misses()] == [-np.inf, 0.1, 0.4]
    assert [each.score for each in scores.false_alarms()] == [0.9, 0.6]
    assert (scores.at(0.5).precision, scores.at(0.5).recall) == (1 / 3, 1 / 4)


@pytest.mark.parametrize(
    ("right", "wrong", "min_precision", "suggested"),
    [
        ([0.9, 0.3], [0.1], None, 0.2),
        ([0.9, 0.8], [0.6, 0.7], None, 0.75),
        ([0.9, 0.8], [0.1], None, 0.5),  # the one in use is as good as any
        ([0.9, 0.3002], [0.3], None, 0.3001),
        ([0.9, 0.3], [0.3, 0.3, 0.3, 0.6], None, 0.75),  # a threshold cannot part equal scores
        ([0.4, 0.2, 0.2], [0.3, 0.1], None, 0.15),
        ([0.4, 0.2, 0.2], [0.3, 0.1], 0.9, 0.35),
        ([0.4], [0.8], 0.9, None),
        ([], [0.8], None, None),
    ],
)
def test_suggested_thresholds(right, wrong, min_precision, suggested):
    assert scores_of(with_scores(right, wrong), 0.5, min_precision).suggested == suggested


def test_ap_is_zero_without_detections_and_unknown_without_labels():
    assert scores_of(with_scores([], [], unfound=2)).ap == 0
    assert scores_of(with_scores([], [0.9])).ap is None
