"""Looks after the watchers who wait in FindMatch's matches."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from turnfold_engine.match.match import Match
from turnfold_service.errors import StoreError
from turnfold_service.matches.pools import Pools
from turnfold_service.matches.waiting import WaitingPlayers, must_stay
from turnfold_service.watch.watcher import Watcher

EVERY_S = 1.0
# This outlasts a missed round, or a page that is reloaded.
VOUCHED_MS = 4_000


class WaitingRooms:
    """Vouches that each is still there, and tells them when they could meet somebody elsewhere."""

    def __init__(
        self, watchers: Collection[Watcher], waiting: WaitingPlayers, pools: Pools
    ) -> None:
        self._watchers = watchers
        self._waiting = waiting
        self._pools = pools

    async def keep_attending(self) -> None:
        while True:
            await asyncio.sleep(EVERY_S)
            await asyncio.gather(
                *[
                    self._attend(watcher, seen, seat)
                    for watcher in self._watchers
                    if (seen := watcher.subscription.seen)
                    and seen.state is None
                    and seen.created.matchmade
                    and not watcher.subscription.is_away
                    and (seat := watcher.subscription.seat) is not None
                ]
            )

    async def _attend(self, watcher: Watcher, match: Match, seat: int) -> None:
        if must_stay(match):
            await self._waiting.vouch(match, seat, VOUCHED_MS)
        if watcher.follows_presence:
            with suppress(StoreError):
                find_again = await self._pools.has_seat_in_older_match(match)
                if find_again != watcher.find_again:
                    watcher.find_again = find_again
                    watcher.send_heartbeat()
