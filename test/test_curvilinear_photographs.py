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
    pictures = [
        each for each in cables.read_pictures(photographs / "frames/cables") if each.backdrop == "white"
    ]
    precision, recall, mistaken = cables.figures(
        cables.tally(pictures, cables.teach(pictures))["same backdrop", "all"]
    )
    assert precision >= 0.9
    assert recall >= 0.76
    assert mistaken <= 0.025
