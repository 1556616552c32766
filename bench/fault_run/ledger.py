"""What the players of one match were told, and whether its record bears that out."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from turnfold_engine.match.events import Agreed, Answered, Moved, Offered, TimedOut
from turnfold_engine.match.match import Match
from turnfold_engine.records.audit import audit_record
from turnfold_engine.records.json_lines import BadRecord
from turnfold_engine.records.record import read_record
from turnfold_engine.rules.registry import installed_games


class Problem(NamedTuple):
    kind: Literal[
        "lost",
        "doubled",
        "gap",
        "repeat",
        "rewritten",
        "stuck",
        "unsound",
        "rejected",
        "crashed",
        "feed",
        "list",
        "timed out",
        "random move",
        "let in",
        "not erased",
    ]
    detail: str


class Acknowledged(NamedTuple):
    seat: int
    move: str
    after_hash: str
    """Of the view from which it was chosen."""


@dataclass
class Ledger:
    match_id: str
    is_left_to_sleep: bool = False
    """Whether nobody moves, so that its timeout is to be expected."""
    player_ids: list[str] = field(default_factory=list)
    acknowledged: list[Acknowledged] = field(default_factory=list)
    settled: list[tuple[int, str]] = field(default_factory=list)
    """The seq and the hash with which each offer and each answer was acknowledged."""
    seen: dict[int, list[tuple[int, str]]] = field(default_factory=dict)
    """The seq and the hash of each update, by the seat that watched."""
    in_feed: list[int] = field(default_factory=list)
    """The seq of each of its events that the feed gave."""
    void_tokens: list[str] = field(default_factory=list)
    """Those of a guest who replaced a token, and was then erased."""
    record: bytes = b""


def check(ledger: Ledger, public_key: str, counts: Counter[str]) -> list[Problem]:
    """Also adds what the record holds to the counts."""
    history: list[Match] = []
    problems = []
    try:
        record = read_record(installed_games(), ledger.record)
    except BadRecord as fault:
        problems.append(Problem("unsound", str(fault)))
    else:
        history, found = record.history, audit_record(record, [public_key])
        if found.verdict == "unfinished":
            problems.append(Problem("stuck", f"it stopped at event {found.events}"))
        elif found.verdict != "sound":
            problems.append(Problem("unsound", found.problem))
        counts[f"matches ended as {found.end_reason or 'unfinished'}"] += 1
        counts.update(f"moves by {m.event.by}" for m in history if isinstance(m.event, Moved))
        counts["offers"] += sum(isinstance(m.event, Offered) for m in history)
        counts["offers agreed"] += sum(isinstance(m.event, Agreed) for m in history)
        counts["events that give time back"] += sum(m.event.given_back_ms > 0 for m in history)
        counts["sealed moves"] += sum(
            isinstance(m.event, Moved) and m.event.sealed for m in history
        )
    problems += _compare_moves(ledger.acknowledged, history)
    problems += _compare_offers(ledger.settled, history)
    problems += _compare_feed(ledger, history)
    problems += _look_for_harm(ledger, history)
    for seat, updates in ledger.seen.items():
        problems += _compare_updates(seat, updates, history)
    return [Problem(kind, f"match {ledger.match_id}: {detail}") for kind, detail in problems]


def _compare_moves(acknowledged: list[Acknowledged], history: list[Match]) -> list[Problem]:
    """A player repeats a move until it is answered, so the two must be the same moves."""
    # A move may be chosen from any view of its round, or from either side of an offer.
    opening = {match.hash.hex(): (match.round or match.position).hash.hex() for match in history}
    stored = Counter(
        Acknowledged(event.seat, event.move, opening[before.hash.hex()])
        for before, after in pairwise(history)
        if isinstance(event := after.event, Moved) and event.by == "person"
    )
    told = Counter(
        one._replace(after_hash=opening.get(one.after_hash, one.after_hash)) for one in acknowledged
    )
    return [
        *(
            Problem("lost", f"seat {one.seat}'s {one.move!r} is not stored")
            for one in told - stored
        ),
        *(
            Problem(
                "doubled", f"seat {one.seat}'s {one.move!r} is stored beyond those acknowledged"
            )
            for one in stored - told
        ),
    ]


def _compare_offers(settled: list[tuple[int, str]], history: list[Match]) -> list[Problem]:
    hashes = {(match.seq, match.hash.hex()) for match in history}
    problems = [
        Problem("lost", f"the offer or answer at event {seq} is not stored")
        for seq, _ in set(settled) - hashes
    ]
    stored = sum(isinstance(m.event, (Offered, Answered)) and not m.is_automatic for m in history)
    if stored > len(settled):
        problems.append(
            Problem("doubled", "offers or answers are stored beyond those acknowledged")
        )
    return problems


def _look_for_harm(ledger: Ledger, history: list[Match]) -> list[Problem]:
    """Its players move at once, and no fault lasts a turn or takes a job's every try."""
    problems = []
    for event in (match.event for match in history):
        if isinstance(event, TimedOut) and not ledger.is_left_to_sleep:
            problems.append(Problem("timed out", f"seat {event.seat} did, in event {event.seq}"))
        elif isinstance(event, Moved) and event.by == "fallback":
            problems.append(Problem("random move", f"event {event.seq} is one"))
    return problems


def _compare_feed(ledger: Ledger, history: list[Match]) -> list[Problem]:
    """It must give each new turn and the end, in order. It may repeat them."""
    due = {
        after.seq
        for before, after in pairwise(history)
        if after.is_over or after.to_move not in (before.to_move, None)
    }
    firsts = list(dict.fromkeys(ledger.in_feed))
    problems = [Problem("feed", f"the feed lacks event {seq}") for seq in sorted(due - {*firsts})]
    if firsts != sorted(firsts):
        problems.append(Problem("feed", "the feed gave its events out of order"))
    return problems


def _compare_updates(
    seat: int, updates: list[tuple[int, str]], history: list[Match]
) -> list[Problem]:
    problems, last = [], 0
    hashes = {match.seq: match.hash.hex() for match in history}
    for seq, seen_hash in updates:
        if seq != last + 1:
            told = f"seat {seat} got event {seq} after {last}"
            problems.append(Problem("gap" if seq > last else "repeat", told))
        if hashes.get(seq) != seen_hash:
            problems.append(Problem("rewritten", f"seat {seat} saw an event {seq} that is gone"))
        last = seq
    if history and history[-1].is_over and last < history[-1].seq:
        problems.append(Problem("gap", f"seat {seat} got nothing after event {last}"))
    return problems
