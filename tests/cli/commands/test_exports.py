"""`turnfold export-all`, `turnfold export-player` and `turnfold rehearse`."""

import json
import shutil

import duckdb
import pytest

from rig.example_games import example_games
from tests.support.api import Api
from tests.support.manual import blocks
from tests.support.players import everything_in, guest, listed, play_turn, resign, seated
from tests.support.processes import ROOT, turnfold
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN, SUPPORT_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Seat
from turnfold_service.archive import archiver


@pytest.fixture
def archiving(start_server, tmp_path, monkeypatch):
    monkeypatch.setattr(archiver, "SWEEP_EVERY_S", 0.02)
    return start_server(archive=str(tmp_path / "archive"), archive_after_s=0)


def query(sql):
    return duckdb.connect().sql(sql).fetchall()


def test_the_tables_have_each_finished_match_and_nobodys_name(
    archiving, store, redis, tmp_path, monkeypatch
):
    api = archiving.api
    ada, bo = guest(api), guest(api)
    short = seated(api, ada, bo, names=["Ada", "Bo"], labels={"cup": "spring"})
    play_turn(api, short, (ada, bo))
    resign(api, short, bo)
    end = api.play(whole := api.create())
    running = api.create()
    api.play(running, moves=3)
    until(lambda: len(redis.keys("*:match:*")) == 1)
    monkeypatch.chdir(tmp_path)

    done = turnfold("export-all", "tables", *store, "--records", cwd=tmp_path)

    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "2 matches exported to tables")
    moves = [one.event.moved for one in api.watch(whole.id) if one.event.HasField("moved")]
    assert query("SELECT match_id, end_reason, labels['cup'] FROM 'tables/matches.parquet'") == [
        (short, "resigned", "spring"),
        (whole.id, end.end_reason, None),
    ]
    of_whole = f"WHERE match_id = '{whole.id}'"
    assert query(f"SELECT seat, move FROM 'tables/moves.parquet' {of_whole} ORDER BY seq") == [
        (one.seat, one.move) for one in moves
    ]
    assert query(f"SELECT score, won FROM 'tables/seats.parquet' {of_whole}") == [
        (score, seat in end.winners) for seat, score in enumerate(end.scores)
    ]
    everything = str(
        [
            query(f"SELECT COLUMNS(*)::TEXT FROM '{one}'")
            for one in tmp_path.glob("tables/*.parquet")
        ]
    )
    assert not any(text in everything for text in (ada.id, "Ada", running.id))
    assert query("SELECT count(DISTINCT player) FROM 'tables/seats.parquet'") == [(2,)]
    (sql,) = blocks("docs/guides/exporting.md", "sql")
    assert [row[:3] for row in query(sql)] == [("oregon", 0, 2), ("oregon", 1, 2)]
    assert turnfold("audit", tmp_path / "tables/records", "--unverified").returncode == 0
    assert len(listed(api, BACKEND_TOKEN)) == 3
    assert "exists" in turnfold("export-all", tmp_path / "tables", *store).stderr
    later = turnfold("export-all", tmp_path / "later", *store, "--since", "2999-01-01", "--json")
    assert json.loads(later.stdout) == {"matches": 0, "moves": 0, "failed": 0}


def test_a_player_gets_their_own_part_and_nothing_of_anybody_elses(archiving, redis):
    api = archiving.api
    ada, bo = guest(api), guest(api)
    labels = {"pairing": f"{ada.id} vs Cy", f"{ada.id} met": bo.id, "cup": "spring"}
    over = seated(api, ada, bo, names=["Ada", "Bobbin"], labels=labels)
    for _ in range(2):
        play_turn(api, over, (ada, bo))
    resign(api, over, bo)
    running = seated(api, bo, ada)
    others = api.call("CreateMatch", bo.token, game="oregon", seats=[Seat(player_id=bo.id), Seat()])
    until(lambda: not redis.keys(f"*match:{over}"))
    words = "export-player", f" {ada.id} ", "--server", archiving.address

    done = turnfold(*words, TURNFOLD_OPERATOR_TOKEN=OPERATOR_TOKEN)

    first, second = (found := json.loads(done.stdout))["matches"]
    own = [one.event.moved for one in api.watch(over, ada.token) if one.event.HasField("moved")]
    assert [one["move"] for one in first["events"]] == [one.move for one in own if one.seat == 0]
    assert (found["player_id"], first["names"], first["result"]) == (ada.id, ["Ada"], "won")
    assert first["labels"] == {"pairing": f"... {ada.id} ...", f"{ada.id} met": "[a player]"}
    assert (second["match_id"], second["seat"], second["ended"]) == (running, 1, None)
    assert not any(text in done.stdout for text in (bo.id, "Bobbin", others.view.match_id))
    assert turnfold(*words, TURNFOLD_SUPPORT_TOKEN=SUPPORT_TOKEN).returncode == 1


@pytest.mark.slow
def test_a_rehearsal_names_each_match_that_the_new_build_would_read_otherwise(
    launch, store, redis, tmp_path
):
    examples = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    build = example_games(examples, tmp_path) | {"PYTHONDONTWRITEBYTECODE": "1"}
    flags = "--port", 0, "--archive", tmp_path / "archive", "--archive-after-s", 0
    server = launch("serve", *store, *flags, **build).ready()
    api = Api(server.address)
    won, running, other = (
        api.create(game=game) for game in ("connect-four", "connect-four", "oregon")
    )
    api.play(won), api.play(running, moves=2)
    until(lambda: not redis.keys(f"*match:{won.id}"))
    server.kill_all()
    before = everything_in(redis)
    assert (
        turnfold("rehearse", *store, **build).stdout
        == "3 matches replayed, and 0 differ under this build.\n"
    )

    rules = examples / "connect-four/connect_four.py"
    rescored = "Grid.scores = lambda self, old=Grid.scores: [9 * n for n in old(self)]\n"
    rules.write_text(rules.read_text() + rescored)
    edited = turnfold("rehearse", *store, "--json", **build)
    lacking = turnfold("rehearse", *store)

    game, match, totals = map(json.loads, edited.stdout.splitlines())
    assert (edited.returncode, game["game"], match["match_id"]) == (1, "connect-four:1", won.id)
    assert totals == {"replayed": 3, "differing": 1}
    assert [one.id in lacking.stdout for one in (won, running, other)] == [True, True, False]
    assert "is not installed" in lacking.stdout
    assert everything_in(redis) == before
