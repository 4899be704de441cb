"""Where derived files are kept, and what makes them stale."""

import hashlib
import os
from pathlib import Path

_SOURCES = sorted(Path(__file__).parent.rglob("*.py"))

#: Changes with any change to the package, so that no compiled kernel or fitted model outlives its code.
CODE_VERSION = hashlib.sha256(b"".join(file.read_bytes() for file in _SOURCES)).hexdigest()[:16]


def sheet_file(name: str) -> Path:
    """Where a sheet goes unless the user names a place."""
    return user_cache().parent / "sheets" / f"{name}.png"


def user_cache() -> Path:
    """This user's folder for files that this version of the code can make again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "spor_ros", CODE_VERSION)
