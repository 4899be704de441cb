"""Labels, read by the format that their name shows."""

from pathlib import Path

from ..errors import InputError, blaming
from .coco import read_coco
from .labels import LabelledPictures
from .yolo_layout import YAML_SUFFIXES, read_yolo


def read_labels(source: Path, images: Path | None = None) -> LabelledPictures:
    with blaming(source, only_files=True):
        source.stat()
        if source.is_dir() or source.suffix.lower() in (*YAML_SUFFIXES, ".txt", ".names"):
            return read_yolo(source, images)
    if source.suffix.lower() != ".json":
        raise InputError(f"{source}: labels are COCO's .json, or YOLO's data.yaml, classes.txt or folder")
    labelled = read_coco(source, images)
    if not labelled.pictures:
        raise InputError(f"{source}: its list of `images` is empty")
    return labelled
