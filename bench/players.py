"""What players, the feed and the archive cost."""

import asyncio
import secrets
import statistics
import tempfile
import time
from collections.abc import Sequence

import grpc
from redis import Redis

from bench.driver import Entrant, Plan, install_driver, take_turns
from bench.servers import AS_BACKEND, OPERATOR_TOKEN, TURNFOLD, WITH_LIMITS, Deployment, deployed
from rig.process import wait_for
from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import Seat
from turnfold.v1.match_service_pb2_grpc import MatchServiceStub
from turnfold_client import Client
from turnfold_service.schema.keys import Keys
from turnfold_service.schema.meta import PARTITIONS

AT_ONCE = 50
ROUNDS = 5
MATCHES = 100


def moves(baseline: str = TURNFOLD) -> None:
    """`baseline` is the turnfold command that plays without players, such as another release's."""
    install_driver()
    with deployed(*WITH_LIMITS, turnfold=baseline) as theirs, deployed(*WITH_LIMITS) as ours:
        rows = [
            [
                Entrant(f"`{plan.call}`", theirs, plan._replace(players=False)),
                Entrant("with players", ours, plan),
                Entrant(
                    "with players, and a backend following", ours, plan._replace(follower=True)
                ),
            ]
            for plan in (Plan("grpc", matches=MATCHES), Plan("grpc", "SubmitMove", matches=MATCHES))
        ]
        take_turns([one for row in rows for one in row], ROUNDS)
        for plain, *others in rows:
            for one in others:
                ratio = plain.ratio_to(one, lambda rates: rates.all_cpu)
                _print(f"a move over {plain.name} {one.name}", f"{ratio} times")
        followed = rows[0][2]
        highest = followed.median.wall
        for name, lags in followed.play(matches=300, moves_a_second=highest / 2).lags_ms.items():
            cuts = statistics.quantiles(lags, n=100)
            _print(
                f"from a move to the {name}, at {highest / 2:,.0f} moves a second",
                f"median {cuts[49]:.0f} ms, 99th percentile {cuts[98]:.0f} ms",
            )


def lists() -> None:
    with deployed() as server, grpc.insecure_channel(server.address) as channel:
        stub, sizes = MatchServiceStub(channel), (100, 10_000)
        players = [stub.CreateGuest(pb.CreateGuestRequest()) for _ in sizes]
        for player, size in zip(players, sizes, strict=True):
            asyncio.run(_finish_matches(server, size, [player]))

        def page_ms(player: pb.CreateGuestResponse) -> float:
            request = pb.ListMatchesRequest(player_id=player.player_id, page_size=50)
            began = time.perf_counter()
            assert len(stub.ListMatches(request, metadata=AS_BACKEND).matches) == 50
            return 1000 * (time.perf_counter() - began)

        times = [[page_ms(player) for player in players] for _ in range(300)]
    few, many = map(statistics.median, zip(*times, strict=True))
    _print(
        "a page of 50 from a player's 10,000 matches, against 100",
        f"{many:.1f} ms against {few:.1f} ms: {many / few:.2f} times",
    )


def own_feeds() -> None:
    install_driver()
    with (
        deployed(*WITH_LIMITS) as server,
        server.redis() as redis,
        Client(server.address) as client,
    ):
        for game in ("connect-four", "oregon"):
            Entrant(game, server, Plan("socket", game=game, matches=MATCHES)).play()
            wait_for("the feed", lambda: not client.get_status(OPERATOR_TOKEN).feed_lag_ms)
            feeds = redis.keys("*:player:*:events")
            size = statistics.mean(redis.memory_usage(feed, samples=0) or 0 for feed in feeds)
            events = statistics.mean(map(redis.llen, feeds))
            _print(
                f"Redis, for a player's own feed after a match of {game}",
                f"{size:,.0f} bytes for {events:.0f} events",
            )
            redis.delete(*feeds)


def archive(count: str = "100000") -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        deployed("--archive", folder, "--archive-after-s", "0") as server,
        server.redis() as redis,
        grpc.insecure_channel(server.address) as channel,
    ):
        redis.config_set("appendonly", "no")
        create_guest = MatchServiceStub(channel).CreateGuest
        players = [create_guest(pb.CreateGuestRequest()) for _ in range(int(count) // 100)]
        before, _ = _memory(redis)
        asyncio.run(_finish_matches(server, int(count), players))
        waiting = [partition.finished for partition in Keys(PARTITIONS).partitions]
        wait_for("the archive", lambda: not any(map(redis.zcard, waiting)), timeout_s=3600)
        after, each_event = _memory(redis)
        each = (after - before) / int(count)
    _print("Redis, for each event in the feed", f"{each_event:.0f} bytes")
    _print(
        f"Redis, for each of {int(count):,} archived matches of two players", f"{each:.0f} bytes"
    )


def _memory(redis: Redis) -> tuple[int, float]:
    """What lasts, and each event of the feed. It deletes all that is kept only for a time."""
    shards = [shard.stream for shard in Keys(PARTITIONS).feed_shards]
    feed_bytes = sum(redis.memory_usage(shard, samples=0) or 0 for shard in shards)
    each_event = feed_bytes / (sum(map(redis.xlen, shards)) or 1)
    for pattern in ("*:feed", "*:events", "*:outbox", "*:checkpoints"):
        redis.delete("none", *redis.keys(pattern))
    return int(redis.info("memory")["used_memory"]), each_event


async def _finish_matches(
    server: Deployment, count: int, players: Sequence[pb.CreateGuestResponse]
) -> None:
    """Each is between one of the players, who resigns, and one of as many others, or of 100."""
    others = [f"guest:{secrets.token_hex(16)}" for _ in range(max(len(players), 100))]
    numbers = iter(range(count))

    async def keep_finishing(channel: grpc.aio.Channel) -> None:
        stub = MatchServiceStub(channel)
        for number in numbers:
            player = players[number % len(players)]
            ids = player.player_id, secrets.choice(others)
            seats = [Seat(player_id=one, name="A player's name") for one in ids]
            request = pb.CreateMatchRequest(game="connect-four", seats=seats)
            created = await stub.CreateMatch(request, metadata=AS_BACKEND)
            await stub.ResignMatch(
                pb.ResignMatchRequest(match_id=created.view.match_id),
                metadata=(("authorization", f"Bearer {player.token}"),),
            )

    async with grpc.aio.insecure_channel(server.address) as channel:
        await asyncio.gather(*(keep_finishing(channel) for _ in range(AT_ONCE)))


def _print(measure: str, figure: str) -> None:
    print(f"| {measure} | {figure} |", flush=True)


def main(part: str = "", *arguments: str) -> None:
    print("| measure | figure |\n|---|---|", flush=True)
    for measure in (moves, lists, own_feeds, archive):
        if part in ("", measure.__name__):
            measure(*arguments)
