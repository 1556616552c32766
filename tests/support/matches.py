"""Plays matches in the engine alone, the same way every time."""

import hashlib
import random

from turnfold_engine.match import decide
from turnfold_engine.match.events import Seat
from turnfold_engine.match.fold import begin_new, fold_new
from turnfold_engine.rules.registry import installed_games
from turnfold_engine.views.match_view import legal_moves


def seed_of(number):
    return hashlib.sha256(f"seed {number}".encode()).digest()


def after(decision, match, **request):
    """The match after each event that one of `decide`'s functions gives."""
    return fold_new(match, decision(match, **request))


def started_match(game="oregon", players=2, number=0, entropy=b"joiner", games=None, components=""):
    """The match after each event, up to the start. Seat 0 is joined, and the rest are AIs."""
    games = games or installed_games()
    events = decide.create(
        games,
        match_id=seed_of(number).hex()[-20:],
        game_name=game,
        options={},
        seats=[Seat(), *[Seat(name="Easy AI", ai="easy")] * (players - 1)],
        seed=seed_of(number),
        time_ms=1_800_000_000_000,
        component_set="other",
        components=components,
    )
    history = begin_new(games, events, seed_of(number))
    joining = {"seat": 0, "name": "Zoë", "token_hash": "0" * 64, "entropy": entropy}
    return history + after(decide.join, history[-1], **joining, time_ms=1_800_000_001_000)


def after_move(match, text):
    seat, time_ms = match.to_move, match.event.time_ms + 1000
    by = "ai" if match.seats[seat].ai else "person"
    return after(
        decide.move, match, seat=seat, text=text, expected_seq=match.seq, by=by, time_ms=time_ms
    )


def played_match(game="oregon", players=2, number=0, moves=10_000, **settings):
    history, chance = started_match(game, players, number, **settings), random.Random(number)
    for _ in range(moves):
        if history[-1].is_over:
            break
        match = history[-1]
        history += after_move(match, chance.choice(sorted(legal_moves(match.game, match.state))))
    return history
