import pytest

from tests.support.clients import blocking_async_client
from turnfold_client import Client


@pytest.fixture(params=[Client, blocking_async_client], ids=["sync", "asyncio"])
def connect(request):
    clients = []
    yield lambda *a, **settings: clients.append(request.param(*a, **settings)) or clients[-1]
    for client in clients:
        client.close()
