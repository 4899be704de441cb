"""The config directory, which carries a robot's settings and objects, and the defaults of those settings."""

import os
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError, blaming

DEFAULT_MIN_SCORE = 0.5
DEFAULT_MIN_SIZE = 32  # an object's longer side, in pixels of a 640x480 frame
MIN_SIZE_RANGE = 4, 240  # 4 is about 21 pixels of a 4K frame
EFFORTS = FAST, NORMAL, THOROUGH = "fast", "normal", "thorough"
VERIFIERS = AUTO, OFF = "auto", "off"  # auto uses the verifier if it is installed
READY = "Ready to detect"  # the line in the log that replay.launch.py waits for


def default_config_dir() -> Path:
    return Path(os.environ.get("ROS_HOME") or "~/.ros", "spor").expanduser()


def library_folder(models: str | os.PathLike | None = None, config_dir: Path | None = None) -> Path:
    """`models` if given, else the `models` of the directory's spor.yaml, else its models folder."""
    if models:
        return Path(models).expanduser().absolute()
    config_dir = config_dir or default_config_dir()
    file = config_dir / "spor.yaml"
    named = _library_names(read_yaml(file)) if file.exists() else set()
    if len(named) > 1:
        raise InputError(f"{file}: `models` names several libraries: {', '.join(sorted(named))}")
    return config_dir / Path(named.pop() if named else "models").expanduser()


def canonical(name: str) -> str:
    """An accent may be typed as part of its letter or after it, and the name is the same."""
    return unicodedata.normalize("NFC", name)


def same_name(first: str, second: str) -> bool:
    """Case and outer spaces do not count."""
    return canonical(first.strip().casefold()) == canonical(second.strip().casefold())


def spellings_of(name: str, names: Collection[str]) -> list[str]:
    """Those of `names` that a user may mean by this one. An exact match is the only one."""
    return (
        [exact] if (exact := canonical(name)) in names else [each for each in names if same_name(each, name)]
    )


def check_score(score: float) -> float:
    if not 0 <= score <= 1:
        raise InputError(f"a threshold must be from 0 to 1, not {score}")
    return float(score)


def parse_box(text: str) -> list[float]:
    return _parse_numbers(text, 4, "a box is four numbers, X,Y,W,H")


def parse_point(text: str) -> list[float]:
    return _parse_numbers(text, 2, "a point is two numbers, X,Y")


def _parse_numbers(text: str, count: int, rule: str) -> list[float]:
    with suppress(ValueError):
        if len(numbers := [*map(float, text.strip("[]() ").replace(",", " ").split())]) == count:
            return numbers
    raise InputError(f"{rule}, not {text!r}")


def read_yaml(file: Path) -> Any:
    """Every value is left as text, so that an object called 007 or no keeps its name."""
    with blaming(file, yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return yaml.load(file.read_bytes(), yaml.BaseLoader)


def _library_names(section: Any) -> set[str]:
    if not isinstance(section, dict):
        return set()
    here = {section["models"]} if section.get("models") and isinstance(section["models"], str) else set()
    return here.union(*map(_library_names, section.values()))
