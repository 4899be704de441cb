"""The curvilinear paper's experiment: four regions in 30 views of a desk, in ten-fold cross-validation."""

from collections import Counter
from pathlib import Path

import click
import cv2
import numpy as np
import yaml
from sklearn.model_selection import KFold

from spor_ros.core.aim import Aim
from spor_ros.core.view import View
from spor_ros.curvilinear.classification import classify
from spor_ros.curvilinear.curves import resample
from spor_ros.curvilinear.descriptor import PUBLISHED, TOLERANCES, describe
from spor_ros.curvilinear.fit import fit_model
from spor_ros.curvilinear.mixture import fit_mixture
from spor_ros.curvilinear.model import Judgement, appearances_of
from spor_ros.curvilinear.regions import FAINT, find_regions
from spor_ros.library.cutter import cutter
from spor_ros.resources import limit_threads

from .report import heading, row

LABELS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
NAMES = list(next(iter(LABELS.values())))
NEAR = 4.5  # pixels from a labelled axis
MIN_ON_LABEL, MIN_COVERED = 0.6, 1 / 3  # of a region's axis, and of the label's
OTHER, PART = "other", "part"  # of a labelled object, beside its main region; those are not scored


def name_regions(regions, labels):
    """For each region, the object whose main region it is, or PART, or OTHER."""
    names = [OTHER] * len(regions)
    for name, points in labels.items():
        label, covered = resample(np.float32(points), 1.0), {}
        for n, region in enumerate(regions):
            near = np.linalg.norm(resample(region.axis, 1.0)[:, None] - label, axis=2) < NEAR
            if near.any(axis=1).mean() >= MIN_ON_LABEL and names[n] not in labels:
                names[n], covered[n] = PART, near.any(axis=0).mean()
        if max(covered.values(), default=0) >= MIN_COVERED:
            names[max(covered, key=covered.get)] = name
    return names


def read_views(folder):
    """Each view's picture, its regions, and their names."""
    for file, labels in LABELS.items():
        bgr = cv2.imread(str(Path(folder, file)))
        regions = find_regions(bgr, FAINT)
        yield bgr, regions, name_regions(regions, labels)


def describe_views(folder):
    """Every region's view, name and descriptor, as three arrays."""
    rows = []
    for view, (_, regions, names) in enumerate(read_views(folder)):
        rows += [(view, name, describe(each.ribbon)) for each, name in zip(regions, names)]
    return [np.array(column) for column in zip(*rows)]


def cross_validate(views, names, descriptors, rounds):
    """Counts of (true name, given name or None), over random partitions of the views."""
    counts = Counter()
    for seed in range(rounds):
        for _, held_out in KFold(10, shuffle=True, random_state=seed).split(list(LABELS)):
            tested = np.isin(views, held_out)
            models = {name: fit_mixture(descriptors[~tested & (names == name)]) for name in NAMES}
            rows = descriptors[tested]
            judged = {
                name: Judgement(each.log_odds(rows), each.log_density(rows), ())
                for name, each in models.items()
            }
            counts += count(judged, names[tested])
    return counts


def count(judged, names):
    verdicts = classify(judged, dict.fromkeys(NAMES, 0))
    return Counter((name, verdicts.get(n)) for n, name in enumerate(names))


def seek_in_later_views(folder, models):
    counts = Counter()
    for bgr, regions, names in list(read_views(folder))[1:]:
        seen = appearances_of(regions, bgr)
        counts += count({name: model.judge(seen) for name, model in models.items()}, names)
    return counts


def teach_by_clicks(folder):
    """Models from the first view alone, as `spor train` makes them."""
    file, labels = next(iter(LABELS.items()))
    bgr = cv2.imread(str(Path(folder, file)))
    return {
        name: fit_model([View(bgr, cutter("curvilinear", Aim(point=points[2]))(bgr))])
        for name, points in labels.items()
    }


def rates(counts):
    """The shares of detected objects that are named rightly and rejected, and of others that are accepted."""

    def total(truths, givens):
        return sum(counts[truth, given] for truth in truths for given in givens)

    objects = total(NAMES, [*NAMES, None])
    return {
        "right": sum(counts[name, name] for name in NAMES) / objects,
        "rejected": total(NAMES, [None]) / objects,
        "accepted": total([OTHER], NAMES) / total([OTHER], [*NAMES, None]),
    }


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False))
@click.option("--rounds", default=5, show_default=True, help="Random partitions to average.")
def main(folder, rounds):
    limit_threads(1)
    views, names, descriptors = describe_views(folder)
    found = Counter(names)
    heading("region", f"not detected, of {len(LABELS)}")
    for name in NAMES:
        row(name, len(LABELS) - found[name])

    others = found[OTHER] / len(LABELS)
    trials = {
        f"{size} numbers, cross-validated": cross_validate(views, names, descriptors[:, :size], rounds)
        for size in (PUBLISHED, len(TOLERANCES))
    }
    trials["one click each"] = seek_in_later_views(folder, teach_by_clicks(folder))
    heading("models", "named rightly", "rejected", f"others accepted, of {others:.0f} a view", "a view")
    for trial, counts in trials.items():
        shares = rates(counts)
        row(trial, *(f"{share:.1%}" for share in shares.values()), shares["accepted"] * others)


if __name__ == "__main__":
    main()
