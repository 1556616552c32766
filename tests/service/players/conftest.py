import pytest

from tests.support.players import Provider, guest


@pytest.fixture
def provider(tmp_path):
    return Provider(tmp_path / "jwks.json")


@pytest.fixture
def pair(api):
    return guest(api), guest(api)
