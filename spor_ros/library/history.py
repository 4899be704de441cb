"""What each change did, kept so that it can be undone.

Changes are numbered in order, across the library. Each is kept in the folder that it changed, so that
an object's history follows it to a new name:

    .history/7.json      a record of what change 7 added or replaced
    .removed/8/          what change 8 removed: a view, or in the library's folder a whole object
    .removed/9.undone/   the pictures of change 9, which was undone
"""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .files import next_numbers, write_atomically

HISTORY, REMOVED = ".history", ".removed"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Record:
    added: list[str] = field(default_factory=list)  #: the names of new pictures
    replaced: dict[str, Any] = field(default_factory=dict)  #: earlier values in object.yaml
    folder: str = ""  #: the earlier name of an object's folder


def next_number(library: Path) -> int:
    patterns = [f"{home}{kept}/*" for home in ("", "*/") for kept in (HISTORY, REMOVED)]
    return next(next_numbers(each for pattern in patterns for each in library.glob(pattern)))


@contextmanager
def recording(home: Path, number: int, record: Record) -> Iterator[None]:
    """Make the change within this. The record comes first, so that a kill leaves no change without one."""
    (home / HISTORY).mkdir(exist_ok=True)
    try:
        write_atomically(_record_file(home, number), json.dumps(asdict(record)).encode())
        yield
    except BaseException:
        forget(home, number)
        raise


def forget(home: Path, number: int) -> None:
    _record_file(home, number).unlink(missing_ok=True)
    with suppress(OSError):  # it holds other records
        (home / HISTORY).rmdir()


def records_in(home: Path) -> dict[int, Record]:
    records = {}
    for file in home.glob(f"{HISTORY}/[0-9]*.json"):
        try:
            fields = json.loads(file.read_bytes())
            added, replaced, folder = list(fields["added"]), dict(fields["replaced"]), Path(fields["folder"])
            records[int(file.stem)] = Record(added, replaced, folder.name)
        except (OSError, KeyError, TypeError, ValueError):
            log.warning("%s is damaged, so that change cannot be undone.", file)
    return records


def bin_for(home: Path, number: int, undone: bool = False) -> Path:
    """Where a change puts things aside."""
    (home / REMOVED).mkdir(exist_ok=True)
    return home / REMOVED / f"{number}{'.undone' * undone}"


def removals_in(home: Path) -> dict[int, Path]:
    bins = (home / REMOVED).iterdir() if (home / REMOVED).is_dir() else ()
    return {int(each.name): each for each in bins if each.name.isdecimal()}


def _record_file(home: Path, number: int) -> Path:
    return home / HISTORY / f"{number}.json"
