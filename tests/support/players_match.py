"""A match with players, in the engine alone, and so the same every time."""

from tests.support.matches import after, seed_of
from turnfold_engine.match import decide
from turnfold_engine.match.events import Seat
from turnfold_engine.match.fold import begin_new
from turnfold_engine.match.people import NOBODY, Person
from turnfold_engine.rules.registry import installed_games

STAYER, LEAVER = Person("player-1", "Zoë", bytes(16)), Person("player-2", "Leaver", bytes([1] * 16))
PEOPLE = NOBODY.plus([STAYER, LEAVER])


def players_match(stayers_entropy=b"8 bytes!"):
    """One player is reserved and joins, one joins and leaves, and the backend takes that seat."""
    games, when = installed_games(), {"time_ms": 1_800_000_000_000}
    settings = {"game_name": "oregon", "options": {}, "seats": [Seat()] * 2, "matchmade": True}
    events = decide.create(games, match_id="2" * 20, seed=seed_of(2), **settings, **when)
    history = begin_new(games, events, seed_of(2))

    def join(seat, entropy=b"8 bytes!", **who):
        return decide.join, {
            "seat": seat,
            "name": "",
            "token_hash": "0" * 64,
            "entropy": entropy,
            **who,
        }

    for decision, request in (
        (decide.reserve, {"seat": 0, "pseudonym": STAYER.pseudonym, "for_ms": 60_000}),
        join(1, pseudonym=LEAVER.pseudonym),
        (decide.vacate, {"seat": 1}),
        join(0, stayers_entropy, pseudonym=STAYER.pseudonym),
        join(1, by_backend=True),
        (decide.resign, {"seat": 1}),
    ):
        history += after(decision, history[-1], **request, **when)
    return history
