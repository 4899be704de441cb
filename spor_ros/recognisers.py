"""The three ways to find an object. Each is a package, imported only when it is used.

Each has `model.Model` and `teaching.fit_model`. Those that a user can teach by have `cutout.cut_out`
and `teaching.fit_lookalikes`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from types import ModuleType

from .errors import InputError

KINDS = RIGID, CURVILINEAR = "rigid", "curvilinear"
METHODS = DEFAULT, PAPER = "default", "paper"  # for rigid objects
_PACKAGES = {DEFAULT: "rigid", PAPER: "paper", CURVILINEAR: "curvilinear"}
_MODULES = {"rigid.cutout": "cutting.cutout", "rigid.fit": "rigid.fit.fitting"}


def recogniser_for(kind: str, method: str = DEFAULT) -> str:
    for setting, value, choices in ("kind", kind, KINDS), ("method", method, METHODS):
        if value not in choices:
            raise InputError(f"`{setting}` must be {' or '.join(choices)}, not {value!r}")
    return method if kind == RIGID else kind


def cutter(kind: str, box: Sequence[float] | None, point: Sequence[float] | None) -> Callable:
    """What turns a BGR picture into the mask of the object at that place."""
    if box is not None and point is not None:
        raise InputError("give a box or a point, not both")
    return partial(part_of(recogniser_for(kind), "cutout").cut_out, box=box, point=point)


def part_of(recogniser: str, module: str) -> ModuleType:
    path = f"{_PACKAGES[recogniser]}.{module}"
    return import_module(f".{_MODULES.get(path, path)}", __package__)
