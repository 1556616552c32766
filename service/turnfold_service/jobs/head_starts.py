"""Shares a queue among players: one match of each goes ahead of everybody's further matches."""

import time

from lru import LRU

from turnfold_engine.match.people import People

# A job loses its place for no longer than this, so a player with many matches is never starved.
HEAD_START_MS = 5_000
PLAYERS_REMEMBERED = 100_000
# The people who play by a seat's token cannot be told apart, and so count as one.
NO_PLAYER = ""


class HeadStarts:
    """Remembers which of each player's matches this server has last given a head start."""

    def __init__(self) -> None:
        self._last: LRU[str, tuple[str, float]] = LRU(PLAYERS_REMEMBERED)

    def delay_ms(self, match_id: str, people: People) -> float:
        """Return how far from now to score the match's new job.

        A head start ends in half a millisecond, by which the scripts tell how long it has waited.
        """
        now = time.monotonic()
        for player in [one.player_id for one in people.by_pseudonym.values()] or [NO_PLAYER]:
            holder, until = self._last.get(player, (match_id, now))
            if holder == match_id or until <= now:
                self._last[player] = match_id, now + HEAD_START_MS / 1000
                return -HEAD_START_MS - 0.5
        return 0
