"""Which recogniser finds which kind of object. Each is imported only when it is used."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .core.recogniser import Recogniser

KINDS = RIGID, CURVILINEAR = "rigid", "curvilinear"
METHODS = DEFAULT, PAPER = "default", "paper"  # for rigid objects


def check_choice(setting: str, value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise InputError(f"`{setting}` must be {' or '.join(choices)}, not {value!r}")
    return value


def recogniser_for(kind: str = RIGID, method: str = DEFAULT) -> "Recogniser[Any, Any]":
    if check_choice("kind", kind, KINDS) == CURVILINEAR:
        from .curvilinear.recogniser import CURVILINEAR_RECOGNISER

        return CURVILINEAR_RECOGNISER
    if check_choice("method", method, METHODS) == PAPER:
        from .paper.recogniser import PAPER_RECOGNISER

        return PAPER_RECOGNISER
    from .rigid.recogniser import RIGID_RECOGNISER

    return RIGID_RECOGNISER
