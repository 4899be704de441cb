"""Fitted models, kept as plain arrays and named after all that they were fitted from."""

import hashlib
import io
import logging
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..cache import CODE_VERSION, user_cache
from ..core.arrays import from_arrays, to_arrays
from ..core.opinion import Verifier
from ..core.recogniser import Fitted, Recogniser
from ..core.view import View
from ..errors import InputError
from ..media.pictures import read_view
from .background import Background
from .files import write_atomically
from .taught_object import TaughtObject
from .tidying import note_use, tidy_models

if TYPE_CHECKING:
    from ..verifier.network import Network

log = logging.getLogger(__name__)

CACHE = ".cache"

Arrays = Mapping[str, np.ndarray]
Part = TypeVar("Part")


def load_model(
    taught: TaughtObject,
    recogniser: Recogniser,
    grey: bool,
    background: Background,
    network: "Network | None" = None,
) -> Fitted:
    """From the cache, or fitted now if it is missing, stale or damaged."""
    own, views = _cache_of(taught, recogniser, grey), cache(lambda: _views_of(taught, grey))
    fitted = own.load(views, background)
    if network and recogniser.has_poses:
        fitted = fitted._replace(verifier=own.verifier(network, views))
    if not (marks := taught.marks).pictures:
        return fitted
    model = _cache_of(marks, recogniser, grey).model(lambda: recogniser.fit(_views_of(marks, grey), grey))
    return fitted._replace(marks=model)


def _cache_of(taught: TaughtObject, recogniser: Recogniser, grey: bool) -> "ModelCache":
    contents = taught.contents()
    if not contents:
        raise InputError(f"{taught.folder}: there is no teaching picture with a mask")
    return ModelCache(taught.folder, contents, recogniser, grey, lambda: taught.contents() == contents)


def _views_of(taught: TaughtObject, grey: bool) -> list[View]:
    log.info("Fitting %r to its pictures%s.", taught.name, " for a grey camera" * grey)
    return [read_view(picture) for picture in taught.pictures]


class ModelCache:
    """It is beside the pictures, or in the user's cache if the library is read-only.

    Nothing is saved unless the pictures are `still_current`, for a teacher may add more meanwhile.
    """

    def __init__(
        self,
        folder: Path,
        contents: list[tuple[bytes, bytes]],
        recogniser: Recogniser,
        grey: bool,
        still_current: Callable[[], bool] = lambda: True,
    ) -> None:
        self._folder, self._recogniser, self._grey = folder, recogniser, grey
        self._still_current = still_current
        self._digest = hashlib.sha256()
        for picture, mask in contents:
            self._digest.update(picture + mask)

    def model(self, fit: Callable[[], Any]) -> Any:
        tidy_models(self._folder / CACHE)
        return self._cached(
            self._recogniser.name,
            b"",
            lambda: to_arrays(fit()),
            lambda arrays: from_arrays(self._recogniser.model_type, arrays),
        )

    def load(self, views: Callable[[], list[View]], background: Background) -> Fitted:
        recogniser, grey = self._recogniser, self._grey
        model = self.model(lambda: recogniser.fit(views(), grey))
        if not (state := background.signature()):
            return Fitted(recogniser, model)
        return self._cached(
            f"{recogniser.name}-lookalikes",
            repr(sorted(state)).encode(),
            lambda: {"rows": recogniser.fit_lookalikes(model, background.read(), grey)},
            lambda arrays: Fitted(recogniser, model, arrays["rows"]),
        )

    def verifier(self, network: "Network", views: Callable[[], list[View]]) -> Verifier:
        from ..verifier.comparing import NetworkVerifier  # these import numba
        from ..verifier.references import References, make_references

        return self._cached(
            "verifier",
            b"",
            lambda: to_arrays(make_references(network, views(), self._grey)),
            lambda arrays: NetworkVerifier(network, from_arrays(References, arrays)),
        )

    def _cached(
        self, part: str, more_input: bytes, fit: Callable[[], Arrays], build: Callable[[Arrays], Part]
    ) -> Part:
        key = hashlib.sha256(self._digest.digest() + more_input).hexdigest()[:24]
        name = f"{CODE_VERSION}{key}.{part}.{'grey' if self._grey else 'colour'}.npz"
        places = self._folder / CACHE / name, user_cache() / "models" / name
        for file in places:
            with (
                suppress(OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile),
                file.open("rb") as data,
            ):
                note_use(file)
                return build(np.load(data, allow_pickle=False))
        arrays = fit()
        with suppress(OSError):
            if self._still_current():
                _save(arrays, *places)
        return build(arrays)


def _save(arrays: Arrays, beside: Path, elsewhere: Path) -> None:
    archive = io.BytesIO()
    np.savez(archive, **arrays)  # type: ignore[arg-type]
    try:
        beside.parent.mkdir(exist_ok=True)
        for stale in beside.parent.glob(f"{CODE_VERSION}*{''.join(beside.suffixes)}"):
            stale.unlink(missing_ok=True)
        write_atomically(beside, archive.getvalue())
    except OSError:
        elsewhere.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(elsewhere, archive.getvalue())
