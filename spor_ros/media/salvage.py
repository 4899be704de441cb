"""The whole messages in a damaged MCAP or sqlite3 file, read from its start and without its index."""

import io
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader

MAX_LOST_ROWS = 1000  # in a row, after which a database is taken to have ended
#: Unlike the calls that mcap makes, these give what they can of data that is cut off.
DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "": bytes,
    "lz4": lambda data: lz4.frame.LZ4FrameDecompressor().decompress(data),
    "zstd": lambda data: zstandard.ZstdDecompressor().decompressobj().decompress(data),
}


class RawMessage(NamedTuple):
    topic: str
    kind: str
    recorded: int  # nanoseconds
    data: bytes


def salvage(file: Path) -> Iterator[RawMessage]:
    """It ends without an error, since the caller knows of the damage. That can raise anything."""
    with suppress(Exception):
        yield from {".mcap": _mcap_messages, ".db3": _sqlite_messages}[file.suffix](file)


def has_pending_writes(file: Path) -> bool:
    """Whether a database's newest messages are still in its write-ahead log, as after a crash."""
    log = file.with_name(f"{file.name}-wal")
    return log.exists() and log.stat().st_size > 0


def _mcap_messages(file: Path) -> Iterator[RawMessage]:
    kinds: dict[int, str] = {}
    channels: dict[int, Channel] = {}
    with file.open("rb") as stream:
        for outer in _outer_records(stream):
            for record in _records_in(outer) if isinstance(outer, Chunk) else [outer]:
                if isinstance(record, Schema):
                    kinds[record.id] = record.name
                elif isinstance(record, Channel):
                    channels[record.id] = record
                elif isinstance(record, Message) and (channel := channels.get(record.channel_id)):
                    kind = kinds.get(channel.schema_id, "")
                    yield RawMessage(channel.topic, kind, record.log_time, record.data)


def _outer_records(stream: BinaryIO) -> Iterator[McapRecord]:
    """A chunk that is cut off comes too, since it may hold many whole messages."""
    end_of_whole = 0
    with suppress(Exception):
        for record in StreamReader(stream, emit_chunks=True).records:
            end_of_whole = stream.tell()
            yield record
    stream.seek(end_of_whole)
    rest = ReadDataStream(stream)
    opcode, _length = rest.read1(), rest.read8()
    if opcode == Opcode.CHUNK:
        yield Chunk.read(rest)


def _records_in(chunk: Chunk) -> Iterator[McapRecord]:
    with suppress(Exception):  # its end, or damage that the next chunk may be free of
        data = DECOMPRESSORS[chunk.compression](chunk.data)
        yield from StreamReader(io.BytesIO(data), skip_magic=True).records


def _sqlite_messages(file: Path) -> Iterator[RawMessage]:
    access = "mode=ro" if has_pending_writes(file) else "immutable=1"
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?{access}", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # or a file shorter than its header says is refused
        topics = {key: rest for key, *rest in database.execute("SELECT id, name, type FROM topics")}
        query = "SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? ORDER BY id LIMIT 1"
        last, lost = 0, 0
        while lost < MAX_LOST_ROWS:  # a query for each row, so that a bad one costs no other
            try:
                row = database.execute(query, [last + lost]).fetchone()
            except sqlite3.DatabaseError:
                lost += 1
                continue
            if row is None or row[0] <= last:
                return
            (last, topic, recorded, data), lost = row, 0
            if topic in topics:
                name, kind = topics[topic]
                yield RawMessage(name, kind, recorded, data)
