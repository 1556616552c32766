"""All that the backend stores. No token is among it, and no match's state."""

import sqlite3
from pathlib import Path

SCHEMA = """
CREATE TABLE IF NOT EXISTS accounts (
    player_id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    password_hash TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS signing_key (private_bytes BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS feed (id INTEGER PRIMARY KEY CHECK (id = 1), cursor TEXT NOT NULL);
INSERT OR IGNORE INTO feed VALUES (1, '');
CREATE TABLE IF NOT EXISTS notifications (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    player_id TEXT NOT NULL,
    match_id TEXT NOT NULL,
    seq INTEGER NOT NULL,
    kind TEXT NOT NULL,
    UNIQUE (player_id, match_id, seq, kind)
);
CREATE TABLE IF NOT EXISTS turns (match_id TEXT PRIMARY KEY, seq INTEGER, movers INTEGER);
CREATE TABLE IF NOT EXISTS rated_matches (match_id TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS rating_changes (
    match_id TEXT NOT NULL,
    player_id TEXT NOT NULL,
    has_won INTEGER NOT NULL,
    mu REAL NOT NULL,
    sigma REAL NOT NULL,
    PRIMARY KEY (match_id, player_id)
);
CREATE TABLE IF NOT EXISTS ratings (
    game TEXT NOT NULL,
    player_id TEXT NOT NULL,
    mu REAL NOT NULL,
    sigma REAL NOT NULL,
    matches INTEGER NOT NULL,
    PRIMARY KEY (game, player_id)
);
CREATE TABLE IF NOT EXISTS tournaments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game TEXT NOT NULL,
    rounds INTEGER NOT NULL,
    start_by_s INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS entrants (
    tournament INTEGER NOT NULL,
    player_id TEXT NOT NULL,
    PRIMARY KEY (tournament, player_id)
);
-- A bye has no second player. The points are NULL until there is a result.
CREATE TABLE IF NOT EXISTS pairings (
    request_id TEXT PRIMARY KEY,
    tournament INTEGER NOT NULL,
    round INTEGER NOT NULL,
    board INTEGER NOT NULL,
    first TEXT NOT NULL,
    second TEXT,
    match_id TEXT,
    first_points REAL,
    second_points REAL,
    end_reason TEXT
);
"""


def open_database(file: Path) -> sqlite3.Connection:
    """Tasks share the connection, so none may await inside `with db:`, which is a transaction."""
    # It holds the key that signs players in.
    file.touch(mode=0o600)
    db = sqlite3.connect(file)
    db.row_factory = sqlite3.Row
    db.executescript(SCHEMA)
    return db
