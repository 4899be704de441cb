"""One object's folder: object.yaml, and the teaching pictures with their masks."""

import hashlib
import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from ..config import canonical, read_yaml
from ..cutting.views import is_transparent
from ..errors import InputError, blaming
from ..media.pictures import mask_beside, pictures_in, read_picture
from ..recognisers import KINDS, RIGID
from .files import write_atomically

FORMAT = 1
DESCRIPTION = "object.yaml"
MARKS = "not"  # the folder of things that are not the object
MAX_NAME_LENGTH = 1000
WIDTH_RANGE = 0.001, 10  # metres
SETTINGS = "name", "width", "min_score"  # the keys that commands change
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_KEYS = "format", "name", "kind", "width", "min_score"


@dataclass(frozen=True)
class TaughtObject:
    name: str
    folder: Path
    width: float | None = None  #: metres, from left to right in the first picture
    min_score: float | None = None
    kind: str = RIGID

    @classmethod
    def read(cls, folder: Path) -> "TaughtObject":
        return cls._from_fields(read_yaml(folder / DESCRIPTION), folder)

    @classmethod
    def _from_fields(cls, fields: Any, folder: Path) -> "TaughtObject":
        with blaming(folder / DESCRIPTION):
            if not isinstance(fields, dict) or not {"format", "name"} <= fields.keys():
                raise InputError("it must have a `format` and a `name`")
            for key, known in ("format", [str(FORMAT)]), ("kind", KINDS):
                if key in fields and fields[key] not in known:
                    expected = f"`{key}` must be {' or '.join(known)}"
                    raise InputError(f"{expected}; {fields[key]!r} is a typo, or for a newer release")
            if unknown := fields.keys() - _KEYS:
                raise InputError(f"`{min(unknown)}` is not one of {', '.join(_KEYS)}")
            width, min_score = _number(fields, "width", *WIDTH_RANGE), _number(fields, "min_score", 0, 1)
            return cls(_printable(fields["name"]), folder, width, min_score, fields.get("kind", RIGID))

    @property
    def pictures(self) -> list[Path]:
        """The teaching pictures, in the order that `Detection.view` counts them."""
        files = pictures_in(self.folder) if self.folder.is_dir() else []
        # 001.mask.png is the mask of 001.png, and not of a 001.jpg that was dropped beside it.
        owners = {file.stem: file for file in sorted(files, key=lambda file: file.suffix == ".png")}
        return [file for file in files if owners[file.stem] == file and _is_masked(file)]

    @property
    def marks(self) -> "TaughtObject":
        """The things that were marked as not this object, as the views of one that is never reported."""
        return replace(self, folder=self.folder / MARKS, width=None)

    def stray_warnings(self) -> list[str]:
        """A line for each other picture in the folder. To guess at its object would spoil this one."""
        pictures = self.pictures
        return [
            f"{file} is left out: "
            + (
                "it has no mask of its own. To use it, see `spor train`."
                if file.exists()
                else "it is a dead link."
            )
            for file in pictures_in(self.folder)
            if file not in pictures
        ]

    def picture(self, view: int | str) -> Path:
        """By its file's name or number."""
        pictures = self.pictures
        for picture in pictures:
            if str(view) in (picture.name, picture.stem, picture.stem.lstrip("0") or "0"):
                return picture
        raise InputError(f"{self.name!r} has no view {view}: it has {', '.join(p.stem for p in pictures)}")

    def contents(self) -> list[tuple[bytes, bytes]]:
        """The bytes of each picture and of its mask, if it has one."""
        pairs = [(picture, mask_beside(picture)) for picture in self.pictures]
        return [
            (picture.read_bytes(), mask.read_bytes() if mask.exists() else b"") for picture, mask in pairs
        ]

    def summary(self) -> str:
        count = len(self.pictures)
        return f"{self.name!r} has {count} view{'s' * (count != 1)}, in {self.folder}"

    def description(self) -> bytes:
        values = FORMAT, self.name, self.kind, self.width, self.min_score
        fields = {key: value for key, value in zip(_KEYS, values) if value is not None}
        return self._checked(yaml.safe_dump(fields, sort_keys=False, allow_unicode=True))

    def edit(self, key: str, value: str | float | None) -> None:
        """Set or clear one value in object.yaml, and leave the user's comments and layout as they are."""
        file = self.folder / DESCRIPTION
        root: Any = yaml.compose(file.read_bytes(), yaml.BaseLoader)
        text = root.start_mark.buffer.removesuffix("\0")
        entry = yaml.safe_dump({key: value}, allow_unicode=True, default_flow_style=True, width=math.inf)
        entry = entry.strip()[1:-1]
        if old := [(name, node) for name, node in root.value if name.value == key]:
            start, end = old[-1][0].start_mark.pointer, len(text[: old[-1][1].end_mark.pointer].rstrip())
        else:
            last = root.value[-1][0].start_mark
            start = end = last.pointer
            entry += ", " if root.flow_style else "\n" + " " * last.column
        if value is None and (later := [name for name, _ in root.value if name.start_mark.pointer >= end]):
            entry, end = "", later[0].start_mark.pointer
        write_atomically(file, self._checked(text[:start] + entry + text[end:]))

    def _checked(self, text: str) -> bytes:
        """Nothing is written that could not be read."""
        with blaming(self.folder / DESCRIPTION, yaml.YAMLError):
            fields = yaml.load(text, yaml.BaseLoader)
        self._from_fields(fields, self.folder)
        return text.encode()


def stated_name(folder: Path) -> str | None:
    """The name in a folder's object.yaml, whatever else is wrong there."""
    with suppress(InputError, KeyError, TypeError):
        return _printable(read_yaml(folder / DESCRIPTION)["name"])
    return None


def check_name(name: object) -> str:
    """A new name, in the form that is stored."""
    return _printable(name).strip()


def check_width(width: float | None) -> None:
    low, high = WIDTH_RANGE
    if width is not None and not low <= width <= high:
        raise InputError(f"a width must be from {low} to {high} metres, not {width:.3g}")


def _printable(name: object) -> str:
    if not isinstance(name, str) or not name.strip() or _CONTROL.search(name) or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"a name must be 1 to {MAX_NAME_LENGTH} printable characters, not {name!r:.60}")
    return canonical(name)


def slug(name: str) -> str:
    """A short form of the name that is safe as a folder or a frame id, and differs for different names."""
    plain = re.sub("[^a-z0-9_-]+", "_", name.lower()).strip("_-")[:40]
    return name if plain == name else f"{plain or 'object'}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _is_masked(picture: Path) -> bool:
    if not picture.is_file():
        return False
    if mask_beside(picture).exists():
        return True
    with suppress(InputError):
        return picture.suffix.lower() not in (".jpg", ".jpeg") and is_transparent(read_picture(picture))
    return False


def _number(fields: dict, key: str, low: float, high: float) -> float | None:
    if fields.get(key, "") in ("", "null", "~"):
        return None
    try:
        value = float(fields[key])
    except (TypeError, ValueError):
        value = math.nan
    if not low <= value <= high:
        raise InputError(f"`{key}` must be a number from {low} to {high}, such as 0.25, not {fields[key]!r}")
    return value
