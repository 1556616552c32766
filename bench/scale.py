"""What grows as a server and its Redis fill: a move's cost, watchers' memory, a match's size."""

import asyncio
import random
import secrets
import statistics
from collections.abc import Sequence
from typing import TYPE_CHECKING

import grpc

from bench.servers import Server, turnfold_server
from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchView, Seat
from turnfold.v1.match_service_pb2_grpc import MatchServiceStub
from turnfold_service.store.keys import WAKE_CHANNEL
from turnfold_service.store.notices import notice

if TYPE_CHECKING:
    from turnfold.v1.match_service_pb2_grpc import MatchServiceAsyncStub

AT_ONCE = 50
WINDOW = 10
WATCHERS = 10_000
OWN_CONNECTION = [("grpc.use_local_subchannel_pool", 1)]


class DrivenMatch:
    """A match between people, played at random over SubmitMove."""

    def __init__(self, stub: "MatchServiceAsyncStub", created: pb.CreateMatchResponse) -> None:
        self._stub = stub
        self.view: MatchView = created.view
        self.headers = [(("authorization", f"Bearer {token}"),) for token in created.seat_tokens]

    async def play_to(self, seq: int) -> int:
        """Returns how many moves that took."""
        moves = 0
        while self.view.seq < seq and self.view.HasField("to_move"):
            header = self.headers[self.view.to_move]
            if not self.view.legal_moves:
                asked = pb.GetMatchRequest(match_id=self.view.match_id)
                self.view = (await self._stub.GetMatch(asked, metadata=header)).view
            move = pb.SubmitMoveRequest(
                match_id=self.view.match_id,
                move=random.choice(self.view.legal_moves),
                expected_seq=self.view.seq,
                request_id=secrets.token_hex(8),
            )
            self.view = (await self._stub.SubmitMove(move, metadata=header)).view
            moves += 1
        return moves


async def _matches(stub: "MatchServiceAsyncStub", game: str, count: int) -> list[DrivenMatch]:
    request, matches = pb.CreateMatchRequest(game=game, seats=[Seat(), Seat()]), list[DrivenMatch]()
    while len(matches) < count:
        calls = [stub.CreateMatch(request) for _ in range(min(AT_ONCE, count - len(matches)))]
        matches += [DrivenMatch(stub, created) for created in await asyncio.gather(*calls)]
    return matches


async def _cost_us(server: Server, matches: Sequence[DrivenMatch], seq: int) -> float:
    """The CPU of the service and of Redis for each move, up to that event."""
    before, moves = sum(server.cpu_seconds()), 0
    for start in range(0, len(matches), AT_ONCE):
        batch = matches[start : start + AT_ONCE]
        moves += sum(await asyncio.gather(*(match.play_to(seq) for match in batch)))
    return 1e6 * (sum(server.cpu_seconds()) - before) / moves


def _print_pair(what: str, costs: Sequence[tuple[float, float]]) -> None:
    small, large = (statistics.median(column) for column in zip(*costs, strict=True))
    ratio = statistics.median(second / first for first, second in costs)
    print(f"| {what} | {large:.0f} µs against {small:.0f} µs: {ratio:.2f} times |", flush=True)


async def long_matches() -> None:
    with turnfold_server() as server:
        async with grpc.aio.insecure_channel(server.address) as channel:
            stub, costs = MatchServiceStub(channel), []
            old = await _matches(stub, "cinque-terre", 100)
            await _cost_us(server, old, 280)
            for end in range(290, 330, WINDOW):
                young = await _matches(stub, "cinque-terre", 100)
                await _cost_us(server, young, 5)
                costs.append((await _cost_us(server, young, 15), await _cost_us(server, old, end)))
    _print_pair("a move of Cinque Terre at event 300, against event 10", costs)


async def many_matches() -> None:
    with turnfold_server() as few, turnfold_server() as many:
        channels = [grpc.aio.insecure_channel(server.address) for server in (few, many)]
        stubs = [MatchServiceStub(channel) for channel in channels]
        await _matches(stubs[0], "connect-four", 1_000)
        await _matches(stubs[1], "connect-four", 100_000)

        async def cost(number: int) -> float:
            matches = await _matches(stubs[number], "connect-four", 100)
            return await _cost_us((few, many)[number], matches, 100)

        costs = [(await cost(0), await cost(1)) for _ in range(5)]
        await asyncio.gather(*(channel.close() for channel in channels))
    _print_pair("a move with 100,000 stored matches, against 1,000", costs)


async def idle_watchers() -> None:
    for sharing in (100, 1):
        await _idle_watchers(sharing)


async def _idle_watchers(sharing: int) -> None:
    """Each is a seat of a two-player Oregon match. So many share one connection."""
    with turnfold_server() as server, server.redis() as redis:
        channels, watches = [grpc.aio.insecure_channel(server.address)], list[object]()
        for match in await _matches(MatchServiceStub(channels[0]), "oregon", WATCHERS // 2):
            for header in match.headers:
                if len(watches) % sharing == 0:
                    channels.append(grpc.aio.insecure_channel(server.address, OWN_CONNECTION))
                request = pb.WatchMatchRequest(match_id=match.view.match_id, after_seq=1)
                watch = MatchServiceStub(channels[-1]).WatchMatch(request, metadata=header)
                await watch.read()
                watches.append(watch)
            if len(watches) == WATCHERS or (len(watches), sharing) == (10, 1):
                # Long enough for a heartbeat to each, and several polls.
                before = server.cpu_seconds()[0]
                await asyncio.sleep(20)
                load = (server.cpu_seconds()[0] - before) / 20
                megabytes = server.process.memory_info().rss / 1e6
                print(
                    f"| {len(watches):,} idle watchers, {sharing} a connection | "
                    f"{megabytes:.0f} MB, {load:.0%} of a core, "
                    f"{len(redis.client_list()) - 1} Redis connections |",
                    flush=True,
                )
        await asyncio.gather(*(channel.close() for channel in channels))


async def notices() -> None:
    """What a server pays to hear of a move in a match that it does not watch."""
    with turnfold_server() as server, server.redis() as redis:
        before, count = server.cpu_seconds()[0], 20_000
        for number in range(count):
            redis.publish(WAKE_CHANNEL, notice(f"{number:020x}", secrets.token_bytes()).line)
            if number % 10 == 0:
                await asyncio.sleep(0.001)
        each_us = 1e6 * (server.cpu_seconds()[0] - before) / count
    print(f"| hearing of another server's move | {each_us:.0f} µs |", flush=True)


async def match_sizes() -> None:
    with turnfold_server() as server, server.redis() as redis:
        async with grpc.aio.insecure_channel(server.address) as channel:
            redis.config_set("appendonly", "no")
            before = redis.info("memory")["used_memory"]
            matches = await _matches(MatchServiceStub(channel), "oregon", 200)
            await _cost_us(server, matches, 10_000)
            each_kb = (redis.info("memory")["used_memory"] - before) / len(matches) / 1000
    events = statistics.mean(match.view.seq for match in matches)
    print(f"| a finished two-player Oregon match | {each_kb:.1f} kB, for {events:.0f} events |")


def main(*parts: str) -> None:
    random.seed(0)
    print("| measure | figure |\n|---|---|", flush=True)
    for part in (long_matches, many_matches, idle_watchers, notices, match_sizes):
        if not parts or part.__name__.replace("_", "-") in parts:
            asyncio.run(part())
