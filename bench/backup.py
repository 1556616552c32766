"""Backs a store up under load, restores it, and checks the copy: `backup [MATCHES]`."""

import asyncio
import json
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from itertools import count
from pathlib import Path

from bench.servers import BACKEND_TOKEN, TURNFOLD, Deployment, deployed, running_store
from rig.process import wait_for
from turnfold.v1.match_pb2 import Seat
from turnfold_client import AsyncClient

AT_ONCE = 40
PLAYERS = 200
CUPS = 7
# One match in this many is left in play.
UNFINISHED = 10
MOST_MOVES = 12


class Load:
    """Plays labelled matches of Oregon, and remembers how far each had got."""

    def __init__(self, client: AsyncClient, tokens: dict[str, str]) -> None:
        self.acknowledged: dict[str, int] = {}
        self.moves = 0
        self._client = client
        self._tokens = tokens
        self._numbers = count()

    async def keep_playing(self) -> None:
        for number in self._numbers:
            ids = random.sample(list(self._tokens), 2)
            seats = [Seat(player_id=one, name=one[-6:]) for one in ids]
            labels = {"cup": f"cup-{number % CUPS}", "first": ids[0]}
            created = await self._client.create_match(
                "oregon", seats, labels=labels, token=BACKEND_TOKEN
            )
            view, tokens = created.view, [self._tokens[one] for one in ids]
            for _ in range(random.randrange(MOST_MOVES)):
                token = tokens[view.to_move]
                if not view.legal_moves:
                    view = await self._client.get_match(view.match_id, token)
                view = await self._client.submit_move(view, random.choice(view.legal_moves), token)
                self.moves += 1
            if number % UNFINISHED:
                view = await self._client.resign_match(view.match_id, tokens[0])
            self.acknowledged[view.match_id] = view.seq


def main(matches: str = "10000") -> None:
    print("| measure | figure |\n|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch, running_store() as empty:
        archive, backup = Path(scratch, "archive"), Path(scratch, "backup")
        with deployed("--archive", str(archive), "--archive-after-s", "60") as live:
            earlier, keys = asyncio.run(_back_up_under_load(live, backup, int(matches)))
        size_mb = sum(file.stat().st_size for file in backup.iterdir()) / 1e6
        _print("the backup", f"{size_mb:.0f} MB")
        said, seconds = _run("restore", str(backup), "--redis", empty.url)
        _print("`restore`", f"{seconds:.0f} s: {said.splitlines()[0]}")
        audited, _ = _run("audit", "--redis", empty.url, "--json", *(f"--key={k}" for k in keys))
        verdicts = {
            one["match_id"]: one["verdict"] for one in map(json.loads, audited.splitlines())
        }
        with deployed(store=empty) as copy:
            asyncio.run(_check(copy, verdicts, earlier))


async def _back_up_under_load(
    live: Deployment, backup: Path, matches: int
) -> tuple[dict[str, int], list[str]]:
    """Return each match's seq as it was acknowledged before the backup, and the public keys."""
    async with AsyncClient(live.address) as client:
        guests = [await client.create_guest() for _ in range(PLAYERS)]
        load = Load(client, {one.player_id: one.token for one in guests})
        playing = asyncio.gather(*(load.keep_playing() for _ in range(AT_ONCE)))
        began = time.perf_counter()
        await asyncio.to_thread(
            wait_for,
            "the matches",
            lambda: len(load.acknowledged) >= matches or playing.done(),
            3600,
        )
        earlier, moves = dict(load.acknowledged), load.moves
        rate_before = moves / (time.perf_counter() - began)
        said, seconds = await asyncio.to_thread(
            _run, "backup", str(backup), "--redis", live.redis_url
        )
        assert not playing.done(), playing.exception()
        playing.cancel()
        await asyncio.gather(playing, return_exceptions=True)
        _print("`backup`", f"{seconds:.0f} s: {said.splitlines()[0]}")
        during = (load.moves - moves) / seconds
        _print("moves a second meanwhile", f"{during:,.0f}, against {rate_before:,.0f} before")
        return earlier, [key.public_key for key in await client.list_keys()]


async def _check(copy: Deployment, verdicts: dict[str, str], earlier: dict[str, int]) -> None:
    async with AsyncClient(copy.address, token=BACKEND_TOKEN) as client:
        listed = [one async for one in client.list_matches()]
        by_player, by_cup = defaultdict(list), defaultdict(list)
        for one in listed:
            assert one.labels["first"] == one.seats[0].player_id
            by_cup[one.labels["cup"]].append(one)
            for seat in one.seats:
                assert seat.name == seat.player_id[-6:]
                by_player[seat.player_id].append(one)
        for player_id, own in by_player.items():
            assert [one async for one in client.list_matches(player_id=player_id)] == own
        for cup, own in by_cup.items():
            assert [one async for one in client.list_matches(label=f"cup={cup}")] == own
        assert verdicts == {
            one.match_id: "sound" if one.end_reason else "unfinished" for one in listed
        }
        for match_id, seq in earlier.items():
            assert (await client.get_match(match_id)).seq == seq
    _print("records that audit", f"{len(verdicts):,} of {len(listed):,}")
    _print("lists that agree", f"those of {len(by_player)} players and {len(by_cup)} labels")


def _run(*words: str) -> tuple[str, float]:
    began = time.perf_counter()
    done = subprocess.run([TURNFOLD, *words], stdout=subprocess.PIPE, text=True, check=False)
    assert not done.returncode or words[0] == "audit", done.stdout
    return done.stdout, time.perf_counter() - began


def _print(measure: str, figure: str) -> None:
    print(f"| {measure} | {figure} |", flush=True)
