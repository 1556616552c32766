"""The records in tests/records/ must fold to the same result for ever. Never regenerate one."""

import json

import pytest

from tests.support.processes import ROOT
from turnfold_engine.record import read_record
from turnfold_engine.registry import installed_games

GAMES = installed_games()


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
