"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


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
