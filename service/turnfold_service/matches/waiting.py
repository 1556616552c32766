"""Whether the players who wait in FindMatch's matches are still there.

Each shows it by calling, or by a watch that their server vouches for. Few wait at any time, since
each pool fills one match before it opens the next.
"""

from contextlib import suppress

from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_service.errors import StoreError
from turnfold_service.log.people import PeopleStore
from turnfold_service.redis.clock import now_ms
from turnfold_service.redis.connection import command_request
from turnfold_service.redis.scripts import Script
from turnfold_service.schema.database import Database
from turnfold_service.settings import Settings

# With this long for a turn, nobody expects an opponent to be at the table.
CORRESPONDENCE_S = 3600
LISTENERS = Script(__file__, "listeners")


def must_stay(match: Match) -> bool:
    """Return whether this is a waiting match whose players lose their seats by going away."""
    created = match.created
    if not created.matchmade or match.state is not None or match.is_over:
        return False
    return created.clock is None or created.clock.first_turn_s < CORRESPONDENCE_S


class WaitingPlayers:
    """Keeps, for each seat of a waiting match, the time until which its player counts as there."""

    def __init__(self, database: Database, people: PeopleStore, settings: Settings) -> None:
        self._connection = database.connection
        self._keys = database.keys
        self._digest_of = people.digest_of
        self._patience_ms = settings.waiting_ms

    async def note_call(self, match: Match, seat: int | None) -> None:
        if seat is not None and must_stay(match):
            await self.vouch(match, seat, self._patience_ms)

    async def vouch(self, match: Match, seat: int, for_ms: int) -> None:
        """Count the seat's player as there for so long from now, and no longer."""
        key, until_ms = self._keys.of(match.id).waiting(match.id), now_ms() + for_ms
        with suppress(StoreError):
            await self._connection.send_all(
                [
                    command_request("HSET", key, match.seats[seat].token_hash, until_ms),
                    command_request("PEXPIRE", key, 2 * self._patience_ms),
                ]
            )

    async def gone(self, match: Match, people: People) -> set[str]:
        """Return the token hashes of the seats whose players have gone away."""
        joins = [one for one in match.joins if match.seats[one.seat].token_hash == one.token_hash]
        if not (joins and must_stay(match)):
            return set()
        key, gone = self._keys.of(match.id).waiting(match.id), set()
        vouched = await self._connection.call("HMGET", key, *(one.token_hash for one in joins))
        for joined, until_ms in zip(joins, vouched, strict=True):
            is_overdue = now_ms() >= int(until_ms or joined.time_ms + self._patience_ms)
            if is_overdue and not await self._follows_feed(people.player_of(joined.pseudonym)):
                gone.add(joined.token_hash)
        return gone

    async def _follows_feed(self, player_id: str) -> bool:
        """Return whether a server has the player's own feed open, which will tell of the start."""
        digest = self._digest_of(player_id)
        feed = self._keys.of(digest).player(digest).events
        return bool(await self._connection.run(LISTENERS, [feed]))
