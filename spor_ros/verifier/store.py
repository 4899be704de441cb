"""Where the prepared network is kept, and whether it is whole."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError, blaming, failed_import

MODEL = "facebook/dinov2-small"
FORMAT = 1  # rises when graph.py prepares another network
CHECKSUM_SIZE = hashlib.sha256().digest_size
AGAIN = "Run `spor verifier install` again."


def folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "spor_ros/verifier")


def network_file() -> Path:
    return folder() / "network.bin"


def is_installed() -> bool:
    """It may be damaged all the same."""
    return os.path.lexists(network_file())


def packed(network: bytes) -> bytes:
    """The file's contents. One file holds the format and the checksum too, so it is replaced in one step."""
    return bytes([FORMAT]) + hashlib.sha256(network).digest() + network


def read_network() -> bytes:
    """In ONNX form."""
    with blaming(file := network_file()):
        contents = file.read_bytes()
    checksum, network = contents[1 : 1 + CHECKSUM_SIZE], contents[1 + CHECKSUM_SIZE :]
    if checksum != hashlib.sha256(network).digest():
        raise InputError(f"{file} is damaged. {AGAIN}")
    if contents[0] != FORMAT:
        raise InputError(f"{file} was prepared by another version of spor_ros. {AGAIN}")
    return network


def remove() -> bool:
    """Returns whether there was anything to remove."""
    with blaming(folder()):
        if was_there := folder().exists():
            shutil.rmtree(folder())
    return was_there


@contextmanager
def needing_packages() -> Iterator[None]:
    """For the imports of the extra `verifier`."""
    try:
        yield
    except Exception as error:
        if reason := failed_import(error, "Install the verifier's packages: see docs/verifier.md"):
            raise InputError(reason) from error
        raise
