"""The messages in a rosbag's files. Each file is read by itself, so that damage to one costs no other."""

import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import zstandard
from rosbags import rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from ..config import read_yaml
from ..errors import InputError, blaming
from .folders import METADATA, storage_files
from .salvage import DECOMPRESSORS, RawMessage, has_pending_writes, salvage
from .topics import COMPRESSED_IMAGE, IMAGE, Topic

SAMPLE_TRIES = 10  # messages of a topic, in which one must be sound to show its encoding

log = logging.getLogger(__name__)

OnDamage = Callable[[str], None]


class Record(NamedTuple):
    topic: str
    recorded: int  # nanoseconds
    message: Any  # None if it is damaged


@dataclass
class Contents:
    """What a bag holds. Topics without messages are left out."""

    topics: dict[str, Topic] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    nanoseconds: int = 0


class BagFiles:
    """A ROS 2 bag's folder, one of its files, or a ROS 1 bag."""

    def __init__(self, path: Path) -> None:
        self._files = _listed_files(path) if path.is_dir() else [path]

    def survey(self, on_damage: OnDamage) -> Contents:
        survey = Contents()
        for part in self._parts(on_damage):
            kinds, counts, nanoseconds = part.contents()
            survey.counts += counts
            survey.nanoseconds += nanoseconds
            for name in counts.keys() - survey.topics.keys():
                encoding = part.encoding_of(name) if kinds[name] in (IMAGE, COMPRESSED_IMAGE) else ""
                survey.topics[name] = Topic(name, kinds[name], encoding)
        return survey

    def records(self, topics: Collection[str], on_damage: OnDamage) -> Iterator[Record]:
        for part in self._parts(on_damage):
            yield from part.records(topics)

    def _parts(self, on_damage: OnDamage) -> Iterator["_Part"]:
        for file in self._files:
            try:
                with blaming(file, zstandard.ZstdError), _unpacked(file) as plain:
                    yield _Part(plain, file, on_damage)
            except InputError as error:
                on_damage(str(error))


class _Part:
    """One file. It is read through its index as far as that goes, and salvaged from there."""

    def __init__(self, plain: Path, source: Path, on_damage: OnDamage) -> None:
        self._file, self._source, self._on_damage = plain, source, on_damage

    def contents(self) -> tuple[dict[str, str], Counter[str], int]:
        """Each topic's type and count, and the duration in nanoseconds."""
        with self._reporting_damage(), self._reader() as reader:
            kinds = {connection.topic: connection.msgtype for connection in reader.connections}
            counts = +Counter({name: topic.msgcount for name, topic in reader.topics.items()})
            return kinds, counts, reader.duration if counts else 0
        kinds, counts, first, last = {}, Counter(), None, 0
        for topic, kinds[topic], last, _ in salvage(self._file):
            counts[topic] += 1
            first = last if first is None else first
        return kinds, counts, last - (first or 0)

    def encoding_of(self, topic: str) -> str:
        samples = (record.message for record in islice(self.records([topic]), SAMPLE_TRIES))
        sample = next(filter(None, samples), None)
        return getattr(sample, "encoding", None) or getattr(sample, "format", "")

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        given: Counter[str] = Counter()
        with self._reporting_damage(), self._reader() as reader:
            deserialise = reader.deserialize if isinstance(reader, AnyReader) else _from_cdr
            connections = [connection for connection in reader.connections if connection.topic in topics]
            for connection, recorded, data in reader.messages(connections) if connections else []:
                given[connection.topic] += 1
                yield _record(RawMessage(connection.topic, connection.msgtype, recorded, data), deserialise)
            return
        for raw in salvage(self._file):
            given[raw.topic] -= 1
            if raw.topic in topics and given[raw.topic] < 0:
                yield _record(raw, _from_cdr)

    def _reader(self) -> Any:
        if has_pending_writes(self._file):  # rosbags would overlook them
            raise InputError("it was never closed")
        return AnyReader([self._file]) if self._file.suffix == ".bag" else rosbag2.Reader(self._file)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        """An error ends the block, and the code after it goes on."""
        try:
            yield
        except Exception as error:  # whatever the storage or its compression raises
            self._on_damage(f"{self._source}: it is cut off or damaged ({str(error).rstrip('.')})")


def _listed_files(folder: Path) -> list[Path]:
    try:
        names = read_yaml(folder / METADATA)["rosbag2_bagfile_information"]["relative_file_paths"]
        return [folder / Path(name).name for name in names]
    except (InputError, KeyError, TypeError):
        log.warning("%s: %s is missing or damaged, as after a crash. Reading without it.", folder, METADATA)
        return storage_files(folder)


@contextmanager
def _unpacked(file: Path) -> Iterator[Path]:
    with file.open("rb") as packed:
        if file.suffix != ".zstd":
            yield file
            return
        with tempfile.TemporaryDirectory() as scratch:
            with (plain := Path(scratch, file.stem)).open("wb") as stream:
                shutil.copyfileobj(zstandard.ZstdDecompressor().stream_reader(packed), stream)
            yield plain


def _record(raw: RawMessage, deserialise: Callable[[bytes, str], Any]) -> Record:
    try:
        return Record(raw.topic, raw.recorded, deserialise(raw.data, raw.kind))
    except Exception:  # whatever its bytes lead to
        return Record(raw.topic, raw.recorded, None)


def _from_cdr(data: bytes, kind: str) -> Any:
    if data[: len(zstandard.FRAME_HEADER)] == zstandard.FRAME_HEADER:  # each message is compressed
        data = DECOMPRESSORS["zstd"](data)
    return _typestore().deserialize_cdr(data, kind)


@cache
def _typestore() -> Any:
    return get_typestore(Stores.ROS2_HUMBLE)
