"""Knows which Redis is the primary for a key: the only one, Sentinel's choice, or a cluster's.

redis-py's clients would hide which connection a command took, and WAIT depends on just that.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from redis.asyncio.connection import AbstractConnection
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import AuthenticationError, MovedError, RedisError

from turnfold_service.redis.address import TIMEOUT_S, Address, Node
from turnfold_service.redis.multiplexer import Gate, Multiplexer
from turnfold_service.shielding import shielded

# A frozen node must not hold up the search for its successor.
ASK_TIMEOUT_S = 2


class Routes:
    """Finds each key's primary, and keeps one multiplexer for each."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._gate_for: Callable[[Node], Gate | None] = lambda node: None
        self._multiplexers: dict[Node, Multiplexer] = {}
        self._lookup_multiplexers: dict[Node, Multiplexer] = {}
        self._seeds = list(address.seeds)
        self._primary = address.seeds[0]
        self._by_slot: list[Node] = []
        self._refreshing: asyncio.Task[None] | None = None
        self.is_cluster = False

    @property
    def can_fail_over(self) -> bool:
        return self.is_cluster or bool(self._address.sentinel_name)

    async def start(self) -> None:
        if not self._address.sentinel_name:
            self._primary, info = await self._ask_any("INFO", timeout_s=TIMEOUT_S)
            self.is_cluster = b"cluster_enabled:1" in info
            if b"_mode:sentinel" in info:
                raise RedisError("it is a Sentinel, so use redis+sentinel://HOST:PORT,.../NAME")
            if len(self._seeds) > 1 and not self.is_cluster:
                raise RedisError("several hosts are for a cluster, or for redis+sentinel://")
        await self.refresh()

    def guard_with(self, gate_for: Callable[[Node], Gate]) -> None:
        """Put a gate on the connection to each primary, now and in future."""
        self._gate_for = gate_for
        for node, multiplexer in self._multiplexers.items():
            multiplexer.gate = gate_for(node)

    def node_of(self, key: str) -> Node:
        return self._by_slot[key_slot(key.encode())] if self.is_cluster else self._primary

    def multiplexer_of(self, key: str) -> Multiplexer:
        return self.multiplexer_to(self.node_of(key))

    def multiplexer_to(self, node: Node) -> Multiplexer:
        if (multiplexer := self._multiplexers.get(node)) is None:
            multiplexer = self._multiplexers[node] = Multiplexer(
                self._address.connection(node), self._gate_for(node)
            )
        return multiplexer

    def primaries(self) -> dict[Node, Multiplexer]:
        return {
            node: self.multiplexer_to(node)
            for node in sorted(set(self._by_slot or [self._primary]))
        }

    def learn_from(self, moved: MovedError) -> None:
        """Follow a slot that has moved.

        The node that gave it away knows so before the others do.
        """
        slot = moved.slot_id
        self._by_slot[slot] = moved.host or self._by_slot[slot][0], moved.port

    def own_connection(self, node: Node) -> AbstractConnection:
        return self._address.connection(node)

    async def refresh(self, *, is_in_doubt: bool = False) -> None:
        """Look the primaries up again. In doubt, ask another node: the last may be cut off."""
        if refreshing := self.start_refresh(is_in_doubt=is_in_doubt):
            await shielded(refreshing)

    def start_refresh(self, *, is_in_doubt: bool = False) -> asyncio.Task[None] | None:
        """Begin to look the primaries up, unless a look-up is under way, and return its task."""
        if self.can_fail_over and (self._refreshing is None or self._refreshing.done()):
            if is_in_doubt:
                self._ask_last(self._seeds[0])
            self._refreshing = asyncio.create_task(self._find_primaries())
            self._refreshing.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._refreshing

    async def close(self) -> None:
        if self._refreshing:
            self._refreshing.cancel()
        for multiplexer in [*self._multiplexers.values(), *self._lookup_multiplexers.values()]:
            await multiplexer.close()

    async def _find_primaries(self) -> None:
        before = self.primaries()
        await (self._ask_cluster() if self.is_cluster else self._ask_sentinel())
        # Calls that wait on a frozen primary then go to its successor, instead of timing out.
        for node in before.keys() - self.primaries().keys():
            await before[node].close()

    async def _ask_sentinel(self) -> None:
        name = self._address.sentinel_name
        try:
            _, found = await self._ask_any("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name)
        except AuthenticationError as error:
            raise RedisError(f"Sentinel rejects the URL's sentinel_password: {error}") from None
        if not found:
            raise RedisError(f"Sentinel watches no primary named {name!r}")
        self._primary = found[0].decode(), int(found[1])

    async def _ask_cluster(self) -> None:
        asked, ranges = await self._ask_any("CLUSTER", "SLOTS")
        if not ranges:
            raise RedisError("the cluster has no slots assigned")
        # A slot that nobody serves goes to the node that we asked, which will say so.
        by_slot = [asked] * REDIS_CLUSTER_HASH_SLOTS
        for first, last, *holders in ranges:
            nodes = [(host.decode() if host else asked[0], port) for host, port, *_ in holders]
            by_slot[first : last + 1] = nodes[:1] * (last + 1 - first)
            self._seeds += [node for node in nodes if node not in self._seeds]
        self._by_slot = by_slot

    async def _ask_any(self, *command: str, timeout_s: int = ASK_TIMEOUT_S) -> tuple[Node, Any]:
        """Ask each seed in turn, and return the first answer.

        An empty one counts only if none is better.
        """
        failure, empty = RedisError(f"no answer in {timeout_s} seconds"), None
        for node in list(self._seeds):
            if node not in self._lookup_multiplexers:
                is_sentinel = bool(self._address.sentinel_name)
                connection = self._address.connection(node, is_sentinel=is_sentinel)
                self._lookup_multiplexers[node] = Multiplexer(connection)
            try:
                async with asyncio.timeout(timeout_s):
                    answer = await self._lookup_multiplexers[node].send(command)
            except (RedisError, TimeoutError) as error:
                failure = error if isinstance(error, RedisError) else failure
            else:
                if answer:
                    return node, answer
                empty = node, answer
            self._ask_last(node)
        if empty:
            return empty
        raise failure

    def _ask_last(self, node: Node) -> None:
        self._seeds.remove(node)
        self._seeds.append(node)
