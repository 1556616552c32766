"""A plug-in that hangs, crashes or leaks in a worker harms no other game."""

import re

import pytest

from examples.high_card import HighCard
from rig.example_games import EXAMPLES, example_games
from rig.process import free_port
from tests.support.http import fetch
from tests.support.processes import ROOT
from tests.support.servers import WORKER_TOKEN
from tests.support.waiting import until
from turnfold.v1.event_pb2 import CHOOSER_AI
from turnfold_engine.rules.registry import Registry, installed_games

pytestmark = pytest.mark.slow

HARMFUL = ROOT / "rig/harmful"


@pytest.mark.parametrize(
    ("game", "cause"), [("hangs", "hang"), ("crashes", "crash"), ("leaks", "leak")]
)
def test_it_is_named_and_kept_apart_while_other_games_go_on(
    game, cause, start_server, launch, tmp_path, monkeypatch
):
    for folder in (HARMFUL, EXAMPLES / "connect-four"):
        monkeypatch.syspath_prepend(folder)
    harmful = getattr(__import__("harmful_games"), game.title())()
    api = start_server(games=Registry([harmful, installed_games().newest("oregon")])).api
    probes = f"127.0.0.1:{free_port()}"
    pool = launch(
        *("worker", "--server", api.address, "--games", f"{game},oregon", "--probes", probes),
        TURNFOLD_WORKER_TOKEN=WORKER_TOKEN,
        **example_games(EXAMPLES, tmp_path, HARMFUL),
    ).ready()
    assert [fetch(f"http://{probes}/{path}")[0] for path in ("livez", "other")] == [200, 404]
    until(lambda: fetch(f"http://{probes}/readyz")[0] == 200)

    harming = [api.create("easy", "easy", game=game).id for _ in range(3)]
    until(lambda: "keeping that game apart" in pool.output)
    other = api.create("easy", "easy")

    moves = [one.event.moved for one in api.watch(other.id) if one.event.HasField("moved")]
    assert {move.by for move in moves} == {CHOOSER_AI}
    assert cause == "leak" or re.search(rf"{game} match (\w+)", pool.output)[1] in harming
    metrics = fetch(f"http://{probes}/metrics")[1]
    assert f'turnfold_worker_replacements_total{{cause="{cause}",game="{game}"}}' in metrics
    assert "turnfold_worker_suspect_games 1.0" in metrics
    until(
        lambda: (
            f'job_seconds_count{{game="oregon"}} {len(moves)}.0'
            in fetch(f"http://{probes}/metrics")[1]
        )
    )


def test_slow_rules_are_logged_with_their_match_and_measured(start_server, caplog, monkeypatch):
    server = start_server(games=Registry([HighCard()]))
    match = server.api.create(game=HighCard.name)
    monkeypatch.setattr("turnfold_service.log.writer.SLOW_RULES_S", 0)

    server.api.play(match, moves=1)

    labels = {"game": HighCard.name}
    assert server.app.metrics.registry.get_sample_value("turnfold_slow_rules_seconds_total", labels)
    assert f"match {match.id}: the rules took" in caplog.text
