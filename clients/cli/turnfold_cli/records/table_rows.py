"""A finished match as the rows of three tables. docs/guides/exporting.md describes the columns."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeAlias

from turnfold_engine.match.decisions import undone_seqs
from turnfold_engine.match.events import Ended, Moved, Started
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People

Rows: TypeAlias = dict[str, list[dict[str, object]]]
"""It has some rows of each table, by the table's name."""


def rows_of(history: Sequence[Match], people: People, digest_of: Callable[[str], str]) -> Rows:
    last, events = history[-1], [match.event for match in history]
    created, end, undone = last.created, last.event, undone_seqs(events)
    assert isinstance(end, Ended)
    moves: list[dict[str, object]] = [
        {
            "match_id": last.id,
            "seq": move.seq,
            "seat": move.seat,
            "move": move.move,
            "verb": move.move.partition(" ")[0],
            "chosen_by": move.by,
            "played_at": move.time_ms,
            "wait_ms": max(move.time_ms - _due_since_ms(before, history) - move.given_back_ms, 0),
            "draws": move.draws,
            "undone": move.seq in undone,
        }
        for before, after in pairwise(history)
        if isinstance(move := after.event, Moved)
    ]
    seats: list[dict[str, object]] = [
        {
            "match_id": last.id,
            "seat": number,
            "player": digest_of(player) if (player := people.player_of(seat.pseudonym)) else None,
            "ai": created.seats[number].ai or None,
            "score": end.scores[number] if end.scores else None,
            "won": number in end.winners,
            "forfeited": number in last.forfeited,
        }
        for number, seat in enumerate(last.seats)
    ]
    match: dict[str, object] = {
        "match_id": last.id,
        "game": created.game,
        "rules_version": created.rules_version,
        "options": list(created.options.items()),
        "component_set": created.component_set or None,
        "labels": list(people.labels.items()),
        "private": created.private,
        "seats": len(seats),
        "moves": sum(not move["undone"] for move in moves),
        "created_at": created.time_ms,
        "started_at": next((one.time_ms for one in events if isinstance(one, Started)), None),
        "ended_at": end.time_ms,
        "end_reason": end.reason,
    }
    return {"matches": [match], "seats": seats, "moves": moves}


def _due_since_ms(before: Match, history: Sequence[Match]) -> int:
    """Return when the position arose, which an offer or a sealed move does not change."""
    return history[(before.round or before.position).seq - 1].event.time_ms
