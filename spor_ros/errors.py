"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_tb


class InputError(ValueError):
    """A picture, file, name or setting cannot be used. The message says why."""


@contextmanager
def blaming(source: object, *also: type[Exception], only_files: bool = False) -> Iterator[None]:
    """Report input errors, file errors and errors of the kinds in `also` as faults of `source`."""
    kinds: tuple[type[Exception], ...] = (OSError,) if only_files else (InputError, OSError, *also)
    try:
        yield
    except kinds as error:
        reason = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise InputError(f"{source}: {reason}") from error


def failed_import(error: BaseException, advice: str = "See docs/install.md") -> str | None:
    """If `error` came from importing another package: which one, and why, in one line."""
    for frame, _ in walk_tb(error.__traceback__):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if frame.f_code.co_name == "<module>" and package != "spor_ros":
            break
    else:  # none of its code ran, so it can only be missing
        package = (error.name or "").partition(".")[0] if isinstance(error, ImportError) else ""
    if package in ("", "spor_ros"):
        cause = error.__cause__ if isinstance(error, ImportError) else None
        return failed_import(cause, advice) if cause else None
    reason = " ".join(str(error).split())
    return f"{package} cannot be imported ({type(error).__name__}: {reason}). {advice}."
