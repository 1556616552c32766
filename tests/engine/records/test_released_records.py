"""The records in tests/records/ must fold to the same result for ever. Never regenerate one."""

import json
from typing import get_args

import pytest

from examples.simultaneous.lifeboat import Lifeboat
from tests.support.processes import ROOT
from turnfold_engine.match.events import (
    Agreed,
    Answered,
    ClockAdjusted,
    Event,
    Exposed,
    NoShow,
    Offered,
    Reclaimed,
    Reserved,
    Resumed,
    Ruled,
    Vacated,
)
from turnfold_engine.records.record import read_record
from turnfold_engine.rules.registry import Registry, installed_games

GAMES = installed_games()
OF_RANKED_PLAY = {Offered, Answered, Agreed, Resumed, Reclaimed, ClockAdjusted, Ruled, NoShow}


@pytest.mark.parametrize(
    ("game", "players"),
    [(g.name, n) for g in GAMES.newest_versions() for n in range(g.min_players, g.max_players + 1)],
)
def test_a_released_record_folds_to_its_result(game, players):
    data = (ROOT / f"tests/records/{game}-{players}.jsonl").read_bytes()
    ended = json.loads(data.splitlines()[-2])

    last = read_record(GAMES, data).history[-1]

    assert (last.game.name, len(last.seats), last.hash.hex()) == (game, players, ended["hash"])
    assert last.state.scores() == ended["event"]["scores"]
    assert last.state.winners() == ended["event"]["winners"]


def test_a_released_record_with_every_kind_of_event_folds():
    data = (ROOT / "tests/records/every-event.jsonl").read_bytes()

    history = read_record(GAMES, data).history

    later = {Reserved, Vacated, Exposed, *OF_RANKED_PLAY}
    assert {type(match.event) for match in history} == set(get_args(Event)) - later
    assert (history[-1].event.reason, history[-1].forfeited) == ("aborted", {2})


def test_a_record_with_all_that_format_2_adds_folds():
    record = read_record(
        GAMES, (ROOT / "tests/records/every-event-of-format-two.jsonl").read_bytes()
    )

    last = record.history[-1]
    assert {Reserved, Vacated} < {type(match.event) for match in record.history}
    assert (last.created.format, last.created.matchmade, last.joins[-1].by_backend) == (
        2,
        True,
        True,
    )
    assert record.people.player_of(last.seats[0].pseudonym) == "player-1"


def test_a_record_with_a_seat_that_walked_away_and_an_exposed_seed_folds():
    data = (ROOT / "tests/records/walking-away-in-format-three.jsonl").read_bytes()

    last = read_record(GAMES, data).history[-1]

    assert (last.created.format, last.created.clock, last.exposed_at) == (3, None, 3)
    assert (last.event.reason, last.forfeited, last.event.winners) == ("timeout", {0}, (1,))


def test_a_record_of_a_co_operative_game_that_one_of_two_resigned_folds():
    data = (ROOT / "tests/records/resigning-in-format-three.jsonl").read_bytes()

    last = read_record(Registry([Lifeboat()]), data).history[-1]

    assert (last.created.format, last.event.reason, last.event.winners) == (3, "resigned", ())


def test_a_record_with_banks_offers_and_rulings_folds():
    data = (ROOT / "tests/records/ranked-play-in-format-three.jsonl").read_bytes()

    history = read_record(GAMES, data).history

    last = history[-1]
    assert {type(match.event) for match in history} > OF_RANKED_PLAY
    assert (last.event.reason, last.event.winners) == ("ruled-forfeit", (0,))
    assert last.clocks.banks_ms == (205000, 304000, 300000)
