"""Each player's inbox. A real product would send its new rows on by push or email."""

import sqlite3
from typing import Any

from turnfold.v1.match_pb2 import MatchSummary

PAGE_SIZE = 100


def tell_the_invited(db: sqlite3.Connection, match: MatchSummary) -> None:
    for seat in match.seats:
        if seat.open:
            _add(db, seat.player_id, match, "seat_reserved")


def tell_the_movers(db: sqlite3.Connection, match: MatchSummary) -> None:
    """A sealed round has several, and each is told once, although each move in it is an event."""
    last = db.execute("SELECT * FROM turns WHERE match_id = ?", (match.match_id,)).fetchone()
    movers = len(match.movers)
    db.execute("REPLACE INTO turns VALUES (?, ?, ?)", (match.match_id, match.seq, movers))
    # Either it is a repeat, or one of the round's movers has moved and the rest still have to.
    if last and (last["seq"], last["movers"]) in ((match.seq, movers), (match.seq - 1, movers + 1)):
        return
    for seat in (match.seats[number] for number in match.movers):
        if not seat.left:
            _add(db, seat.player_id, match, "your_turn")


def tell_of_the_offer(db: sqlite3.Connection, match: MatchSummary) -> None:
    # A later event of this kind is only another seat's answer.
    for number in match.offer.awaited if match.offer.seq == match.seq else ():
        _add(db, match.seats[number].player_id, match, "offer")


def forget(db: sqlite3.Connection, match: MatchSummary) -> None:
    db.execute("DELETE FROM notifications WHERE match_id = ?", (match.match_id,))
    db.execute("DELETE FROM turns WHERE match_id = ?", (match.match_id,))


def inbox(db: sqlite3.Connection, player_id: str) -> list[dict[str, Any]]:
    """Newest first."""
    rows = db.execute(
        "SELECT id, kind, match_id, seq FROM notifications WHERE player_id = ?"
        " ORDER BY id DESC LIMIT ?",
        (player_id, PAGE_SIZE),
    )
    return list(map(dict, rows))


def _add(db: sqlite3.Connection, player_id: str, match: MatchSummary, kind: str) -> None:
    # An AI's seat has no player. A repeated event breaks the table's UNIQUE, and is ignored.
    if player_id:
        db.execute(
            "INSERT OR IGNORE INTO notifications (player_id, match_id, seq, kind)"
            " VALUES (?, ?, ?, ?)",
            (player_id, match.match_id, match.seq, kind),
        )
