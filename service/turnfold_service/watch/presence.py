"""Which seats of each watched match are connected, on any server.

A server says which seats it has only when that changes, or when another asks. What it said holds
for as long as it beats the pulse, so an idle watcher costs Redis nothing.
"""

import asyncio
import time

from turnfold_service.clocks.outages import Outages
from turnfold_service.log.notices import Notices
from turnfold_service.watch.fanout import Fanout

TICK_S = 0.5
# A seat that reconnects within this time is never shown as gone.
LINGER_S = 2.0
# The other servers answer within this time, and until then their seats would look absent.
ANSWER_S = 0.9
# Each is followed by the sender's seats, as a bit for each.
HERE, WHO_IS_THERE = "here", "who"


class Presence:
    """Keeps each subscription's `connected` up to date."""

    def __init__(self, fanout: Fanout, notices: Notices, outages: Outages) -> None:
        self._fanout = fanout
        self._notices = notices
        self._outages = outages
        self._changed: set[str] = set()
        self._told: dict[str, int] = {}
        """For each watched match, these are the seats that the others know this server to have."""
        self._to_say: dict[str, str] = {}
        self._elsewhere: dict[str, dict[str, int]] = {}
        """By match, and then by server."""
        self._missing_since: dict[str, float] = {}
        self._asked_at: dict[str, float] = {}
        self._live_servers = frozenset[str]()
        notices.hearers |= {HERE: self._hear_seats, WHO_IS_THERE: self._hear_question}
        notices.on_resync.append(self._ask_again)

    def note_change(self, match_id: str) -> None:
        """Take note that one of the match's watches has opened, closed or changed its seat."""
        self._changed.add(match_id)

    async def keep_telling(self) -> None:
        while True:
            await asyncio.sleep(TICK_S)
            if self._live_servers != self._outages.live_servers:
                self._live_servers = self._outages.live_servers
                self._changed.update(self._elsewhere)
            changed, self._changed, words = self._changed, set(), {}
            for match_id in changed:
                own = self._show(match_id)
                if verb := self._verb_for(match_id, own):
                    words[match_id] = verb, str(own)
            for match_id in await self._notices.tell(words) if words else ():
                self._to_say.setdefault(match_id, words[match_id][0])
                self._changed.add(match_id)

    def _show(self, match_id: str) -> int:
        """Tell the match's watchers who is connected, and return the seats that are here."""
        subscriptions, own, shown = self._fanout.subscriptions_to(match_id), 0, 0
        for one in subscriptions:
            own |= 0 if one.seat is None or one.is_away else 1 << one.seat
            shown |= one.connected
        connected = own
        for server, seats in self._elsewhere.get(match_id, {}).items():
            connected |= seats if server in self._live_servers else 0
        now = time.monotonic()
        if match_id not in self._told and len(self._live_servers) > 1:
            self._asked_at[match_id] = now
        if subscriptions and now - self._asked_at.get(match_id, -ANSWER_S) < ANSWER_S:
            self._changed.add(match_id)
            return own
        self._asked_at.pop(match_id, None)
        if shown & ~connected and now - self._missing_since.setdefault(match_id, now) < LINGER_S:
            connected |= shown
            self._changed.add(match_id)
        else:
            self._missing_since.pop(match_id, None)
        for one in subscriptions:
            if one.connected != connected:
                one.connected = connected
                one.wakeup.set()
        return own

    def _verb_for(self, match_id: str, own: int) -> str:
        """Return what the other servers must be told of the match, if anything."""
        verb, told = self._to_say.pop(match_id, ""), self._told.pop(match_id, None)
        if not self._fanout.subscriptions_to(match_id):
            self._elsewhere.pop(match_id, None)
            return HERE if verb or told else ""
        self._told[match_id] = own
        return WHO_IS_THERE if told is None else verb or (HERE if own != told else "")

    def _hear_seats(self, match_id: str, server: str, seats: str) -> None:
        is_watched = match_id in self._told or self._fanout.subscriptions_to(match_id)
        if is_watched and seats.isdecimal():
            servers = self._elsewhere.setdefault(match_id, {})
            servers[server] = int(seats)
            if not servers[server]:
                del servers[server]
            self._changed.add(match_id)

    def _hear_question(self, match_id: str, server: str, seats: str) -> None:
        self._hear_seats(match_id, server, seats)
        if self._told.get(match_id):
            self._to_say.setdefault(match_id, HERE)
            self._changed.add(match_id)

    def _ask_again(self, match_id: str) -> None:
        if match_id in self._told:
            self._elsewhere.pop(match_id, None)
            self._to_say[match_id] = WHO_IS_THERE
            self._changed.add(match_id)
