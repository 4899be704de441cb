"""Cables taught from one picture of FOLDER, and sought, bent differently, in all the others."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import click
import cv2
import numpy as np
import yaml

from spor_ros.core.images import grow
from spor_ros.core.view import View
from spor_ros.curvilinear.fit import fit_lookalikes, fit_model
from spor_ros.curvilinear.model import Appearances, appearances_of
from spor_ros.curvilinear.regions import FAINT, find_regions
from spor_ros.media.pictures import pictures_in
from spor_ros.resources import limit_threads

from .report import heading, row

LABELS = yaml.safe_load(Path(__file__).with_name("cables_colours.yaml").read_text())
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
SLACK = 3  # pixels round a mask, which is a curve of constant width rather than the cable's outline
SHADOW = 7  # pixels round a mask that hold all of its cable, and the shadow
MOSTLY = 0.5  # of a detection's axis must be on a cable, and of a cable must be detected
EXPOSURES = 0.4, 1.4  # factors of the grey levels


class Picture(NamedTuple):
    name: str
    backdrop: str
    tuned_on: bool  # every other picture, in the order of their names
    bgr: np.ndarray
    colours: list  # of each cable
    masks: list
    seen: Appearances
    on_cable: np.ndarray  # (regions, cables): whether the region lies on it
    covered: np.ndarray  # (regions, cables): the share of it that the region covers


def read_pictures(folder, exposure=1.0):
    """With their grey levels multiplied by `exposure`, and clipped."""
    labelled = [(backdrop, *each) for backdrop, names in LABELS.items() for each in names.items()]
    for backdrop, name, colours in labelled:
        bgr = cv2.convertScaleAbs(cv2.imread(str(folder / f"{name}.jpg")), alpha=exposure)
        masks = [cv2.imread(str(folder / f"{name}_mask_{n}.png"), 0) for n in range(len(colours))]
        masks = [np.uint8(255) * (mask > 127) for mask in masks]
        regions, loose = find_regions(bgr, FAINT), [grow(mask, SLACK) > 0 for mask in masks]
        on_cable = np.array([[region.share_on(mask) > MOSTLY for mask in loose] for region in regions])
        covered = np.array([[_band(region, bgr)[mask > 0].mean() for mask in masks] for region in regions])
        tuned_on = sorted(folder.glob(f"{name.split('-')[0]}-*.jpg")).index(folder / f"{name}.jpg") % 2 == 0
        yield Picture(
            name, backdrop, tuned_on, bgr, colours, masks, appearances_of(regions, bgr), on_cable, covered
        )


def _band(region, bgr):
    return cv2.polylines(np.zeros(bgr.shape[:2], np.uint8), [np.int32(region.axis)], False, 1, 4 * SLACK)


def lessons(pictures):
    """For each backdrop and colour: the picture with the longest such cable, and its mask."""
    cables = [(picture, *cable) for picture in pictures for cable in zip(picture.colours, picture.masks)]
    cables.sort(key=lambda cable: np.count_nonzero(cable[2]))
    return {(picture.backdrop, colour): (picture, mask) for picture, colour, mask in cables}


def teach(pictures, alone=False):
    """By backdrop and colour: the picture, the model, and its lookalikes, of which there are none yet."""
    return {
        key: (each, fit_model([View(with_only(each, mask) if alone else each.bgr, mask)]), ())
        for key, (each, mask) in lessons(pictures).items()
    }


def with_only(picture, mask):
    """The picture with all its other cables painted over from their surroundings."""
    others = np.max([grow(each, SHADOW) for each in picture.masks if each is not mask], axis=0)
    return cv2.inpaint(picture.bgr, others & ~mask, SLACK, cv2.INPAINT_TELEA)


def accepted(model, lookalikes, seen):
    log_odds = model.judge(seen).log_odds
    return [
        n
        for n in np.flatnonzero(log_odds >= 0)
        if not len(lookalikes) or log_odds[n] >= model.mixture.doubt(seen.descriptors[n], lookalikes)
    ]


def count(picture, colour, model, lookalikes=()):
    found = accepted(model, lookalikes, picture.seen)
    wanted, on_cable = np.array(picture.colours) == colour, picture.on_cable[found]
    right = on_cable[:, wanted].any(axis=1)
    return Counter(
        detections=len(found),
        right=right.sum(),
        cables=wanted.sum(),
        found=((picture.covered[found] * on_cable).sum(axis=0)[wanted] > MOSTLY).sum(),
        others=(~wanted).sum(),
        mistaken=on_cable[~right].any(axis=0).sum(),
    )


def tally(pictures, models):
    """Counts under each heading that a pair of a lesson and another picture belongs to."""
    totals = defaultdict(Counter)
    for (backdrop, colour), (taught_from, *model) in models.items():
        for picture in (each for each in pictures if each.name != taught_from.name):
            where = "same backdrop" if picture.backdrop == backdrop else "other backdrops"
            counts = count(picture, colour, *model)
            half = "tuning half" if picture.tuned_on else "other half"
            for what in "all", half, f"{colour} cable", f"{picture.backdrop} backdrop":
                totals[where, what].update(counts)
    return totals


def tally_with_every_backdrop_taught(pictures):
    """Counts for models that have a view from each backdrop."""
    totals, by_colour = Counter(), defaultdict(list)
    for (_, colour), lesson in lessons(pictures).items():
        by_colour[colour].append(lesson)
    for colour, taught in by_colour.items():
        model = fit_model([View(picture.bgr, mask) for picture, mask in taught])
        for picture in pictures:
            if all(picture is not each for each, _ in taught):
                totals.update(count(picture, colour, model))
    return totals


def figures(counts):
    """Precision, recall, and the share of cables of other colours that are taken for the taught one."""
    pairs = ("right", "detections"), ("found", "cables"), ("mistaken", "others")
    return [float(counts[part] / max(counts[whole], 1)) for part, whole in pairs]


def false_alarms(files, models):
    """By colour, the mean detections of one such model in one of the pictures."""
    pictures = (cv2.imread(str(file)) for file in files)
    frames = [appearances_of(find_regions(bgr, FAINT), bgr) for bgr in pictures]
    counts = defaultdict(list)
    for (_, colour), (_, *model) in models.items():
        counts[colour] += [len(accepted(*model, seen)) for seen in frames]
    return {colour: float(np.mean(each)) for colour, each in sorted(counts.items())}


@click.command(help=__doc__)
@click.argument("folder", type=FOLDER)
@click.option("--empty", type=FOLDER, help="Pictures with none of these cables, to count false alarms in.")
def main(folder, empty):
    limit_threads(1)
    pictures = list(read_pictures(folder))
    models = teach(pictures)
    heading("sought on", "cables", "count", "precision", "recall", "other colours accepted")
    for (where, what), counts in sorted(tally(pictures, models).items()):
        row(where, what, counts["cables"], *figures(counts))
    counts = tally_with_every_backdrop_taught(pictures)
    row("every backdrop, taught on each", "all", counts["cables"], *figures(counts))
    for (where, what), counts in sorted(tally(pictures, teach(pictures, alone=True)).items()):
        if what in ("all", "other half"):
            row(f"{where}, taught alone", what, counts["cables"], *figures(counts))
    for exposure in EXPOSURES:
        counts = tally(list(read_pictures(folder, exposure)), models)["same backdrop", "all"]
        row(f"same backdrop, exposure x{exposure}", "all", counts["cables"], *figures(counts))
    if empty:
        heading("taught cable", "false alarms a picture")
        for colour, mean in false_alarms(files := pictures_in(empty), models).items():
            row(colour, mean)
        heading("background", "false alarms in the other pictures", "precision", "recall", "other colours")
        background = [cv2.imread(str(file)) for file in files[::2]]
        wary = {
            key: (picture, model, fit_lookalikes(model, background, False))
            for key, (picture, model, _) in models.items()
        }
        for title, each in ("none", models), ("every second picture", wary):
            false = np.mean([*false_alarms(files[1::2], each).values()])
            row(title, false, *figures(tally(pictures, each)["same backdrop", "all"]))


if __name__ == "__main__":
    main()
