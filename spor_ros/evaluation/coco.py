"""COCO labels: one JSON file of images, categories and annotations."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..config import canonical
from ..errors import InputError, blaming
from .labels import Label, LabelledPictures, Picture, to_number

LISTS = "images", "categories", "annotations"


def read_coco(file: Path, images: Path | None = None) -> LabelledPictures:
    """File names lead from `images`, or else from the file's own folder."""
    pictures: dict[str, Picture] = {}
    names: dict[str, str] = {}

    def add_picture(entry: dict) -> None:
        pictures[_new_id(entry, pictures)] = _picture(entry, images or file.parent)

    def add_name(entry: dict) -> None:
        names[_new_id(entry, names)] = canonical(str(_field(entry, "name")).strip())

    def add_label(entry: dict) -> None:
        picture = _referred_to(entry, "image_id", pictures)
        picture.labels.append(_label(entry, _referred_to(entry, "category_id", names), picture))

    with blaming(file):
        content = file.read_bytes()
        with blaming("not valid JSON", ValueError, RecursionError):
            document = json.loads(content)
        for key, add in zip(LISTS, (add_picture, add_name, add_label)):
            _for_each(document, key, add)
        boxes = [label.box for picture in pictures.values() for label in picture.labels]
        if boxes and max(map(max, boxes)) <= 1:
            raise InputError("every `bbox` is in fractions of the picture, where COCO has pixels")
    # In the order of their ids, which is how COCO breaks ties between scores.
    ids = sorted(pictures, key=lambda each: (len(each), each))
    return LabelledPictures(list(dict.fromkeys(names.values())), [pictures[each] for each in ids])


def _for_each(document: Any, key: str, add: Callable[[dict], None]) -> None:
    if not isinstance(document, dict) or not isinstance(document.get(key), list):
        raise InputError(f"it has no list of `{key}`, so it is not a file of COCO labels")
    for index, entry in enumerate(document[key]):
        if not isinstance(entry, dict):
            raise InputError(f"{key}[{index}] must be an object, not {entry!r:.40}")
        with blaming(f"{key}[{index}]" + f" (id {entry.get('id')!r:.40})" * ("id" in entry)):
            add(entry)


def _field(entry: dict, key: str) -> Any:
    if entry.get(key) in (None, ""):
        raise InputError(f"it has no `{key}`")
    return entry[key]


def _id(entry: dict, key: str) -> str:
    """Tools write the same id as 7, 7.0 and "7"."""
    return str(_field(entry, key)).removesuffix(".0")


def _new_id(entry: dict, known: dict) -> str:
    if _id(entry, "id") in known:
        raise InputError("an earlier entry has the same `id`")
    return _id(entry, "id")


def _referred_to(entry: dict, key: str, known: dict) -> Any:
    if _id(entry, key) not in known:
        raise InputError(f"its `{key}` is {entry[key]!r:.40}, which the file does not list")
    return known[_id(entry, key)]


def _picture(entry: dict, folder: Path) -> Picture:
    file = folder / str(_field(entry, "file_name")).replace("\\", "/")
    if not file.is_file():
        raise InputError(f"there is no picture {file}. Say where the pictures are with --images")
    width, height = (to_number(entry.get(side) or 0) for side in ("width", "height"))
    return Picture(file, [], (width, height) if width and height else None)


def _label(entry: dict, name: str, picture: Picture) -> Label:
    box = _field(entry, "bbox")
    if not isinstance(box, list) or len(box) != 4:
        raise InputError(f"`bbox` must be [x, y, width, height], not {box!r:.60}")
    x, y, width, height = map(to_number, box)
    if min(width, height) < 0:
        raise InputError(f"`bbox` {box} has a negative width or height")
    if picture.size and not (-width <= x <= picture.size[0] and -height <= y <= picture.size[1]):
        raise InputError(f"`bbox` {box} lies outside {picture.file.name}")
    return Label(name, (x, y, width, height), bool(to_number(entry.get("iscrowd") or 0)))
