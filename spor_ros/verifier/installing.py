"""Fetching the weights, checking them and preparing the network. No other code contacts the hub."""

import hashlib
import logging
import os
import tempfile
from pathlib import Path

from ..errors import InputError, blaming
from . import store

WEIGHTS = "model.safetensors"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"

log = logging.getLogger(__name__)


def install(source: Path | None = None) -> None:
    """From the hub, or from a folder that holds its file. If it fails, what was installed stays."""
    with store.needing_packages():
        import safetensors.numpy

        from .graph import build_network
        from .network import Network

    folder = store.folder()
    with blaming(folder, only_files=True):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
            weights = _read(source / WEIGHTS if source and source.is_dir() else source or _fetch(scratch))
            log.info("Preparing the network.")
            Network(network := build_network(safetensors.numpy.load(weights)))  # does it load here?
            (draft := Path(scratch, "network")).write_bytes(store.packed(network))
            os.replace(draft, store.network_file())


def _fetch(folder: str) -> Path:
    with store.needing_packages():
        from huggingface_hub import hf_hub_download

    log.info("Fetching %s from Hugging Face (88 MB).", store.MODEL)
    try:
        return Path(hf_hub_download(store.MODEL, WEIGHTS, revision=REVISION, local_dir=folder))
    except Exception as error:  # each version of the client has its own kinds
        reason = " ".join(str(error).split()).rstrip(".")
        raise InputError(
            f"{store.MODEL} could not be fetched ({reason}). "
            f"Try again, or bring its {WEIGHTS} in a folder and name that with --from."
        ) from error


def _read(file: Path) -> bytes:
    with blaming(file):
        weights = file.read_bytes()
    if hashlib.sha256(weights).hexdigest() != SHA256:
        raise InputError(
            f"{file} is cut off or damaged, or is not the {WEIGHTS} of {store.MODEL}. Fetch it again."
        )
    return weights
