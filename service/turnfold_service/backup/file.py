"""The file of a backup: entries in MessagePack, each after its length, all in one gzip stream.

It holds what cannot be derived, and names none of Redis's keys. So it fits any Redis, any number of
partitions and any later format of the store. A field that is added here needs a default.
"""

import gzip
import os
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias

import msgspec

from turnfold_common.errors import SetupError
from turnfold_service.archive.buckets import OWNER_ONLY

FORMAT = 1
LENGTH = struct.Struct(">I")
MAX_ENTRY_BYTES = 2**28
# The hashes do not shrink, so harder work gains little.
COMPRESSION = 3

StreamEntries: TypeAlias = list[tuple[bytes, list[bytes]]]
"""Each is an ID and its fields, as XRANGE gives them."""


class Entry(msgspec.Struct, tag=True, kw_only=True):
    """One part of a backup."""


class Header(Entry):
    """The first entry, with all that is small and belongs to the whole store."""

    format: int
    time_ms: int
    partitions: int
    token_key: bytes
    memory: dict[str, str]
    signers: list[str]
    revoked: list[str]
    jwks: bytes
    pulse_ms: int
    game_pulses: dict[str, str]
    outages: dict[str, str]
    fed_until_ms: int
    """The backup's feed has every event before this time."""


class FeedPage(Entry):
    """Some of the entries of one of the feed's shards."""

    shard: int
    entries: StreamEntries


class StoredMatch(Entry):
    """All that the store had of one match, at one moment."""

    id: str
    events: StreamEntries
    people: list[bytes]
    review: list[bytes]
    left: bytes
    """This is its stub or its tombstone, if its events have left Redis."""
    listing: bytes = b""
    """It is there for an archived match, which is listed without being read."""
    record: bytes = b""


class Accounts(Entry):
    """Who has signed out or been erased, each by their digest."""

    generations: dict[str, str]
    erased: list[str]
    erasure_times: dict[str, str]
    evictions: list[str]


class ActsPage(Entry):
    """Some of the log of acts."""

    entries: StreamEntries


class Trailer(Entry):
    """The last entry, without which the backup was cut short."""


class Versioned(msgspec.Struct):
    """As much of a header as every format has."""

    format: int


AnyEntry: TypeAlias = Header | FeedPage | StoredMatch | Accounts | ActsPage | Trailer


@contextmanager
def writing(path: Path) -> Iterator[Callable[[Entry], None]]:
    """Give the function that adds an entry. On leaving, the file is whole and on disk."""
    with open(path, "xb", opener=partial(os.open, mode=OWNER_ONLY)) as file:
        with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=COMPRESSION) as stream:

            def add(entry: Entry) -> None:
                encoded = msgspec.msgpack.encode(entry)
                stream.write(LENGTH.pack(len(encoded)) + encoded)

            yield add
            add(Trailer())
        file.flush()
        os.fsync(file.fileno())


def read_entries(path: Path) -> Iterator[AnyEntry]:
    """Give the header and then the rest. Damage may show only after the last of them."""
    decoder, entry = msgspec.msgpack.Decoder(AnyEntry), None
    try:
        with gzip.open(path) as stream:
            while prefix := stream.read(LENGTH.size):
                if (length := LENGTH.unpack(prefix)[0]) > MAX_ENTRY_BYTES:
                    raise _damaged(path)
                encoded = stream.read(length)
                if (
                    entry is None
                    and msgspec.msgpack.decode(encoded, type=Versioned).format > FORMAT
                ):
                    raise SetupError(f"{path} is from a newer release of Turnfold; upgrade")
                yield (entry := decoder.decode(encoded))
    except (EOFError, gzip.BadGzipFile, zlib.error, struct.error, msgspec.DecodeError):
        raise _damaged(path) from None
    if not isinstance(entry, Trailer):
        raise _damaged(path)


def _damaged(path: Path) -> SetupError:
    return SetupError(f"{path} is damaged, cut short, or no backup of Turnfold's")
