"""Writing files so that a crash or a second writer never leaves half of one."""

import fcntl
import itertools
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path


def write_atomically(file: Path, data: bytes) -> None:
    draft = file.with_name(f".draft-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def write_all(files: Mapping[Path, bytes]) -> None:
    """Write new files in order. If one fails, as on a full disk, none stays."""
    try:
        for file, data in files.items():
            write_atomically(file, data)
    except BaseException:
        for file in reversed(list(files)):
            file.unlink(missing_ok=True)
        raise


def next_numbers(files: Iterable[Path]) -> Iterator[int]:
    """Counts on from the highest number that names one of these files."""
    return itertools.count(1 + max((int(file.stem) for file in files if file.stem.isdecimal()), default=0))


def signature(folder: Path) -> frozenset:
    """Changes when any of a folder's files does, apart from hidden ones."""
    stats = {}
    with suppress(OSError), os.scandir(folder) as files:
        for file in files:
            if not file.name.startswith("."):
                with suppress(OSError):  # a link to nothing counts as absent
                    stats[file.name] = file.stat()
    return frozenset((name, stat.st_mtime_ns, stat.st_size) for name, stat in stats.items())


@contextmanager
def locked(folder: Path, create: bool) -> Iterator[None]:
    """Wait for any other holder. The lock ends with its process, however that ends."""
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
