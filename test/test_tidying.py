"""Other versions' cached files go once they are out of use, and nothing else does."""

import os
import time

import pytest
from test_library_changes import SIDE

from spor_ros import Detector, Library
from spor_ros.cache import user_cache

OTHER = "0123456789abcdef"
MODEL = f"{OTHER}{'a' * 24}.rigid.colour.npz"
KERNELS = ["kernels/core_12/boxes.overlaps-9.py311.nbi", "kernels/core_12/boxes.overlaps-9.py311.1.nbc"]


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def last_used(days_ago, folder, *names):
    for file in (folder / name for name in names):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    for path in folder, *(folder / name for name in names):
        os.utime(path, (time.time() - days_ago * 86400,) * 2)
    return folder


def test_an_objects_cache_loses_only_our_unused_models(models):
    cache = models / "mug/.cache"
    (current,) = cache.glob("*.rigid.colour.npz")
    for file in {*cache.iterdir()} - {current}:  # earlier tests may have fitted other kinds of model
        file.unlink()
    in_use = MODEL.replace(OTHER, "f" * 16)
    last_used(30, cache, current.name, MODEL, f"{'b' * 24}.default.grey.npz", "mine.npz")
    last_used(1, cache, in_use)
    Detector(models)
    assert {file.name for file in cache.iterdir()} == {current.name, in_use, "mine.npz"}
    assert time.time() - current.stat().st_mtime < 86400

    Library(models).teach("mug", *SIDE)
    assert (current.exists(), (cache / in_use).exists()) == (False, True)


def test_the_users_cache_loses_only_unused_versions(tmp_path):
    root = user_cache().parent
    unused = last_used(30, root / OTHER, *KERNELS, f"models/{MODEL}")
    mixed = last_used(30, root / ("1" * 16), *KERNELS, "notes.txt")
    kept = [
        last_used(1, root / ("2" * 16), *KERNELS),
        last_used(30, root / "mine", *KERNELS),
        last_used(30, user_cache(), *KERNELS),
        last_used(30, tmp_path / "elsewhere", *KERNELS),
        only_read := last_used(30, root / ("3" * 16), *KERNELS),
    ]
    (root / ("4" * 16)).symlink_to(tmp_path / "elsewhere")
    os.utime(only_read / KERNELS[0], (time.time(), 0))
    Detector(tmp_path / "models")
    assert not unused.exists()
    assert [file.name for file in mixed.iterdir()] == ["notes.txt"]
    assert all((folder / name).exists() for folder in kept for name in KERNELS)
