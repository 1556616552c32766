"""Swiss tournaments. Turnfold keeps the clocks, and makes whoever does not come forfeit.

The backend acts only with its own token. Each player takes their seat with theirs.
"""

import secrets
import sqlite3
from collections import Counter
from collections.abc import Sequence
from typing import Any

from turnfold.v1.match_pb2 import MatchSummary, Seat
from turnfold_client import AsyncClient, TurnfoldError

from . import accounts, swiss

BANK_S, INCREMENT_S = 600, 5
PLACE = ("tournament", "round", "board")
# With no winner after one of these, both players get nothing. Otherwise it is a draw.
NO_RESULT = ("cancelled", "abandoned", "aborted", "ruled-void", "no-show", "ruled-forfeit")


def begin(
    db: sqlite3.Connection, game: str, players: Sequence[str], rounds: int, start_by_s: int
) -> int:
    with db:
        new = "INSERT INTO tournaments (game, rounds, start_by_s) VALUES (?, ?, ?) RETURNING id"
        (tournament,) = db.execute(new, (game, rounds, start_by_s)).fetchone()
        db.executemany("INSERT INTO entrants VALUES (?, ?)", [(tournament, one) for one in players])
        _pair_next_round(db, tournament)
    return int(tournament)


def score(db: sqlite3.Connection, match: MatchSummary) -> None:
    """Enter a finished match's result, and pair the next round if it was the last of this one."""
    # It goes by the labels, since a result may be here before the reply to CreateMatch.
    found = "SELECT * FROM pairings WHERE tournament = ? AND round = ? AND board = ?"
    place = [match.labels.get(label) for label in PLACE]
    if not (pairing := db.execute(found, place).fetchone()):
        return
    is_draw = not match.winners and match.end_reason not in NO_RESULT
    points = [
        0.5 if is_draw else (seat in match.winners) / len(match.winners or [0]) for seat in (0, 1)
    ]
    db.execute(
        "UPDATE pairings SET match_id = ?, first_points = ?, second_points = ?, end_reason = ?"
        " WHERE request_id = ?",
        (match.match_id, *points, match.end_reason, pairing["request_id"]),
    )
    _pair_next_round(db, pairing["tournament"])


async def create_matches(db: sqlite3.Connection, turnfold: AsyncClient) -> None:
    """Give each new pairing its match. After a crash, the same request_id finds the same match."""
    for pairing in db.execute(
        "SELECT * FROM pairings JOIN tournaments ON id = tournament"
        " WHERE match_id IS NULL AND first_points IS NULL"
    ).fetchall():
        try:
            match_id = await _create_match(db, turnfold, pairing)
        except TurnfoldError as error:
            if error.reason != "REQUEST_EXPIRED":
                raise
            # The match was made long ago, and its result will bring its ID.
            match_id = ""
        with db:
            update = "UPDATE pairings SET match_id = ? WHERE request_id = ? AND match_id IS NULL"
            db.execute(update, (match_id, pairing["request_id"]))


def report(db: sqlite3.Connection, tournament: int) -> dict[str, Any] | None:
    if not (pairings := _pairings(db, tournament)):
        return None
    points = _points(db, tournament)
    return {
        "finished": all(one["first_points"] is not None for one in pairings),
        "standings": [
            {"name": accounts.name_of(db, player), "points": total}
            for player, total in points.most_common()
        ],
        "pairings": [
            {
                "round": one["round"],
                "players": [
                    accounts.name_of(db, id_) for id_ in (one["first"], one["second"]) if id_
                ],
                "match_id": one["match_id"],
                "end_reason": one["end_reason"],
            }
            for one in pairings
        ],
    }


async def _create_match(db: sqlite3.Connection, turnfold: AsyncClient, pairing: sqlite3.Row) -> str:
    players = pairing["first"], pairing["second"]
    created = await turnfold.create_match(
        pairing["game"],
        [Seat(player_id=one, name=accounts.name_of(db, one), open=True) for one in players],
        bank_s=BANK_S,
        increment_s=INCREMENT_S,
        offers=["draw"],
        start_by_s=pairing["start_by_s"],
        labels={"rated": "yes"} | {label: str(pairing[label]) for label in PLACE},
        request_id=pairing["request_id"],
    )
    return created.view.match_id


def _pair_next_round(db: sqlite3.Connection, tournament: int) -> None:
    """Pair nothing while a result is missing, so that a repeated event does no harm."""
    pairings = _pairings(db, tournament)
    (rounds,) = db.execute("SELECT rounds FROM tournaments WHERE id = ?", (tournament,)).fetchone()
    number = 1 + max((one["round"] for one in pairings), default=0)
    if number > rounds or any(one["first_points"] is None for one in pairings):
        return
    played = {frozenset((one["first"], one["second"])) for one in pairings}
    ranked = [player for player, _ in _points(db, tournament).most_common()]
    firsts = Counter(one["first"] for one in pairings if one["second"])
    for board, (first, second) in enumerate(swiss.pair(ranked, played) or (), 1):
        # Whoever has had the first move less often has it now.
        seats = sorted((first, second), key=firsts.__getitem__) if second else (first, None)
        db.execute(
            "INSERT INTO pairings (request_id, tournament, round, board, first, second,"
            " first_points) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (secrets.token_hex(16), tournament, number, board, *seats, None if second else 1),
        )


def _pairings(db: sqlite3.Connection, tournament: int) -> list[sqlite3.Row]:
    rows = db.execute("SELECT * FROM pairings WHERE tournament = ? ORDER BY rowid", (tournament,))
    return rows.fetchall()


def _points(db: sqlite3.Connection, tournament: int) -> Counter[str]:
    """Return every entrant's points, in the order of entry, which breaks ties."""
    entrants = "SELECT player_id FROM entrants WHERE tournament = ? ORDER BY rowid"
    points = Counter({row["player_id"]: 0 for row in db.execute(entrants, (tournament,))})
    for one in _pairings(db, tournament):
        for place in ("first", "second"):
            if one[place]:
                points[one[place]] += one[f"{place}_points"] or 0
    return points
