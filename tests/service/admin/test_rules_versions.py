"""A new version of a game's rules is installed first, and made the default afterwards."""

import pytest

from tests.support.api import rejected
from tests.support.players import guest
from tests.support.second_version import with_a_second_version
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Seat
from turnfold_service.agreement import agreement
from turnfold_service.clocks import outages

GAME = "overland-route"


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(agreement, "LOOK_EVERY_S", 0.05)
    monkeypatch.setattr(outages, "BEAT_EVERY_S", 0.05)


def new_match(server, token="", **fields):
    return server.api.call("CreateMatch", token, game=GAME, seats=[Seat(), Seat()], **fields).view


def listed(server):
    (info,) = [one for one in server.api.call("ListGames").games if one.name == GAME]
    return info.rules_version, list(info.rules_versions)


def make_default(server, version):
    server.api.call("SetDefaultRules", OPERATOR_TOKEN, game="Overland Route", rules_version=version)


def test_an_installed_version_waits_until_every_server_has_it_and_it_is_chosen(
    start_server, monkeypatch
):
    old, new = start_server(), start_server(games=with_a_second_version())
    earlier = new_match(new)
    assert (earlier.rules_version, listed(new)) == (1, (1, [1, 2]))
    assert new.api.call("FindMatch", guest(new.api).token, game=GAME).view.rules_version == 1
    assert old.api.get(earlier.match_id).seq == 2
    with rejected("FAILED_PRECONDITION", "GAME_UNAVAILABLE", "only 1 of 2 servers"):
        make_default(new, 2)

    old.stop()
    monkeypatch.setattr(outages, "SILENT_SERVER_MS", 1_000)
    other = start_server(games=with_a_second_version())
    until(lambda: new.api.call("GetStatus", OPERATOR_TOKEN).servers == 2)
    make_default(new, 2)

    until(lambda: listed(other) == (2, [1, 2]))
    assert [new_match(server).rules_version for server in (new, other)] == [2, 2]
    assert other.api.get(earlier.match_id).rules_version == 1
    make_default(other, 1)
    assert listed(start_server(games=with_a_second_version()))[0] == 1


def test_only_the_backend_asks_for_another_version_than_the_default(start_server):
    start_server().stop()
    server = start_server(games=with_a_second_version())

    assert new_match(server, BACKEND_TOKEN, rules_version=2).rules_version == 2
    assert new_match(server, rules_version=1).rules_version == 1
    with rejected("PERMISSION_DENIED", "NOT_ALLOWED", "other rules than the default"):
        new_match(server, rules_version=2)
    with rejected("FAILED_PRECONDITION", "GAME_UNAVAILABLE", "version 3"):
        new_match(server, BACKEND_TOKEN, rules_version=3)


def test_a_version_that_the_workers_lack_is_not_made_the_default(start_server):
    server = start_server(games=with_a_second_version())
    make_default(server, 1)
    server.api.claim(game=GAME, rules_version=1)

    with rejected("FAILED_PRECONDITION", "GAME_UNAVAILABLE", "no worker plays version 2"):
        make_default(server, 2)
    server.api.claim(game=GAME, rules_version=2)
    make_default(server, 2)

    rules = server.api.call("GetStatus", OPERATOR_TOKEN).rules
    assert [
        (one.rules_version, one.is_default, one.workers) for one in rules if one.game == GAME
    ] == [
        (1, False, 1),
        (2, True, 1),
    ]


def test_a_data_folder_has_no_other_server_to_wait_for_and_takes_the_newest(start_server, tmp_path):
    start_server(data_folder=tmp_path).stop()

    server = start_server(data_folder=tmp_path, games=with_a_second_version())

    assert new_match(server).rules_version == 2
