"""Which detections of one object in one picture are right, by COCO's rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .labels import Box, Label

OVERLAPS = np.linspace(0.5, 0.95, 10)  # AP is the mean over these, and all else is at the first
MAX_DETECTIONS = 100
WRONG, RIGHT, IGNORED = range(3)


class Guess(NamedTuple):
    """A detection, at whatever score."""

    file: Path
    box: Box
    score: float
    outcomes: bytes  #: at each of OVERLAPS
    nearest: Box | None  #: the label that it overlaps most, if any


class Target(NamedTuple):
    """A labelled instance."""

    file: Path
    box: Box
    score: float  #: of the detection that found it, or minus infinity
    nearest: Box | None  #: that detection, or else the one that overlaps it most, if any


def match(
    file: Path, detections: Sequence[tuple[float, Box]], labels: Sequence[Label]
) -> tuple[list[Guess], list[Target]]:
    """Best score first, each detection takes the free label that it overlaps most."""
    detections = sorted(detections, key=lambda each: -each[0])[:MAX_DETECTIONS]
    boxes = [box for _, box in detections]
    truths, crowds = ([label.box for label in labels if label.crowd == crowd] for crowd in (False, True))
    shared = overlaps(boxes, truths)
    in_crowd = overlaps(boxes, crowds, crowd=True).max(axis=1, initial=0)
    outcomes = np.where(in_crowd[:, None] >= OVERLAPS, IGNORED, WRONG).astype(np.uint8)

    finders = np.full((len(OVERLAPS), len(truths)), -1)
    for n in np.flatnonzero(shared.max(axis=1, initial=0) >= OVERLAPS[0]):
        free = np.where(finders < 0, shared[n], 0)
        (right,) = np.nonzero(free.max(axis=1) >= OVERLAPS)
        finders[right, len(truths) - 1 - free[right, ::-1].argmax(axis=1)] = n  # of equals, the last
        outcomes[n, right] = RIGHT

    guesses = [
        Guess(file, box, score, outcomes[n].tobytes(), _nearest(truths, shared[n]))
        for n, (score, box) in enumerate(detections)
    ]
    targets = [
        Target(file, truth, *detections[n] if n >= 0 else (-np.inf, _nearest(boxes, column)))
        for truth, n, column in zip(truths, finders[0], shared.T)
    ]
    return guesses, targets


def overlaps(boxes: Sequence[Box], others: Sequence[Box], crowd: bool = False) -> np.ndarray:
    """Intersection over union, as (boxes, others). In a `crowd`, it is over the box's own area.

    The detector's own form is in single precision, which would decide an overlap of just 0.6 otherwise.
    """
    first, second = np.array(boxes, float).reshape(-1, 1, 4), np.array(others, float).reshape(1, -1, 4)
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    shared = (ends - np.maximum(first[..., :2], second[..., :2])).clip(0).prod(axis=2)
    area, other_area = first[..., 2:].prod(axis=2), second[..., 2:].prod(axis=2)
    whole = area if crowd else area + other_area - shared
    return np.divide(shared, whole, out=np.zeros_like(shared), where=shared > 0)


def _nearest(boxes: list[Box], shared: np.ndarray) -> Box | None:
    return boxes[shared.argmax()] if shared.any() else None
