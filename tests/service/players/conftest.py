import pytest

from tests.support.identity_provider import IdentityProvider
from tests.support.players import guest


@pytest.fixture
def provider(tmp_path):
    return IdentityProvider(tmp_path)


@pytest.fixture
def pair(api):
    return guest(api), guest(api)
