import pytest

from tests.support.api import rejected
from tests.support.players import (
    backlog,
    everything_in,
    follow,
    listed,
    play_turn,
    resign,
    seated,
)
from tests.support.processes import turnfold
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, MATCH_STATUS_OPEN, Seat

pytestmark = pytest.mark.slow

ERASED_ID, NAME, OTHER_NAME = "user-to-erase", "Erasable", "Renamed"


def erase(api, player_id=ERASED_ID):
    return api.call("ErasePlayer", OPERATOR_TOKEN, player_id=player_id).matches


def traces_in(text):
    return [trace for trace in (ERASED_ID, NAME, OTHER_NAME) if trace in str(text)]


def test_nothing_of_them_is_left_and_their_opponent_keeps_everything(
    start_server, provider, redis, tmp_path
):
    folder = tmp_path / "archive"
    archiving = start_server(**provider.settings, archive=str(folder), archive_after_s=0)
    pair = gone, stays = provider.player(ERASED_ID), provider.player("user-who-stays")
    named = {"names": [NAME, "South"], "labels": {"host": ERASED_ID, "league": "winter"}}
    archived = resign(archiving.api, seated(archiving.api, *pair, **named), gone).match_id
    until(lambda: not redis.keys(f"*match:{archived}"))
    archiving.stop()
    api, there = (start_server(**provider.settings, archive=str(folder)).api for _ in range(2))
    finished = resign(api, seated(api, *pair, **named), stays).match_id
    playing = seated(api, *pair, **named)
    play_turn(api, playing, pair)
    invited = api.create("person", Seat(open=True, player_id=gone.id, name=NAME)).id
    left = api.create("open", "open").id
    api.join(left, gone.token, name=OTHER_NAME)
    api.call("LeaveMatch", gone.token, match_id=left)
    waiting = api.call("FindMatch", gone.token, game="oregon").view.match_id
    api.join(waiting, gone.token, name=OTHER_NAME)
    everything = archived, finished, playing, invited, left, waiting
    assert traces_in([there.get(one, BACKEND_TOKEN) for one in everything])
    assert len(traces_in(everything_in(redis))) == 3
    streams = there.watch(waiting, gone.token), follow(there, gone.token)
    assert all(map(next, streams))

    assert erase(api) == 6

    assert traces_in(everything_in(redis)) == []
    assert traces_in([file.read_text() for file in folder.iterdir()]) == []
    assert traces_in(backlog(there)) == traces_in(backlog(there, stays.token)) == []
    assert traces_in([there.get(one, BACKEND_TOKEN) for one in everything]) == []
    assert traces_in(list(there.watch(playing, stays.token))) == []
    history = listed(there, stays.token, player_id=stays.id, status=MATCH_STATUS_FINISHED)
    assert history == [playing, finished, archived]
    for match_id in history:
        assert there.audit(match_id, stays.token).verdict == "sound"
        assert there.get(match_id, stays.token).seats[1].name == "South"
    summary = there.call("ListMatches", BACKEND_TOKEN, player_id=stays.id).matches[0]
    assert summary.labels == {"league": "winter"}
    for view in there.get(invited), there.get(waiting):
        assert view.status == MATCH_STATUS_OPEN
        assert not any(seat.pseudonym for seat in view.seats)
    for stream in streams:
        with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
            list(stream)
    assert erase(there) == 0


def test_they_cannot_come_back_by_a_token_a_seat_or_a_rematch(start_server, provider):
    api = start_server(**provider.settings).api
    pair = gone, stays = provider.player(ERASED_ID), provider.player("user-who-stays")
    match_id = resign(api, seated(api, *pair), gone).match_id

    erase(api)

    for one in api, start_server(**provider.settings).api:
        with rejected("UNAUTHENTICATED", "WRONG_TOKEN", "erased"):
            one.call("FindMatch", provider.token(ERASED_ID, jti="new"), game="oregon")
    with rejected("FAILED_PRECONDITION", "PLAYER_ERASED"):
        seated(api, *pair)
    with rejected("FAILED_PRECONDITION", "PLAYER_ERASED"):
        api.call("Rematch", stays.token, match_id=match_id)


def test_an_import_or_a_rebuild_does_not_bring_them_back(
    start_server, provider, redis, redis_process, tmp_path
):
    api, store = start_server(**provider.settings).api, ("--redis", redis_process.url)
    pair = gone, stays = provider.player(ERASED_ID), provider.player("user-who-stays")
    match_id = resign(api, seated(api, *pair, names=[NAME, "South"]), gone).match_id
    (tmp_path / "old.jsonl").write_text(record := api.export(match_id, BACKEND_TOKEN))
    assert traces_in(record)
    api.call("DeleteMatch", OPERATOR_TOKEN, match_id=match_id)
    erase(api)

    assert turnfold("import", tmp_path / "old.jsonl", "--unverified", *store).returncode == 0
    redis.delete(*redis.keys("*:player:*") or ["none"])
    assert turnfold("rebuild", *store).returncode == 0

    until(lambda: listed(api, stays.token, player_id=stays.id) == [match_id])
    assert api.get(match_id, stays.token).seats[1].name == "South"
    assert traces_in(everything_in(redis)) == []
