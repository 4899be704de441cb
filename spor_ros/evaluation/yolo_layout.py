"""Where a YOLO data set keeps its names, its pictures and their labels."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from ..config import read_yaml
from ..errors import InputError, blaming
from ..media.folders import readable_pictures
from .labels import LabelledPictures, Picture
from .yolo import names_in_list, names_in_yaml, read_boxes, read_lines

log = logging.getLogger(__name__)

YAML_SUFFIXES = ".yaml", ".yml"
NAME_FILES = "data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names"
SPLITS = "val", "test", "train"  # the first that a data.yaml has is used
LEVELS_UP = 2  # from labels/val or valid/images to the data set's own folder


def read_yolo(source: Path, images: Path | None = None) -> LabelledPictures:
    """`source` is the file that names the classes, or a folder of the data set."""
    source = Path(os.path.abspath(source))
    folder, name_file = (source, _name_file_near(source)) if source.is_dir() else (source.parent, source)
    settings = {}
    if name_file.suffix.lower() in YAML_SUFFIXES:
        settings = read_yaml(name_file)
        with blaming(name_file):
            names = names_in_yaml(settings.get("names") if isinstance(settings, dict) else None)
    else:
        names = names_in_list(name_file)

    if images:
        files = list(_pictures_under(Path(os.path.abspath(images))))
    elif folder == name_file.parent and (split := next(filter(settings.get, SPLITS), None)):
        log.info("Using the `%s` pictures of %s.", split, name_file.name)
        files = list(dict.fromkeys(_pictures_of_split(name_file, settings, split)))
    else:
        files = list(_pictures_under(folder)) or list(_pictures_under(_swap(folder, "labels", "images")))
    if not files:
        raise InputError(f"{images or source}: no pictures were found. Say where they are with --images")

    label_files = _pair(files, folder, name_file)
    keypoints = "kpt_shape" in settings
    pictures = [
        Picture(
            file, read_boxes(label_files[file], names, keypoints) if file in label_files else [], None, True
        )
        for file in files
    ]
    return LabelledPictures(list(dict.fromkeys(names.values())), pictures)


def _name_file_near(folder: Path) -> Path:
    for place in folder, folder / "labels", folder / "images", *folder.parents[:LEVELS_UP]:
        for name in NAME_FILES:
            if (place / name).is_file():
                return place / name
    raise InputError(
        f"{folder}: it has no data.yaml or classes.txt to name YOLO's classes. For COCO, give the .json file"
    )


def _pictures_under(folder: Path) -> Iterator[Path]:
    for here, folders, _ in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from readable_pictures(Path(here))


def _pictures_of_split(file: Path, settings: dict, split: str) -> Iterator[Path]:
    """A split is folders, or text files that list pictures."""
    for entry in settings[split] if isinstance(settings[split], list) else [settings[split]]:
        path, entry = (str(each).replace("\\", "/") for each in (settings.get("path", ""), entry))
        # `path` is often another machine's, and Roboflow writes ../ before what lies beside the file.
        places = file.parent / path / entry, file.parent / entry.removeprefix("../"), file.parent / entry
        place = next(filter(os.path.exists, places), None)
        if not place:
            raise InputError(f"{file}: `{split}` leads to {places[0]}, which is not there. Use --images")
        if place.is_dir():
            yield from _pictures_under(place)
            continue
        for number, line in enumerate(read_lines(place), 1):
            if not line:
                continue
            if not os.path.isfile(picture := place.parent / line.replace("\\", "/")):
                raise InputError(f"{place}:{number}: there is no picture {picture}")
            yield picture


def _swap(folder: Path, old: str, new: str) -> Path:
    """The folder with the last `old` in its path replaced, if it has one."""
    for each in folder, *folder.parents:
        if each.name == old:
            return each.with_name(new) / folder.relative_to(each)
    return folder


def _pair(pictures: list[Path], folder: Path, name_file: Path) -> dict[Path, Path]:
    """The label file of each picture that has one."""
    owners: dict[Path, Path] = {}
    for picture in pictures:
        near, elsewhere = (
            sorted(filter(os.path.isfile, {place / f"{picture.stem}.txt" for place in places} - {name_file}))
            for places in (
                (_swap(picture.parent, "images", "labels"), picture.parent),
                (folder, folder / "labels"),
            )
        )
        found = near or elsewhere
        if len(found) > 1:
            raise InputError(f"{picture}: both {found[0]} and {found[1]} could be its labels. Remove one")
        if found and owners.setdefault(found[0], picture) != picture:
            raise InputError(f"{found[0]}: it could label {owners[found[0]]} or {picture}. Rename one")
    if not owners:
        example = _swap(pictures[0].parent, "images", "labels") / f"{pictures[0].stem}.txt"
        raise InputError(f"{folder}: no picture has a label file, such as {example}")

    label_files = {picture: file for file, picture in owners.items()}
    _warn(
        "Pictures without a label file, taken to show no object",
        [p for p in pictures if p not in label_files],
    )
    beside = {file for place in {file.parent for file in owners} for file in place.glob("[!.]*.txt")}
    strays = sorted(file for file in beside - owners.keys() - {name_file} if file.name not in NAME_FILES)
    _warn("Text files that label none of the pictures, left out", strays)
    return label_files


def _warn(what: str, files: list[Path]) -> None:
    if files:
        log.warning("%s: %s%s", what, files[0], f" and {len(files) - 1} more" * (len(files) > 1))
