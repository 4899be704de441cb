"""spor evaluate, from labelled pictures to figures, thresholds and the report."""

import base64
import json
import tracemalloc
from html.parser import HTMLParser

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from helpers import save

from benchmark.sets import LabelledSet, run_over, triples
from demo.scene import DUCK, MUG, photograph
from spor_ros import Detector, InputError, Library
from spor_ros.cli.evaluate import evaluate

SHOTS = [photograph(MUG.at(200 + 20 * n, 270), DUCK.at(420, 260)) for n in range(3)]
NOWHERE = 10, 220, 60, 60


def run(labels, models, *arguments):
    return CliRunner().invoke(
        evaluate, [*map(str, (labels, "--models", models, *arguments))], catch_exceptions=False
    )


def figures(*arguments):
    result = json.loads(run(*arguments, "--json").stdout)
    return {row["name"]: row for row in (*result["objects"], result["all"])}


def label(folder, mug="mug", others=(), shots=SHOTS, mistaken=True):
    """Every duck is labelled. If `mistaken`, the first picture's mug is labelled where it is not."""
    boxes = [(n, kind, shot.box(kind)) for n, shot in enumerate(shots) for kind in (0, 1)]
    if mistaken:
        boxes[0] = 0, 0, NOWHERE
    document = {
        "images": [
            {"id": n, "file_name": save(folder / f"{n}&<i>.png", s.bgr).name} for n, s in enumerate(shots)
        ],
        "categories": [{"id": n, "name": name} for n, name in enumerate([mug, "duck", *others])],
        "annotations": [{"image_id": n, "category_id": kind, "bbox": box} for n, kind, box in boxes],
    }
    (folder / "labels.json").write_text(json.dumps(document))
    return folder / "labels.json"


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(file.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


def test_each_object_has_its_figures(tmp_path, taught):
    labels = label(tmp_path)
    rows = figures(labels, taught)
    assert [rows["duck"][key] for key in ("labels", "ap50", "precision", "recall")] == [3, 1, 1, 1]
    assert (rows["mug"]["precision"], rows["mug"]["recall"]) == (2 / 3, 2 / 3)
    assert rows["(all)"]["ap"] == pytest.approx((rows["duck"]["ap"] + rows["mug"]["ap"]) / 2)
    heading, duck, _, overall = map(str.split, run(labels, taught).stdout.splitlines())
    assert (duck[0], duck[heading.index("AP50")], overall[heading.index("recall")]) == (
        "duck",
        "1.000",
        "0.833",
    )


def test_yolo_labels_score_as_coco_labels_do(tmp_path, taught):
    labels = label(tmp_path)
    (tmp_path / "classes.txt").write_text("mug\nduck\n")
    for each in json.loads(labels.read_text())["annotations"]:
        corner, size = np.reshape(each["bbox"], (2, 2)) / (640, 480)
        with (tmp_path / f"{each['image_id']}&<i>.txt").open("a") as stream:
            print(each["category_id"], *(corner + size / 2), *size, file=stream)
    assert figures(tmp_path, taught) == figures(labels, taught)


def test_names_that_only_one_side_has_are_said(tmp_path, taught, caplog):
    rows = figures(label(tmp_path, mug="Mugs", others=["bottle"]), taught)
    assert list(rows) == ["bottle", "duck", "(all)"]
    assert (rows["bottle"]["ap"], rows["(all)"]["ap50"]) == (None, 1)
    assert {
        "Labelled but not taught, so not scored: 'Mugs'.",
        "Taught but not labelled, so not scored: 'mallet', 'mug'.",
        "In no picture, so only false alarms count: 'bottle'.",
        "If 'mug' is the labels' 'Mugs', use `spor rename`.",
    } <= set(caplog.messages)
    with pytest.raises(InputError, match=r"no labelled class is taught. The labels have 'mug', 'duck'"):
        run(label(tmp_path), tmp_path / "empty")


def test_thresholds_are_saved_only_when_asked_and_give_what_was_promised(tmp_path, models):
    labels, library = label(tmp_path, mistaken=False), Library(models)
    library.set_min_score("duck", 1)
    before = figures(labels, models)["duck"]
    assert (before["recall"], before["suggested_recall"], library.get("duck").min_score) == (0, 1, 1)
    assert run(labels, models, "--save", "--method", "paper").exit_code == 2
    run(labels, models, "--save")
    assert library.get("duck").min_score == before["suggested"]
    assert figures(labels, models)["duck"]["recall"] == 1
    assert library.get("mug").min_score is library.get("mallet").min_score is None


def test_the_report_is_self_contained_and_names_stay_text(tmp_path, models):
    name = "<script>alert('é')</script> & \"mug\""
    Library(models).rename("mug", name)
    run(label(tmp_path, name, others=["<b>pen"]), models, "--report", tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    tags = [tag for tag, _ in page.tags]
    assert not {"script", "link", "i"} & set(tags)
    assert tags.count("svg") == 4
    assert page.texts.count(name) == 2
    assert "Labelled but not taught, so not scored: '<b>pen'." in page.texts

    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    jpegs = (base64.b64decode(each.removeprefix("data:image/jpeg;base64,")) for each in sources)
    miss, false_alarm = (cv2.imdecode(np.frombuffer(each, np.uint8), cv2.IMREAD_COLOR) for each in jpegs)
    assert false_alarm[110, 90, 1] < 80 < miss[110, 90, 1]  # the red mug, and the bare desk


def test_a_report_replaces_only_a_report(tmp_path, taught):
    labels, report = label(tmp_path), tmp_path / "report.html"
    run(labels, taught, "--report", report)
    run(labels, taught, "--report", report, "--min-size", 48)
    assert "48 pixels" in report.read_text()
    report.write_text("<!DOCTYPE html>my own page")
    with pytest.raises(InputError, match="is not a report"):
        run(labels, taught, "--report", report)
    assert report.read_text() == "<!DOCTYPE html>my own page"
    with pytest.raises(InputError, match="its folder does not exist"):
        run(labels, taught, "--report", tmp_path / "gone/report.html")


def test_a_picture_that_cannot_be_read_stops_it_before_anything_is_saved(tmp_path, models):
    labels = label(tmp_path)
    Library(models).set_min_score("duck", 1)
    (tmp_path / "2&<i>.png").write_text("oops")
    with pytest.raises(InputError, match=r"2&<i>\.png: not a picture"):
        run(labels, models, "--save")
    assert Library(models).get("duck").min_score == 1


def test_memory_does_not_hold_the_pictures(tmp_path, taught, monkeypatch):
    monkeypatch.setattr("spor_ros.resources.keep_freed_memory", lambda: None)  # its block would be the peak

    def peak(shots):
        labels = label(tmp_path, shots=shots)
        tracemalloc.start()
        run(labels, taught, "--report", tmp_path / "report.html")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(SHOTS) + SHOTS[0].bgr.nbytes > peak(SHOTS * 8)


def test_real_photographs_score_as_pycocotools_has_them(tmp_path, photographs):
    labelled = LabelledSet(photographs / "sets/bookend-1")
    detector = Detector(labelled.teach(tmp_path), min_score=0)
    expected = labelled.score(run_over(labelled.frames, lambda bgr: triples(detector.detect(bgr)))[0])
    overall = figures(labelled.folder / "truth.json", tmp_path)["(all)"]
    assert (overall["ap"], overall["ap50"]) == pytest.approx((expected["AP"], expected["AP50"]), abs=0.01)
