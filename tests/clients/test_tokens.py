"""Tokens that expire, functions that replace them, and the header that carries them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clients import blocking_async_client
from tests.support.identity_provider import IdentityProvider
from tests.support.servers import OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Seat
from turnfold_client import TurnfoldError


@pytest.fixture
def provider(tmp_path):
    return IdentityProvider(tmp_path)


@pytest.fixture
def server(start_server, provider):
    return start_server(**provider.settings, heartbeat_ms=50)


class Giving:
    """Each of its tokens in turn, and then the last for ever."""

    def __init__(self, *tokens):
        self.tokens, self.calls = tokens, 0

    def __call__(self):
        self.calls += 1
        return self.tokens[min(self.calls, len(self.tokens)) - 1]


def adas_match(client):
    return client.create_match("oregon", [Seat(player_id="ada"), "bot:absent"]).view


@pytest.mark.slow
@pytest.mark.parametrize("call", ["list_matches", "watch_events"])
@pytest.mark.parametrize("kind", ["sync", "asyncio"])
def test_a_function_that_keeps_giving_an_expired_token_is_given_up_on(
    connect, server, provider, call
):
    token = Giving(provider.token("ada", lifetime_s=-3600))

    with pytest.raises(TurnfoldError) as caught:
        next(getattr(connect(server.address), call)(token=token))

    assert (caught.value.reason, token.calls) == ("TOKEN_EXPIRED", 4)


@pytest.mark.slow
def test_a_play_stream_outlives_its_token(connect, server, provider):
    client = connect(server.address, token=provider.token("ada"))
    view = adas_match(client)
    token = Giving(provider.token("ada", lifetime_s=2), provider.token("ada"))
    stream = client.play_match(view.match_id, token, after=view)

    with ThreadPoolExecutor(1) as pool:
        update = pool.submit(next, stream)
        until(lambda: token.calls == 2)
        client.submit_move(view, view.legal_moves[0])

        assert update.result(timeout=30).seq == view.seq + 1


def test_the_asyncio_client_awaits_a_coroutine_function(server, provider):
    async def token():
        return await asyncio.to_thread(provider.token, "ada")

    with blocking_async_client(server.address, token=token) as client:
        assert adas_match(client).my_seat == 0


def test_a_functions_own_error_reaches_the_caller(connect, server):
    def token():
        raise ConnectionError("the identity provider is away")

    with pytest.raises(ConnectionError, match="identity provider"):
        connect(server.address).get_status(token)


@pytest.mark.parametrize("kind", ["sync", "asyncio"])
def test_the_token_can_go_in_a_header_of_its_own(connect, server, start_proxy):
    proxy = start_proxy(server.port)
    client = connect(f"127.0.0.1:{proxy.port}", token_header="turnfold-token")

    assert client.get_status(OPERATOR_TOKEN).unfinished_matches == 0

    (link,) = proxy.links
    assert (b"turnfold-token" in link.sent, b"Bearer" in link.sent) == (True, False)
    with pytest.raises(ValueError, match="token_header"):
        connect(server.address, token_header="cookie")
