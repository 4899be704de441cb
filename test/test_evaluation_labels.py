"""COCO and YOLO labels, as people have them."""

import json

import numpy as np
import pytest
from helpers import save

from spor_ros import InputError
from spor_ros.evaluation.formats import read_labels

PEN = "1 0.5 0.25 0.2 0.1"
EXPECTED = [("a", "pen", 80, 20, 40, 10, False)]
NAMES, YAML = "mug\npen\n", "names: [mug, pen]\n"
SIDE_BY_SIDE = {"classes.txt": NAMES, "a.png": None, "a.txt": PEN}
SPLIT = {
    "images/val/a.png": None,
    "labels/val/a.txt": PEN,
    "images/train/b.png": None,
    "labels/train/b.txt": PEN,
}


def read(folder, files, source=".", images=None):
    """Write `files`, in which None is a 200x100 picture, and list their labels in pixels."""
    for name, text in files.items():
        save(folder / name, np.zeros((100, 200), np.uint8)) if text is None else write(folder / name, text)
    pictures = read_labels(folder / source, images and folder / images).pictures
    return [
        (picture.file.stem, name, *np.round(box, 6), crowd)
        for picture in pictures
        for name, box, crowd in picture.labels_in(200, 100)
    ]


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())


def coco(image=(), annotation=(), **lists):
    document = {
        "images": [{"id": 7, "file_name": "in/a.png", "width": 200, "height": 100, **dict(image)}],
        "categories": [{"id": 0, "name": "mug"}, {"id": 3, "name": "pen"}],
        "annotations": [
            {"id": 1, "image_id": 7, "category_id": 3, "bbox": [80, 20, 40, 10], **dict(annotation)}
        ],
    }
    return {"in/a.png": None, "x.json": json.dumps(document | lists)}


@pytest.mark.parametrize(
    ("files", "source", "images"),
    [
        (SIDE_BY_SIDE, ".", None),
        (SIDE_BY_SIDE, "classes.txt", None),
        ({"classes.txt": NAMES, "images/a.JPG": None, "labels/a.txt": PEN}, ".", None),
        ({"labels/classes.txt": NAMES, "images/a.png": None, "labels/a.txt": PEN}, "labels", None),
        ({"boxes/classes.txt": NAMES, "photos/a.png": None, "boxes/a.txt": PEN}, "boxes", "photos"),
        ({"obj.names": NAMES, "obj_train_data/a.png": None, "obj_train_data/a.txt": PEN}, ".", None),
        (SPLIT | {"data.yaml": YAML + "path: /elsewhere\ntrain: images/train\nval: images/val"}, ".", None),
        (SPLIT | {"my.yaml": "names: {0: mug, 1: pen}\nval: [images\\val]"}, "my.yaml", None),
        (SPLIT | {"data.yaml": YAML + "val: val.txt", "val.txt": "./images/val/a.png\r\n"}, ".", None),
        (SPLIT | {"data.yaml": YAML + "val: images/train"}, "labels/val", None),
        (SPLIT | {"config/data.yaml": YAML + "path: ..\nval: images/val"}, "config/data.yaml", None),
        ({"data.yaml": YAML + "val: ../v/images", "v/images/a.png": None, "v/labels/a.txt": PEN}, ".", None),
        (SIDE_BY_SIDE | {"data.yaml": YAML + "kpt_shape: [1, 3]", "a.txt": PEN + " 0.5 0.5 2"}, ".", None),
        (
            SIDE_BY_SIDE | {"classes.txt": "\ufeffmug\r\npen \r\n\r\n", "a.txt": f"\ufeff{PEN}\r\n\r\n"},
            ".",
            None,
        ),
        (SIDE_BY_SIDE | {"a.txt": "1.0\t5e-1  .25 0.2 0.1\n" + PEN}, ".", None),
        (SIDE_BY_SIDE | {"a.txt": "1 0.4 0.2 0.6 0.25 0.5 0.3"}, ".", None),
        (coco(), "x.json", None),
        (coco() | {"x.json": "\ufeff" + coco()["x.json"]}, "x.json", None),
        (coco({"file_name": "a.png"}), "x.json", "in"),
        (coco({"file_name": "in\\a.png", "id": "7"}, {"bbox": ["80", "20", "40", "10"]}), "x.json", None),
    ],
)
def test_every_layout_gives_the_same_labels(tmp_path, files, source, images):
    assert read(tmp_path, files, source, images) == EXPECTED


def test_crowds_are_marked(tmp_path):
    assert read(tmp_path, coco(annotation={"iscrowd": 1}), "x.json")[0][-1] is True


def test_pictures_with_an_empty_label_file_or_none_show_nothing(tmp_path, caplog):
    assert (
        read(tmp_path, SIDE_BY_SIDE | {"b.png": None, "b.txt": "", "c.png": None, "d.txt": PEN}) == EXPECTED
    )
    assert caplog.messages == [
        f"Pictures without a label file, taken to show no object: {tmp_path / 'c.png'}",
        f"Text files that label none of the pictures, left out: {tmp_path / 'd.txt'}",
    ]
    assert len(read_labels(tmp_path).pictures) == 3


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": PEN + "\n2 0.5 0.5 0.1 0.1"}, "a.txt:2: class 2 has no name"),
        ({"a.txt": "1 100 25 40 10"}, "a.txt:1: 100 is not a fraction"),
        ({"a.txt": "1 0,5 0,5 0,1 0,1"}, "a.txt:1: '0,5' is not a number"),
        ({"a.txt": "1 nan 0.5 0.1 0.1"}, "a.txt:1: 'nan' is not a number"),
        ({"a.txt": "\n1 0.5 0.5"}, "a.txt:2: it has 3 numbers"),
        ({"a.txt": PEN + " 0.9"}, "a.txt:1: .* a detection with its score"),
        ({"classes.txt": b"caf\xe9"}, "classes.txt: 'utf-8' codec"),
        ({"classes.txt": "mug\n\npen"}, "classes.txt:2: the line is empty"),
        ({"data.yaml": "nc: 2"}, "data.yaml: `names` must list"),
        ({"data.yaml": "nc: 2\nnames: [mug"}, "data.yaml: .* line 2"),
        ({"data.yaml": YAML + "val: gone"}, "data.yaml: `val` leads to .*gone"),
        ({"data.yaml": YAML + "val: v.txt", "v.txt": "a.png\nb.png"}, "v.txt:2: there is no picture"),
        ({"a.jpg": None}, "a.txt: it could label .*a.jpg or .*a.png"),
        (
            {"images/b.png": None, "images/b.txt": "", "labels/b.txt": ""},
            "b.png: both .* could be its labels",
        ),
    ],
)
def test_broken_yolo_labels_are_named(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, SIDE_BY_SIDE | files)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"x.json": '{\n"images": ['}, "x.json: not valid JSON: .* line 2"),
        ({"x.json": "[]"}, "x.json: it has no list of `images`"),
        (coco(images=[], annotations=[]), "x.json: its list of `images` is empty"),
        (coco(categories=[{"id": 3, "name": "a"}] * 2), r"categories\[1\] \(id 3\): an earlier entry"),
        (coco(annotations=[4]), r"annotations\[0\] must be an object"),
        (coco({"file_name": "b.png"}), r"images\[0\] \(id 7\): there is no picture .*--images"),
        (coco({"width": 400, "height": 200}), "a.png: it is 200x100 but was labelled at 400x200"),
        (coco({"width": 100, "height": 200}), "a.png: .* EXIF rotation"),
        (coco(annotation={"image_id": 8}), r"x.json: annotations\[0\] \(id 1\): its `image_id` is 8"),
        (coco(annotation={"bbox": None}), "it has no `bbox`"),
        (coco(annotation={"bbox": [1, 2, 3]}), "`bbox` must be"),
        (coco(annotation={"bbox": [9, 9, -3, 3]}), "negative width"),
        (coco(annotation={"bbox": [300, 9, 3, 3]}), "lies outside a.png"),
        (coco(annotation={"bbox": [0.4, 0.2, 0.2, 0.1]}), "in fractions of the picture"),
    ],
)
def test_broken_coco_labels_are_named(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, files, "x.json")


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        ({}, "gone.json", "gone.json: No such file"),
        ({"x.csv": ""}, "x.csv", "labels are COCO's .json, or YOLO's"),
        (coco(), ".", "For COCO, give the .json file"),
        ({"classes.txt": NAMES, "a.txt": PEN}, ".", "no pictures were found"),
        ({"classes.txt": NAMES, "images/a.png": None}, ".", "no picture has a label file, .*labels/a.txt"),
    ],
)
def test_what_is_not_a_labelled_set_is_refused(tmp_path, files, source, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, files, source)
