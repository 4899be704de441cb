"""What a user's folder holds: pictures, or a ROS 2 bag."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError, blaming
from .masks import find_masks
from .pictures import ALL_SUFFIXES, FORMATS, counting_order, pictures_in

METADATA = "metadata.yaml"
STORAGE_SUFFIXES = ".db3", ".mcap"
BAG_SUFFIXES = ".bag", *STORAGE_SUFFIXES
#: Labels and notes, which nobody expects to be read as pictures.
SIDECARS = {"", ".cache", ".csv", ".data", ".json", ".md", ".names", ".txt", ".xml", ".yaml", ".yml"}
MAX_NAMED = 20  # files in one warning

log = logging.getLogger(__name__)


def is_bag(path: Path) -> bool:
    """A crash leaves a bag without its metadata, and a folder of pictures may have a stray file."""
    if not path.is_dir():
        return Path(path.name.removesuffix(".zstd")).suffix.lower() in BAG_SUFFIXES
    signs = (path / METADATA).exists(), bool(storage_files(path))
    return all(signs) or (any(signs) and not pictures_in(path, ALL_SUFFIXES))


def storage_files(folder: Path) -> list[Path]:
    """In order. One that was being compressed is there twice, and the plain one is whole."""
    by_name = {
        file.name.removesuffix(".zstd"): file
        for file in sorted(folder.iterdir(), reverse=True)
        if file.name.removesuffix(".zstd").endswith(STORAGE_SUFFIXES) and not file.name.startswith(".")
    }
    return sorted(by_name.values(), key=counting_order)


def find_pictures(sources: Iterable[Path]) -> list[tuple[Path, Path | None]]:
    """The files named and the pictures in the folders named, each with its mask, which is no picture."""
    pictures = []
    for source in sources:
        with blaming(source):
            source.stat()
            found = [source]
            if source.is_dir():
                found = readable_pictures(source)
                if not found and (source / "images").is_dir():  # the usual layout of a data set
                    found = readable_pictures(source / "images")
            if not found:
                raise InputError(f"the folder has no pictures ({' '.join(sorted(ALL_SUFFIXES))})")
        pictures += found
    masks = find_masks(pictures)
    taken = set(map(os.path.abspath, masks.values()))
    return [(file, masks.get(file)) for file in pictures if os.path.abspath(file) not in taken]


def readable_pictures(folder: Path) -> list[Path]:
    """A folder's pictures. A warning names the files that are passed over, such as a phone's HEIC."""
    unread = sorted(
        file.name
        for file in folder.iterdir()
        if file.suffix.lower() not in ALL_SUFFIXES | SIDECARS
        and not (file.name.startswith(".") or file.is_dir())
    )
    if unread:
        more = f" and {len(unread) - MAX_NAMED} more" * (len(unread) > MAX_NAMED)
        names, formats = ", ".join(unread[:MAX_NAMED]) + more, ", ".join(FORMATS)
        log.warning("Warning: %s: not read, as only %s pictures are: %s", folder, formats, names)
    return pictures_in(folder, ALL_SUFFIXES)
