"""What YOLO's files say: the classes' names, and each picture's boxes or polygons."""

from pathlib import Path
from typing import Any

from ..config import canonical
from ..errors import InputError, blaming
from .labels import Label, to_number

SLACK = 0.05  # of a picture's side, by which tools let a box overhang


def read_lines(file: Path) -> list[str]:
    with blaming(file, UnicodeDecodeError):
        return [line.strip() for line in file.read_text("utf-8-sig").split("\n")]


def names_in_list(file: Path) -> dict[int, str]:
    """From a file such as classes.txt, whose first line is class 0."""
    lines = "\n".join(read_lines(file)).rstrip().split("\n")
    if "" in lines:
        raise InputError(
            f"{file}:{lines.index('') + 1}: the line is empty, so the classes' numbers are unclear"
        )
    return dict(enumerate(map(canonical, lines)))


def names_in_yaml(names: Any) -> dict[int, str]:
    """From the `names` of a data.yaml."""
    numbered = {str(n): name for n, name in enumerate(names)} if isinstance(names, list) else names
    if not (
        isinstance(numbered, dict)
        and all(number.isdecimal() and isinstance(name, str) for number, name in numbered.items())
    ):
        raise InputError("`names` must list the classes, as [mug, pen] or {0: mug, 1: pen}")
    return {int(number): canonical(name.strip()) for number, name in numbered.items()}


def read_boxes(file: Path, names: dict[int, str], keypoints: bool = False) -> list[Label]:
    """In fractions of the picture. With `keypoints`, what follows a box is those, and not more corners."""
    labels = []
    for number, line in enumerate(read_lines(file), 1):
        if line:
            with blaming(f"{file}:{number}"):
                labels.append(_label(line.split()[: 5 if keypoints else None], names))
    return list(dict.fromkeys(labels))  # a repeated line is one label


def _label(words: list[str], names: dict[int, str]) -> Label:
    kind, *values = map(to_number, words)
    if len(values) == 5:
        raise InputError("it has 6 numbers, so it looks like a detection with its score rather than a label")
    if len(values) < 4 or len(values) % 2:
        raise InputError(f"it has {len(words)} numbers, not a class and then x y width height or a polygon")
    if kind not in names:
        raise InputError(f"class {words[0]} has no name: there are {len(names)} names, counted from 0")
    if wrong := [value for value in values if not -SLACK <= value <= 1 + SLACK]:
        raise InputError(f"{wrong[0]:g} is not a fraction of the picture, from 0 to 1")
    if len(values) == 4:
        x, y, width, height = values
        box = x - width / 2, y - height / 2, width, height
    else:
        xs, ys = values[::2], values[1::2]
        box = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    if min(box[2:]) < 0:
        raise InputError("the box has a negative width or height")
    return Label(names[int(kind)], box)
