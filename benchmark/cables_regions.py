"""The regions of FOLDER's pictures against its labelled cables, beside Sato's ridge filter."""

import time
from pathlib import Path

import click
import cv2
import numpy as np

from spor_ros.core.images import grow
from spor_ros.curvilinear.recogniser import CURVILINEAR_RECOGNISER
from spor_ros.curvilinear.regions import find_regions
from spor_ros.resources import use_threads

from .report import heading, row

ON_CABLE, NEAR_AXIS = 2, 5  # pixels of slack for precision and for recall
SATO_SIGMAS, SATO_LEVELS = (3, 5), (0.03, 0.06, 0.12)


def centre_lines(mask):
    """Where a mask of constant width is deepest."""
    depths = cv2.distanceTransform(mask, cv2.DIST_L2, 5)
    return (mask > 0) & (depths > grow(depths, 1) - 0.5)


def score(files, axes):
    """F1, precision and recall, from a picture of axis pixels for each file."""
    right = reported = found = wanted = 0
    for file, axis in zip(files, axes):
        mask = np.uint8(cv2.imread(str(file.with_name(f"{file.stem}_mask_all.png")), 0) > 127)
        misses = cv2.distanceTransform(np.uint8(~axis), cv2.DIST_L2, 3)[centre_lines(mask)]
        right, reported = right + grow(mask, ON_CABLE)[axis].sum(), reported + axis.sum()
        found, wanted = found + (misses <= NEAR_AXIS).sum(), wanted + len(misses)
    precision, recall = float(right / max(reported, 1)), float(found / wanted)
    return 2 * precision * recall / max(precision + recall, 1e-9), precision, recall


def our_axes(bgr):
    axes = [np.int32(region.axis) for region in find_regions(bgr)]
    return cv2.polylines(np.zeros(bgr.shape[:2], np.uint8), axes, False, 1) > 0


def timed(work, pictures):
    """The results, and the median milliseconds of CPU time."""
    results, clock = [], [time.process_time()]
    for picture in pictures:
        results.append(work(picture))
        clock.append(time.process_time())
    return results, f"{1000 * np.median(np.diff(clock)):.1f}"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder):
    from skimage.filters import sato
    from skimage.morphology import skeletonize

    use_threads(1)
    CURVILINEAR_RECOGNISER.warm_up()
    heading("pictures", "method", "F1", "precision", "recall", "ms")
    for group in "simple", "hard":
        files = sorted(folder.glob(f"{group}-*.jpg"))
        pictures = [cv2.imread(str(file)) for file in files]
        axes, milliseconds = timed(our_axes, pictures)
        row(f"{group}, all {len(files)}", "spor_ros", *score(files, axes), milliseconds)
        row(f"{group}, the other half", "spor_ros", *score(files[1::2], axes[1::2]), "")
        ridges, milliseconds = timed(lambda bgr: sato(bgr.min(axis=2) / 255, SATO_SIGMAS), pictures)
        best = max(score(files, [skeletonize(each > level) for each in ridges]) for level in SATO_LEVELS)
        row(f"{group}, all {len(files)}", "Sato", *best, milliseconds)


if __name__ == "__main__":
    main()
