"""A server of the first release, taken from git, beside one of today's on the same Redis."""

import pytest

from bench.rig.first_release import first_release
from tests.support.api import Api
from tests.support.players import follow, guest, listed, play_turn, read_until, resign, seated
from tests.support.processes import turnfold
from tests.support.servers import WORKER_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Seat

pytestmark = pytest.mark.slow


@pytest.fixture
def old_server(launch, redis, redis_process, tmp_path):
    if (build := first_release(tmp_path)) is None:
        pytest.skip("this copy lacks the first release's commit")
    return launch(
        *(*build.command[1:], "serve", "--redis", redis_process.url, "--port", 0),
        command=build.command[0],
        TURNFOLD_WORKER_TOKEN=WORKER_TOKEN,
        **build.variables,
    ).ready()


def test_both_serve_format_one_and_the_feed_catches_up_once_the_old_has_gone(
    old_server, start_server, redis, tmp_path
):
    old = Api(old_server.address, WORKER_TOKEN)
    new = start_server(archive=str(tmp_path / "archive"), archive_after_s=0).api
    matches = old.create(), new.create(game="cinque-terre")
    for match in matches:
        for api in (old, new) * 3:
            api.play(match, 2)
    old.call("ResignMatch", matches[0].tokens[0], match_id=matches[0].id)
    new.call("ResignMatch", matches[1].tokens[0], match_id=matches[1].id)
    for match in matches:
        assert old.audit(match.id).verdict == new.audit(match.id).verdict == "sound"

    old_server.kill_all()

    ended = {event.summary.match_id for event in read_until(follow(new), "ended", 2)}
    assert ended == {match.id for match in matches}
    until(lambda: not redis.keys("*match:*"))
    assert new.audit(matches[0].id).verdict == "sound"


@pytest.mark.parametrize("mender", ["timer", "rebuild"])
def test_an_end_that_the_old_one_wrote_reaches_the_feed_though_it_was_listed_anew(
    old_server, start_server, redis, redis_process, mender
):
    old, server = Api(old_server.address, WORKER_TOKEN), start_server()
    match = old.create()
    old.call("ResignMatch", match.tokens[0], match_id=match.id)
    if mender == "timer":
        # As when both find a deadline, and the old one is first.
        redis.zadd(clocks := server.inside.store.keys.of(match.id).clocks, {match.id: 1})
        until(lambda: not redis.exists(clocks))
    else:
        assert turnfold("rebuild", "--redis", redis_process.url).returncode == 0

    old_server.kill_all()

    assert read_until(follow(server.api), "ended")[-1].summary.match_id == match.id


def test_the_old_one_leaves_a_match_of_players_alone(old_server, start_server):
    old, new = Api(old_server.address, WORKER_TOKEN), start_server().api
    pair = guest(new), guest(new)
    match_id = seated(new, *pair)
    seats = [Seat(ai="easy"), Seat(player_id=pair[0].id)]
    with_ai = new.call("CreateMatch", pair[0].token, game="oregon", seats=seats).view.match_id

    assert "newer release" in old.get_later(match_id).exception().details()
    assert old.claim() is None
    assert set(listed(old, "")) == {match_id, with_ai}
    assert new.claim().view.match_id == with_ai
    play_turn(new, match_id, pair)
    resign(new, match_id, pair[0])
    assert new.audit(match_id).verdict == "sound"
