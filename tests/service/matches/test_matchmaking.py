from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import rejected
from tests.support.players import follow, guest, listed
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import MATCH_STATUS_OPEN, MATCH_STATUS_PLAYING, Clock
from turnfold_client import Client
from turnfold_service.redis.clock import now_ms
from turnfold_service.watch import waiting_rooms


def find(api, player, **fields):
    reply = api.call("FindMatch", player.token, **{"game": "oregon"} | fields)
    return reply.view.match_id, reply.seat


def test_twenty_callers_at_once_over_two_servers_make_ten_matches(start_server):
    apis = [start_server().api, start_server().api] * 10
    players = [guest(api) for api in apis]

    with ThreadPoolExecutor(20) as pool:
        found = list(pool.map(find, apis, players))
        for api, player, (match_id, seat) in zip(apis, players, found, strict=True):
            assert api.join(match_id, player.token).seat == seat

    assert len(set(found)) == 20
    assert list(Counter(match_id for match_id, _ in found).values()) == [2] * 10
    assert len(listed(apis[0], BACKEND_TOKEN)) == 10
    assert len(listed(apis[0], BACKEND_TOKEN, status=MATCH_STATUS_PLAYING)) == 10


def test_a_player_who_calls_from_many_devices_at_once_gets_one_seat(start_server):
    apis = [start_server().api, start_server().api] * 4
    player = guest(apis[0])

    with ThreadPoolExecutor(8) as pool:
        (found,) = set(pool.map(find, apis, [player] * 8))

    apis[0].join(found[0], player.token)
    assert find(apis[1], player) == found
    assert listed(apis[0], BACKEND_TOKEN) == [found[0]]


def test_only_the_same_settings_fit(api):
    wishes = [{}, {"players": 3}, {"game": "overland-route"}, {"clock": Clock(turn_s=60)}]
    wishes += [{"clock": Clock(bank_s=60)}, {"offers": ["OFFER_KIND_DRAW"]}]
    first = [find(api, guest(api), **wish)[0] for wish in wishes]

    assert len(set(first)) == 6
    assert [find(api, guest(api), **wish)[0] for wish in wishes] == first
    assert find(api, guest(api), game=" OREGON ", players=3)[0] == first[1]


def test_a_freed_seat_in_the_oldest_match_goes_first(api, pair):
    oldest, _ = find(api, pair[0])
    find(api, pair[1])
    newer, _ = find(api, guest(api))
    api.call("LeaveMatch", pair[1].token, match_id=oldest)

    assert [find(api, guest(api))[0] for _ in range(2)] == [oldest, newer]


def test_a_reservation_that_is_not_taken_lapses(start_server):
    api = start_server(reservation_ms=300).api
    absent = guest(api)
    match_id, seat = find(api, absent)

    until(lambda: not api.get(match_id, BACKEND_TOKEN).seats[seat].reserved)

    until(lambda: listed(api, absent.token, player_id=absent.id) == [])
    assert find(api, guest(api))[0] == match_id


def test_a_match_that_is_gone_is_not_offered(api, pair):
    aborted, _ = find(api, pair[0])
    api.call("AbortMatch", OPERATOR_TOKEN, match_id=aborted)
    second, _ = find(api, pair[1])
    assert second != aborted
    assert find(api, pair[0])[0] == second


def sit(api, player, **fields):
    match_id, _ = find(api, player, **fields)
    return api.join(match_id, player.token).view


def test_nobody_is_seated_with_a_player_who_has_gone(start_server):
    api = start_server(waiting_ms=100).api
    gone, stranger, since_ms = sit(api, guest(api)), guest(api), now_ms()
    until(lambda: now_ms() > since_ms + 100)

    view = sit(api, stranger)

    assert view.status == MATCH_STATUS_OPEN
    assert (view.match_id, [seat.player_id for seat in view.seats]) == (
        gone.match_id,
        ["", stranger.id],
    )


@pytest.mark.slow
@pytest.mark.parametrize("sign", ["a watch", "their feed", "a call", "a clock of days"])
def test_a_player_who_waits_is_met_however_they_show_it(start_server, sign):
    api, other = start_server(waiting_ms=1_500).api, start_server(waiting_ms=1_500).api
    player, wish = guest(api), {"clock": Clock(bank_s=86_400)} if sign == "a clock of days" else {}
    view, since_ms = sit(api, player, **wish), now_ms()
    streams = {
        "a watch": lambda: api.watch(view.match_id, player.token),
        "their feed": lambda: follow(api, player.token),
    }
    stream = streams.get(sign, list)()
    until(lambda: now_ms() > since_ms + 1_600)
    if sign == "a call":
        api.get(view.match_id, player.token)

    assert sit(other, guest(other), **wish).status == MATCH_STATUS_PLAYING
    del stream


@pytest.mark.slow
def test_one_who_closes_the_page_loses_the_seat_long_before_one_who_only_calls(
    api, pair, redis, monkeypatch
):
    monkeypatch.setattr(waiting_rooms, "VOUCHED_MS", 100)
    view = sit(api, pair[0])
    watch = api.watch(view.match_id, pair[0].token)
    (key,) = until(lambda: redis.keys("*:waiting:*"))
    watch.cancel()
    until(lambda: now_ms() > int(redis.hvals(key)[0]))

    assert sit(api, pair[1]).status == MATCH_STATUS_OPEN


def test_two_who_wait_apart_are_brought_together(start_server):
    server, other = start_server(), start_server()
    first, second, third = (guest(server.api) for _ in range(3))
    oldest = sit(server.api, first).match_id
    find(server.api, second)
    with Client(other.address) as client, ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.find_match, "oregon", "Third", third.token, wait=True)
        until(lambda: other.live_watchers)

        server.api.call("LeaveMatch", second.token, match_id=oldest)

        view = waiting.result(30).view
    assert (view.match_id, view.status) == (oldest, MATCH_STATUS_PLAYING)
    assert listed(server.api, third.token, player_id=third.id) == [oldest]


def test_a_call_to_move_that_comes_after_the_start_begins_no_second_match(api, pair):
    match_id = sit(api, pair[0]).match_id
    sit(api, pair[1])

    assert find(api, pair[0], waiting_in=match_id) == (match_id, 0)


def test_nobody_cancels_a_table_for_the_others(api, pair):
    match_id = sit(api, pair[0], players=3).match_id
    sit(api, pair[1], players=3)

    with rejected("PERMISSION_DENIED", "NOT_ALLOWED", "LeaveMatch"):
        api.call("CancelMatch", pair[1].token, match_id=match_id)


def test_it_needs_a_player_and_a_match_that_can_be(start_server, api, pair):
    with rejected("UNAUTHENTICATED", "TOKEN_REQUIRED", "player's token"):
        api.call("FindMatch", game="oregon")
    with rejected("INVALID_ARGUMENT", "BAD_SEATS"):
        find(api, pair[0], players=2**32 - 1)
    with rejected("INVALID_ARGUMENT", "BAD_OPTION"):
        find(api, pair[0], options={"no": "such"})
    guarded = start_server(api_key="sesame").api
    with rejected("UNAUTHENTICATED", "TOKEN_REQUIRED", "API key"):
        find(guarded, pair[0])
    assert find(guarded, pair[0], api_key="sesame")
