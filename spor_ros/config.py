"""The config directory, which carries a robot's settings and objects, and the defaults of those settings."""

import os
import unicodedata
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError, blaming

DEFAULT_MIN_SCORE = 0.5
DEFAULT_MIN_SIZE = 32  # an object's longer side, in pixels of a 640x480 frame
MIN_SIZE_RANGE = 16, 240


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


def parse_box(text: str) -> list[float]:
    try:
        x, y, width, height = map(float, text.strip("[]() ").replace(",", " ").split())
    except ValueError:
        raise InputError(f"a box is four numbers, X,Y,W,H, not {text!r}") from None
    return [x, y, width, height]


def read_yaml(file: Path) -> Any:
    """Every value is left as text, so that an object called 007 or no keeps its name."""
    with blaming(file, yaml.YAMLError):
        return yaml.load(file.read_bytes(), yaml.BaseLoader)


def _library_names(section: Any) -> set[str]:
    if not isinstance(section, dict):
        return set()
    here = {section["models"]} if section.get("models") and isinstance(section["models"], str) else set()
    return here.union(*map(_library_names, section.values()))
