import signal
from types import SimpleNamespace

import pytest

from tests.support.clients import blocking_async_client
from turnfold_client import Client


# Over the socket the blocking client runs the asyncio one's transport, so it tries both.
@pytest.fixture(params=["sync", "asyncio", "socket"])
def kind(request):
    return request.param


@pytest.fixture
def start_server(start_server, request):
    """For a test over the socket, a server's address and port are those of its HTTP port."""
    if "kind" not in request.fixturenames or request.getfixturevalue("kind") != "socket":
        return start_server

    def start(*arguments, port=0, **settings):
        server = start_server(*arguments, http_port=port, **settings)
        server.address = server.inside.http_url.removeprefix("http://")
        server.port = int(server.address.rpartition(":")[2])
        return server

    return start


@pytest.fixture
def unmasked(monkeypatch):
    """The socket's frames get a mask of zeros, so that a proxy can read them."""
    monkeypatch.setattr("websockets.frames.secrets", SimpleNamespace(token_bytes=bytes))


@pytest.fixture
def connect(kind, unmasked):
    clients = []

    def connect(address, **settings):
        create = blocking_async_client if kind == "asyncio" else Client
        clients.append(create(f"ws://{address}" if kind == "socket" else address, **settings))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


@pytest.fixture
def ctrl_c_raises():
    """A shell has its background jobs ignore SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
