"""A detector, run over labelled pictures."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import NamedTuple

from ..detector import Detector
from ..errors import InputError
from ..media.pictures import read_picture
from .labels import Picture
from .matching import Guess, Target, match
from .scores import Scores

FEW_LABELS = 20  # with fewer, one instance moves recall by more than 0.05
NAMES_LISTED = 10  # a public data set has hundreds of classes


class Evaluation(NamedTuple):
    objects: list[Scores]
    pictures: int
    notes: list[str]  #: what the figures leave out, or cannot be trusted for


def evaluate(
    detector: Detector, classes: list[str], pictures: Iterable[Picture], min_precision: float | None = None
) -> Evaluation:
    """Score the objects that are both taught and among the labels' `classes`. Only boxes are kept."""
    taught = list(detector.library.objects)
    names = sorted(set(taught) & set(classes))
    if not names:
        raise InputError(
            f"no labelled class is taught. The labels have {_listed(classes)}, "
            f"and {detector.library.folder} has {_listed(taught)}"
        )
    guesses: dict[str, list[Guess]] = {name: [] for name in names}
    targets: dict[str, list[Target]] = {name: [] for name in names}
    count, own_thresholds = 0, detector.min_scores
    detector.min_scores = dict.fromkeys(taught, 0.0)  # AP counts every candidate
    try:
        for picture in pictures:
            image = read_picture(picture.file)
            labels, found = picture.labels_in(image.shape[1], image.shape[0]), detector.detect(image)
            for name in set(names) & ({each.name for each in labels} | {each.name for each in found}):
                new_guesses, new_targets = match(
                    picture.file,
                    [(each.score, each.box) for each in found if each.name == name],
                    [label for label in labels if label.name == name],
                )
                guesses[name] += new_guesses
                targets[name] += new_targets
            count += 1
    finally:
        detector.min_scores = own_thresholds
    objects = [
        Scores(name, detector.threshold(name), guesses[name], targets[name], min_precision) for name in names
    ]
    return Evaluation(objects, count, _notes(objects, classes, taught))


def _notes(objects: list[Scores], classes: list[str], taught: list[str]) -> list[str]:
    untaught, unlabelled = sorted(set(classes) - set(taught)), sorted(set(taught) - set(classes))
    groups = {
        "Labelled but not taught, so not scored": untaught,
        "Taught but not labelled, so not scored": unlabelled,
        "In no picture, so only false alarms count": [each.name for each in objects if not each.targets],
        "No threshold is good enough to suggest": [
            each.name for each in objects if each.targets and each.suggested is None
        ],
        f"Under {FEW_LABELS} labels, so the figures and the suggestion are rough": [
            each.name for each in objects if 0 < len(each.targets) < FEW_LABELS
        ],
    }
    notes = [f"{what}: {_listed(names)}." for what, names in groups.items() if names]
    folded = {name.casefold(): name for name in untaught}
    for name in unlabelled:
        for similar in get_close_matches(name.casefold(), folded, n=1, cutoff=0.8):
            notes.append(f"If {name!r} is the labels' {folded[similar]!r}, use `spor rename`.")
    return notes


def _listed(names: Collection[str]) -> str:
    more = f" and {len(names) - NAMES_LISTED} more" * (len(names) > NAMES_LISTED)
    return ", ".join(map(repr, list(names)[:NAMES_LISTED])) + more or "none"
