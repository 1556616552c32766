import pytest

from tests.support.api import rejected
from tests.support.players import guest, listed, play_turn, resign, seated
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, MATCH_STATUS_PLAYING, Seat
from turnfold_client import Client
from turnfold_service.feed import listings
from turnfold_service.matches import factory


def test_my_turn_follows_the_turn_on_any_server(start_server, api, pair):
    there, match_id = start_server().api, seated(api, *pair, private=True)

    def turns():
        return [listed(there, one.token, my_turn=True) for one in pair]

    assert turns() == [[match_id], []]
    play_turn(api, match_id, pair)
    until(lambda: turns() == [[], [match_id]])
    resign(api, match_id, pair[0])
    until(lambda: turns() == [[], []])


def test_a_history_comes_in_pages_newest_first_and_by_date(api, pair):
    player, other = pair
    seated(api, other, guest(api))
    games = ["oregon", "overland-route"] * 4
    created = [seated(api, player, other, game=game) for game in games]
    for match_id in created[:3]:
        resign(api, match_id, other)
    mine = {"token": player.token, "player_id": player.id}
    until(lambda: len(listed(api, **mine, status=MATCH_STATUS_FINISHED)) == 3)

    found, page_token = [], ""
    for _ in range(3):
        page = api.call("ListMatches", **mine, page_size=3, page_token=page_token)
        found, page_token = [*found, *page.matches], page.next_page_token

    times = [one.created_ms for one in found]
    assert ({one.match_id for one in found}, len(found), page_token) == (set(created), 8, "")
    assert times == sorted(times, reverse=True)
    assert set(listed(api, **mine, game="oregon")) == set(created[::2])
    assert set(listed(api, **mine, status=MATCH_STATUS_PLAYING)) == set(created[3:])
    assert listed(api, **mine, since_ms=times[5], until_ms=times[1]) == [
        one.match_id for one in found if times[5] <= one.created_ms < times[1]
    ]


def test_only_the_player_the_backend_and_the_operator_get_a_player_s_list(api, pair):
    match_id = seated(api, *pair)
    for token in pair[0].token, BACKEND_TOKEN, OPERATOR_TOKEN:
        assert listed(api, token, player_id=pair[0].id) == [match_id]
    with rejected("PERMISSION_DENIED", "NOT_ALLOWED"):
        listed(api, pair[1].token, player_id=pair[0].id)
    with rejected("UNAUTHENTICATED", "TOKEN_REQUIRED"):
        listed(api, "", player_id=pair[0].id)


def test_a_deleted_match_leaves_its_players_lists(api, pair, redis):
    match_id = seated(api, *pair)
    api.call("DeleteMatch", OPERATOR_TOKEN, match_id=match_id)
    assert listed(api, pair[0].token, player_id=pair[0].id) == []
    assert listed(api, pair[0].token, my_turn=True) == []
    until(lambda: not redis.keys("*:player:*:playing"))


def test_a_player_has_only_so_many_unfinished_matches(api, pair, monkeypatch):
    monkeypatch.setattr(factory, "MAX_UNFINISHED_OF_A_PLAYER", 2)
    seated(api, *pair), seated(api, *pair)
    for attempt in (
        lambda: seated(api, *pair),
        lambda: api.join(api.create("open", "open").id, pair[0].token),
        lambda: api.call("FindMatch", pair[0].token, game="oregon"),
    ):
        with rejected("RESOURCE_EXHAUSTED", "TOO_MANY_MATCHES", "2 unfinished"):
            attempt()


def test_strangers_cannot_fill_a_player_s_list_with_invitations(api, pair, monkeypatch):
    monkeypatch.setattr(factory, "MAX_WAITING_OF_AN_INVITED_PLAYER", 1)
    invitation = ["person", Seat(open=True, player_id=pair[0].id)]
    api.create(*invitation)
    with rejected("RESOURCE_EXHAUSTED", "TOO_MANY_MATCHES", "cannot be invited"):
        api.create(*invitation)
    assert seated(api, *pair)


@pytest.mark.parametrize(
    ("fields", "saying"),
    [
        ({"player_id": "x" * 256}, "255"),
        ({"player_id": "a\0b"}, "control"),
        ({"since_ms": -1}, "since_ms"),
        ({"my_turn": True}, "needs a player_id"),
    ],
)
def test_a_bad_filter_is_named(api, fields, saying):
    with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", saying):
        listed(api, BACKEND_TOKEN, **fields)


def test_a_label_is_found_by_its_key_its_value_or_both_and_a_long_search_goes_on(
    api, pair, monkeypatch
):
    cup = seated(api, *pair, labels={"Cup": "Spring Open", "url": "a=b"})
    league = seated(api, *pair, labels={"cup": "league"})
    for _ in range(5):
        seated(api, *pair)

    for sought in ("cup=spring open", " CUP = Spring Open ", "spring open", "a=b", "url=a=b"):
        assert listed(api, BACKEND_TOKEN, label=sought) == [cup]
    assert listed(api, BACKEND_TOKEN, label="cup", player_id=pair[0].id) == [league, cup]
    assert listed(api, BACKEND_TOKEN, label="spring") == []
    monkeypatch.setattr(listings, "SCANNED_AT_ONCE_FOR_A_LABEL", 2)
    monkeypatch.setattr(listings, "MAX_SCANNED", 2)
    assert listed(api, BACKEND_TOKEN, label="cup") == []
    with Client(api.address) as client:
        found = client.list_matches(token=BACKEND_TOKEN, label="cup")
        assert [one.match_id for one in found] == [league, cup]
