"""Fitted models, kept as plain arrays and named after all that they were fitted from."""

import hashlib
import io
import logging
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..cache import CODE_VERSION, user_cache
from ..errors import InputError
from ..media.pictures import read_view
from ..recognition.model import Model
from ..recognition.teaching import fit_model
from .files import write_atomically
from .taught_object import TaughtObject

log = logging.getLogger(__name__)


def load_model(taught: TaughtObject, grey: bool) -> Model:
    """From the cache, or fitted now if it is missing, stale or damaged."""
    contents = taught.contents()
    if not contents:
        raise InputError(f"{taught.folder}: there are no teaching pictures")
    for file in _places(taught.folder, contents, grey):
        with suppress(OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile), file.open("rb") as stream:
            return Model.from_arrays(np.load(stream, allow_pickle=False))
    log.info("Fitting %r to its pictures%s.", taught.name, " for a grey camera" * grey)
    model = fit_model([read_view(picture) for picture in taught.pictures], grey)
    if taught.contents() == contents:  # not taught further in the meantime
        save_model(model, taught.folder, contents, grey)
    return model


def save_model(model: Model, folder: Path, contents: list[tuple[bytes, bytes]], grey: bool) -> None:
    """Beside the pictures, or in the user's cache if the library is read-only, or else not at all."""
    archive = io.BytesIO()
    np.savez(archive, **model.to_arrays())  # type: ignore[arg-type]
    beside, elsewhere = _places(folder, contents, grey)
    try:
        beside.parent.mkdir(exist_ok=True)
        for stale in beside.parent.glob("*" + "".join(beside.suffixes)):
            stale.unlink(missing_ok=True)
        write_atomically(beside, archive.getvalue())
    except OSError:
        with suppress(OSError):
            elsewhere.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(elsewhere, archive.getvalue())


def _places(folder: Path, contents: list[tuple[bytes, bytes]], grey: bool) -> tuple[Path, Path]:
    digest = hashlib.sha256(CODE_VERSION.encode())
    for picture, mask in contents:
        digest.update(picture + mask)
    name = f"{digest.hexdigest()[:24]}.{'grey' if grey else 'colour'}.npz"
    return folder / ".cache" / name, user_cache() / "models" / name
