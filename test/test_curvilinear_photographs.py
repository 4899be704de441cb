"""Floors a little under the figures of docs/cables.md, which vary with the libraries' versions."""

from collections import Counter

import cv2
import pytest

from benchmark import cables, cables_regions, desk_cables


@pytest.mark.parametrize(("group", "floor"), [("simple", 0.915), ("hard", 0.91)])
def test_regions_lie_on_the_cables(photographs, group, floor):
    files = sorted(photographs.glob(f"frames/cables/{group}-*.jpg"))
    axes = [cables_regions.our_axes(cv2.imread(str(file))) for file in files]
    assert cables_regions.score(files, axes)[0] >= floor


def test_the_papers_experiment(photographs):
    views, names, descriptors = desk_cables.describe_views(photographs / "frames/desk-cables")
    assert min(Counter(names)[name] for name in desk_cables.NAMES) >= 26
    shares = desk_cables.rates(desk_cables.cross_validate(views, names, descriptors, rounds=1))
    assert shares["right"] >= 0.96
    assert shares["accepted"] <= 0.02


def test_cables_taught_from_one_picture(photographs):
    folder = photographs / "frames/cables"
    pictures = list(cables.read_pictures(folder))
    models = cables.teach([each for each in pictures if each.backdrop == "white"])
    totals = cables.tally(pictures, models)
    dim = cables.tally(list(cables.read_pictures(folder, 0.4)), models)
    for counts, floors in (
        (totals["same backdrop", "all"], (0.88, 0.77)),
        (totals["other backdrops", "all"], (0.84, 0.71)),
        (dim["same backdrop", "all"], (0.84, 0.83)),
    ):
        precision, recall, mistaken = cables.figures(counts)
        assert precision >= floors[0]
        assert recall >= floors[1]
        assert mistaken <= 0.035


def test_cables_taught_alone(photographs):
    pictures = list(cables.read_pictures(photographs / "frames/cables"))
    models = cables.teach([each for each in pictures if each.backdrop == "white"], alone=True)
    precision, recall, _ = cables.figures(cables.tally(pictures, models)["other backdrops", "all"])
    assert precision >= 0.67
    assert recall >= 0.74
