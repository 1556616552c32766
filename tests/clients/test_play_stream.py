"""play_match, on both clients."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.support.clients import seated
from tests.support.servers import in_background
from turnfold_client import AsyncClient, TurnfoldError


def first_turn(play):
    return next(update.view for update in play if update.view.legal_moves)


def test_two_seats_play_a_whole_match_through_cut_connections(connect, server, start_proxy):
    proxies = [start_proxy(server.port) for _ in "ab"]
    match_id, tokens = seated(connect(server.address))

    def play_out(proxy, token):
        client, seqs, played = connect(f"127.0.0.1:{proxy.port}"), [], 0
        with client.play_match(match_id, token) as play:
            for update in play:
                seqs.append(update.seq)
                if moves := update.view.legal_moves:
                    played += 1
                    if played in (2, 9):
                        proxy.lose_reply_to = moves[0].encode()
                    play.submit_move(update.view, moves[0])
        return seqs, played

    with ThreadPoolExecutor(2) as pool:
        (red_seqs, red_moves), (blue_seqs, blue_moves) = pool.map(play_out, proxies, tokens)

    log = list(server.api.watch(match_id))
    assert red_seqs == blue_seqs == [update.seq for update in log]
    assert red_moves + blue_moves == sum(update.event.HasField("moved") for update in log)
    assert [len(proxy.links) for proxy in proxies] == [3, 3]


def test_a_rejected_move_raises_and_the_stream_goes_on(connect, server):
    client = connect(server.address)
    match_id, tokens = seated(client)

    with client.play_match(match_id, tokens[0]) as play:
        view = first_turn(play)
        with pytest.raises(TurnfoldError, match="start tile first") as caught:
            play.submit_move(view, "pass")
        play.submit_move(view, view.legal_moves[0])

        assert next(play).event.moved.move == view.legal_moves[0]
    assert caught.value.code is grpc.StatusCode.INVALID_ARGUMENT
    assert caught.value.reason == "ILLEGAL_MOVE"


def test_a_move_that_the_end_overtakes_is_rejected_and_the_end_is_still_told(connect, server):
    client = connect(server.address)
    match_id, tokens = seated(client)

    with client.play_match(match_id, tokens[0]) as play:
        view = first_turn(play)
        client.resign_match(match_id, tokens[1])
        with pytest.raises(TurnfoldError) as caught:
            play.submit_move(view, view.legal_moves[0])

        assert [update.event.WhichOneof("kind") for update in play] == ["resigned", "ended"]
    assert caught.value.reason == "MATCH_OVER"


def test_a_wrong_token_ends_the_stream(connect, server):
    client = connect(server.address)
    match_id, _ = seated(client)

    with client.play_match(match_id, "guess") as play, pytest.raises(TurnfoldError) as caught:
        next(play)

    assert caught.value.reason == "WRONG_TOKEN"


def test_a_move_outlasts_a_lost_reply_from_redis(connect, start_server, redis_proxy):
    client = connect(start_server(redis_proxy.url).address)
    match_id, tokens = seated(client)

    with client.play_match(match_id, tokens[0]) as play:
        view = first_turn(play)
        redis_proxy.lose_reply_to = view.legal_moves[0].encode()
        play.submit_move(view, view.legal_moves[0])

        assert next(play).seq == client.get_match(match_id).seq == view.seq + 1
    assert redis_proxy.lose_reply_to is None


def test_after_a_callers_timeout_the_asyncio_stream_goes_on(server):
    match = server.api.create()
    view, token = server.api.turn(match)

    async def wait_in_vain_and_move():
        async with (
            AsyncClient(server.address) as client,
            client.play_match(match.id, token, after=view) as play,
        ):
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(play), 0.05)
            await play.submit_move(view, view.legal_moves[0])
            return await anext(play)

    assert in_background(wait_in_vain_and_move()).seq == view.seq + 1
