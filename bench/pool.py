"""A player's wait for the AI, beside a harmful plug-in or a caller who floods: pool [MOVES]

Each row has a `turnfold up` of its own, with one worker and the usual pace.
"""

import os
import random
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median

from rig.example_games import EXAMPLES, example_games
from rig.worker import client_and_worker
from turnfold.v1.event_pb2 import CHOOSER_FALLBACK
from turnfold.v1.match_pb2 import Seat
from turnfold_client import Client, TurnfoldError

HARMFUL = Path(__file__).parents[1] / "rig/harmful"
HARMFUL_MATCHES, FLOODED_MATCHES = 4, 28
AI_SEAT = 1

Nuisance = Callable[[Client, threading.Event], object]


def main(moves: str = "12") -> None:
    rows: dict[str, Nuisance] = {"nothing": lambda client, is_over: None, "a flood": _flood}
    rows |= {f"a plug-in that {harm}": _harmful(harm) for harm in ("hangs", "crashes", "leaks")}
    print("| beside | median wait | longest wait | fallback moves |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PYTHONPATH"] = example_games(EXAMPLES, Path(scratch), HARMFUL)["PYTHONPATH"]
        for name, nuisance in rows.items():
            is_over = threading.Event()
            with ThreadPoolExecutor() as pool, client_and_worker() as (client, _):
                # The worker has then started.
                _waits_ms(client, 1, lambda: None)
                waits, fallbacks = _waits_ms(
                    client,
                    int(moves),
                    lambda: pool.submit(nuisance, client, is_over),  # noqa: B023
                )
                is_over.set()
            print(f"| {name} | {median(waits):,.0f} ms | {max(waits):,} ms | {fallbacks} |")


def _harmful(game: str) -> Nuisance:
    def create(client: Client, is_over: threading.Event) -> None:
        for _ in range(HARMFUL_MATCHES):
            client.create_match(game, ["easy", Seat()])
            client.create_match(game, ["easy", "easy"])

    return create


def _flood(client: Client, is_over: threading.Event) -> None:
    """One guest asks for hints and reviews, and sets `hard` to play against them and itself."""
    guest = client.create_guest()
    token, own_seat = guest.token, Seat(player_id=guest.player_id)

    def pester() -> None:
        with suppress(TurnfoldError, ValueError):
            client.create_match("connect-four", ["hard", "hard"], token=token)
            while not is_over.is_set():
                client.create_match("connect-four", ["hard", own_seat], token=token)
                seats: list[str | Seat] = [own_seat, "bot:absent"]
                view = client.create_match("connect-four", seats, hints=True, token=token).view
                with suppress(TurnfoldError):
                    client.analyze(view.match_id, token)
                client.submit_move(view, view.legal_moves[0], token)
                client.resign_match(view.match_id, token)
                with suppress(TurnfoldError):
                    list(client.review_match(view.match_id, token))

    with ThreadPoolExecutor(FLOODED_MATCHES) as pool:
        for _ in range(FLOODED_MATCHES):
            pool.submit(pester)


def _waits_ms(client: Client, moves: int, begin: Callable[[], object]) -> tuple[list[int], int]:
    """Return the time for each of `easy`'s decisions in Oregon, and how many were fallbacks."""
    created = client.create_match("oregon", [Seat(), "easy"])
    waits, fallbacks, last_ms = [], 0, 0
    begin()
    with client.play_match(created.view.match_id, created.seat_tokens[0]) as play:
        for update in play:
            if update.event.HasField("moved") and update.event.moved.seat == AI_SEAT:
                waits.append(update.event.time_ms - last_ms)
                fallbacks += update.event.moved.by == CHOOSER_FALLBACK
                if len(waits) == moves:
                    break
            last_ms = update.event.time_ms
            if update.view.legal_moves:
                play.submit_move(update.view, random.choice(update.view.legal_moves))
    return waits, fallbacks
