"""Deleting what other versions of the code have cached, once they are out of use.

Two installs may share a library and a user's cache, so another version's files stay while it uses them.
An install that loses its files only has to make them again.
"""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from ..cache import CODE_VERSION, user_cache

UNUSED = 14 * 24 * 3600  # seconds
_VERSION = re.compile("[0-9a-f]{16}")
_MODEL = re.compile(r"[0-9a-f]{24,}\.[a-z-]+\.(colour|grey)\.npz")
_KERNEL = re.compile(r".+\.py\d+\w*(\.nbi|\.\d+\.nbc)")  # as numba names them


def note_use(path: Path) -> None:
    """Not every file system notes when a file is read."""
    with suppress(OSError):
        os.utime(path)


def tidy_models(folder: Path) -> None:
    """In an object's `.cache`."""
    with suppress(OSError):
        for file in folder.iterdir():
            if _MODEL.fullmatch(file.name) and not file.name.startswith(CODE_VERSION) and _is_unused(file):
                file.unlink()


def tidy_user_cache() -> None:
    note_use(ours := user_cache())
    for version in ours.parent.glob("*"):
        with suppress(OSError):  # it is another user's, or another process is tidying too
            if _VERSION.fullmatch(version.name) and version != ours and not version.is_symlink():
                _delete_if_unused(version)


def _delete_if_unused(version: Path) -> None:
    if time.time() - version.stat().st_mtime < UNUSED:
        return
    paths = sorted(version.rglob("*"), reverse=True)  # a folder comes after its files
    files = [each for each in paths if _MODEL.fullmatch(each.name) or _KERNEL.fullmatch(each.name)]
    if all(map(_is_unused, files)):
        for file in files:
            file.unlink()
        for folder in *filter(Path.is_dir, paths), version:
            with suppress(OSError):  # it holds something that is not ours
                folder.rmdir()


def _is_unused(file: Path) -> bool:
    stat = file.stat()
    return time.time() - max(stat.st_atime, stat.st_mtime) > UNUSED
