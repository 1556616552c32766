import pytest


@pytest.fixture
def store(redis, redis_process):
    return ["--redis", redis_process.url]
