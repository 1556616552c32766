"""A rating for each player in each game, by openskill."""

import sqlite3
from typing import Any

from openskill.models import PlackettLuce

from turnfold.v1.match_pb2 import MatchSummary

MODEL = PlackettLuce()
PAGE_SIZE = 100
# These say nothing of skill. Any other match without a winner is a draw.
CALLED_OFF = ("cancelled", "abandoned", "aborted", "ruled-void", "no-show")


def rate(db: sqlite3.Connection, match: MatchSummary) -> None:
    """Counts a finished match once, however often it is given, and by its latest ending."""
    players = [seat.player_id for seat in match.seats]
    winners = {players[seat] for seat in match.winners}
    is_void = match.end_reason in CALLED_OFF or match.seed_exposed
    # An erased player has no ID.
    if match.labels.get("rated") != "yes" or not all(players):
        return
    if is_void or winners != {row["player_id"] for row in _changes(db, match) if row["has_won"]}:
        take_back(db, match)
    mark = "INSERT OR IGNORE INTO rated_matches VALUES (?)"
    if is_void or not db.execute(mark, (match.match_id,)).rowcount:
        return
    # By the winners, not the scores: one who resigns while ahead has lost.
    ranks = [0.0 if player in winners else 1.0 for player in players]
    before = {player: _rating(db, match.game, player) for player in players}
    teams = MODEL.rate([[MODEL.rating(*before[player])] for player in players], ranks=ranks)
    for player, (rating,) in zip(players, teams, strict=True):
        db.execute(
            "INSERT INTO ratings VALUES (?, ?, ?, ?, 1) ON CONFLICT (game, player_id)"
            " DO UPDATE SET mu = excluded.mu, sigma = excluded.sigma, matches = matches + 1",
            (match.game, player, rating.mu, rating.sigma),
        )
        mu, sigma = before[player]
        db.execute(
            "INSERT INTO rating_changes VALUES (?, ?, ?, ?, ?)",
            (match.match_id, player, player in winners, rating.mu - mu, rating.sigma - sigma),
        )


def take_back(db: sqlite3.Connection, match: MatchSummary) -> None:
    """Undoes what the match did to its players' ratings, if it was counted."""
    for change in _changes(db, match):
        db.execute(
            "UPDATE ratings SET mu = mu - ?, sigma = sigma - ?, matches = matches - 1"
            " WHERE game = ? AND player_id = ?",
            (change["mu"], change["sigma"], match.game, change["player_id"]),
        )
        db.execute("DELETE FROM rated_matches WHERE match_id = ?", (match.match_id,))
    db.execute("DELETE FROM rating_changes WHERE match_id = ?", (match.match_id,))


def leaderboard(db: sqlite3.Connection, game: str) -> list[dict[str, Any]]:
    """Best first, by openskill's cautious estimate."""
    rows = db.execute(
        "SELECT name, mu - 3 * sigma AS rating, matches FROM ratings JOIN accounts"
        " USING (player_id) WHERE game = ? AND matches ORDER BY rating DESC LIMIT ?",
        (game, PAGE_SIZE),
    )
    return list(map(dict, rows))


def _changes(db: sqlite3.Connection, match: MatchSummary) -> list[sqlite3.Row]:
    rows = db.execute("SELECT * FROM rating_changes WHERE match_id = ?", (match.match_id,))
    return rows.fetchall()


def _rating(db: sqlite3.Connection, game: str, player_id: str) -> tuple[float, float]:
    """Return the player's mu and sigma."""
    row = db.execute(
        "SELECT mu, sigma FROM ratings WHERE game = ? AND player_id = ?", (game, player_id)
    ).fetchone()
    return (row["mu"], row["sigma"]) if row else (MODEL.mu, MODEL.sigma)
