"""A partition's outbox: one entry for each append, written by the same script.

An entry holds no personal data. The projector applies it to the feed and the players' lists.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

import msgspec

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchSummary
from turnfold_engine.match.events import (
    Agreed,
    ClockAdjusted,
    Created,
    Ended,
    Joined,
    Moved,
    NoShow,
    Reclaimed,
    Reserved,
    Resigned,
    Resumed,
    Started,
    TimedOut,
    Vacated,
)
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People

NO_SEAT = "-"
TURN_CHANGED = bytes([pb.EVENT_KIND_TURN_CHANGED])
KIND_OF_EVENT = {
    Created: pb.EVENT_KIND_CREATED,
    Joined: pb.EVENT_KIND_SEATS_CHANGED,
    Reserved: pb.EVENT_KIND_SEATS_CHANGED,
    Vacated: pb.EVENT_KIND_SEATS_CHANGED,
    NoShow: pb.EVENT_KIND_SEATS_CHANGED,
    Reclaimed: pb.EVENT_KIND_SEATS_CHANGED,
    ClockAdjusted: pb.EVENT_KIND_CLOCKS_CHANGED,
    Resumed: pb.EVENT_KIND_CLOCKS_CHANGED,
    Started: pb.EVENT_KIND_STARTED,
    Ended: pb.EVENT_KIND_ENDED,
}
STATUS_CHANGES = {pb.EVENT_KIND_CREATED, pb.EVENT_KIND_STARTED, pb.EVENT_KIND_ENDED}


class Seated(Protocol):
    """A seat, as the log or a summary has it."""

    @property
    def pseudonym(self) -> str: ...


class StoredEntry(msgspec.Struct, frozen=True):
    """An entry as the projector reads it."""

    entry_id: tuple[int, int]
    kinds: bytes
    """Each byte is an EventKind. A move within a turn has none, and changes only the lists."""
    encoded_summary: bytes
    summary: MatchSummary
    players: str
    """It has DIGEST=SEAT for each player concerned, with NO_SEAT for one who has left the match."""
    is_repair: bool
    """Whether it comes from reading the head again, and so overrides what the lists say."""
    hash: bytes
    """This is the hash of the match's last event, and is empty in an entry that no append wrote."""

    @property
    def is_deletion(self) -> bool:
        return pb.EVENT_KIND_DELETED in self.kinds

    @property
    def relists(self) -> bool:
        """Whether the match's status may have changed."""
        return self.is_repair or not STATUS_CHANGES.isdisjoint(self.kinds)


def entry_fields(
    kinds: bytes, summary: bytes, players: bytes, is_repair: bool, last_hash: bytes = b""
) -> tuple[bytes, ...]:
    """Return an entry's fields and their values, as XADD takes them."""
    return b"k", kinds, b"s", summary, b"p", players, b"r", b"1" * is_repair, b"h", last_hash


def read_entry(stored: Any) -> StoredEntry:
    entry_id, (_, kinds, _, summary, _, players, _, is_repair, *rest) = stored
    decoded = MatchSummary.FromString(summary)
    return StoredEntry(
        parse_id(entry_id),
        kinds,
        summary,
        decoded,
        players.decode(),
        bool(is_repair),
        rest[1] if rest else b"",
    )


def checksum(stored: Any) -> int:
    """Return an entry's checksum, which is never 0. After a failover, its ID may name another."""
    return zlib.crc32(b"".join(stored[1])) or 1


def parse_id(entry_id: bytes) -> tuple[int, int]:
    time_ms, _, number = entry_id.partition(b"-")
    return int(time_ms), int(number)


def kinds_of(head: Match | None, matches: Sequence[Match]) -> bytes:
    last = matches[-1]
    in_play = head is not None and head.to_move is not None and last.to_move is not None
    passes_turn = in_play and head is not None and head.movers != last.movers
    moves_an_offer = in_play and head is not None and head.offers.awaited != last.offers.awaited
    if len(matches) == 1 and isinstance(last.event, Moved) and not moves_an_offer:
        is_news = passes_turn or (in_play and last.event.sealed)
        return TURN_CHANGED if is_news else b""
    kinds = {KIND_OF_EVENT.get(type(match.event), 0) for match in matches}
    if in_play and isinstance(last.event, (Resigned, TimedOut)):
        kinds.add(pb.EVENT_KIND_SEATS_CHANGED)
    if moves_an_offer:
        kinds.add(pb.EVENT_KIND_OFFER_CHANGED)
    if last.paused_until_ms and isinstance(last.event, Agreed):
        kinds.add(pb.EVENT_KIND_CLOCKS_CHANGED)
    elif passes_turn or isinstance(last.event, Agreed):
        kinds.add(pb.EVENT_KIND_TURN_CHANGED)
    return bytes(sorted(kinds - {0}))


def kind_of_head(match: Match) -> bytes:
    """Return the kind of event by which to tell the feed of a head whose events it missed."""
    if match.paused_until_ms:
        return bytes([pb.EVENT_KIND_CLOCKS_CHANGED])
    if match.to_move is not None:
        return TURN_CHANGED
    return bytes([KIND_OF_EVENT.get(type(match.event), pb.EVENT_KIND_SEATS_CHANGED)])


def players_of(
    seats: Sequence[Seated], former: Iterable[str], people: People, digest_of: Callable[[str], str]
) -> bytes:
    """Name the players in the seats, and those of the `former` pseudonyms who have left."""
    known, entries = people.by_pseudonym, {}
    for pseudonym in former:
        if person := known.get(pseudonym):
            entries[person.player_id] = f"{digest_of(person.player_id)}={NO_SEAT}"
    for number, seat in enumerate(seats):
        if person := known.get(seat.pseudonym):
            entries[person.player_id] = f"{digest_of(person.player_id)}={number}"
    return " ".join(entries.values()).encode()


def without_names(summary: MatchSummary) -> bytes:
    """Clear the summary's names, and encode it.

    Readers get them from the listing, until a `delete`.
    """
    for seat in summary.seats:
        seat.name = ""
    return summary.SerializeToString()
