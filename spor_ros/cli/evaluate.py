"""spor evaluate"""

import json
import logging
from pathlib import Path

import click

from ..recognisers import DEFAULT
from . import options

log = logging.getLogger(__name__)


@click.command()
@click.argument("labels", type=click.Path(path_type=Path))
@click.option(
    "--images",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where the pictures are, if the labels do not lead to them.",
)
@options.models
@options.min_size
@options.effort
@options.verifier
@options.method
@click.option(
    "--min-precision",
    type=click.FloatRange(0, 1),
    help="Suggest the thresholds that find most at this precision.  [default: those with the best F1]",
)
@click.option("--save", is_flag=True, help="Make the suggested thresholds the objects' own.")
@click.option(
    "--report",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write an HTML page with curves, and the worst misses and false alarms.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def evaluate(
    labels: Path,
    images: Path | None,
    models: Path | None,
    min_size: int,
    effort: str,
    verifier: str,
    method: str,
    min_precision: float | None,
    save: bool,
    report: Path | None,
    as_json: bool,
) -> None:
    """Score the taught objects on labelled pictures, and suggest thresholds.

    LABELS is a COCO .json file, or a YOLO data set: its data.yaml, its classes.txt or its folder.
    """
    from .. import Detector, Library
    from ..evaluation import evaluation
    from ..evaluation.formats import read_labels
    from ..evaluation.report import check_report_file, write_report
    from ..evaluation.table import as_text, rows_of
    from ..resources import use_threads

    if save and method != DEFAULT:
        raise click.UsageError("--save is for the default method, which would inherit these thresholds.")
    if report:
        check_report_file(report)
    classes, pictures = read_labels(labels, images)
    use_threads(1)
    detector = Detector(
        models, min_size=min_size, effort=effort, verifier=verifier, method=method, auto_refresh=False
    )
    detector.library.refresh()
    result = evaluation.evaluate(detector, classes, options.with_progress(pictures), min_precision)

    *objects, overall = rows = rows_of(result.objects)
    figures = {"objects": [row._asdict() for row in objects], "all": overall._asdict(), "notes": result.notes}
    click.echo(json.dumps({"pictures": result.pictures} | figures) if as_json else as_text(rows))
    for note in result.notes:
        log.warning("%s", note)
    if report:
        aim = "the best F1" if min_precision is None else f"a precision of {min_precision} or more"
        settings = (
            f"Method: {method}. Effort: {effort}. Verifier: {detector.library.verifier or 'none'}. "
            f"Smallest object: {min_size} pixels. Suggested thresholds have {aim}."
        )
        write_report(report, result, labels, settings)
        log.info("The report is %s", report)

    changes = {
        row.name: row.suggested
        for row in objects
        if row.suggested is not None and row.suggested != row.threshold
    }
    if save:
        Library(models).set_min_scores(changes)
        log.info("Saved %d new threshold%s.", len(changes), "s" * (len(changes) != 1))
    elif changes and method == DEFAULT:
        log.info("Add --save to keep the suggested thresholds.")
