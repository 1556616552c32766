"""Each size limit is where the docs say. `python -m bench limits` measures what it costs."""

import re

import pytest

from bench.sizes.files import FILE_LIMITS, Files
from bench.sizes.requests import REQUEST_LIMITS, Server

pytestmark = pytest.mark.slow


def check(limit, taker):
    within, past = (limit.send(taker, size) for size in (limit.size, 10 * limit.size))

    assert not re.search(limit.rejection, within), limit.name
    assert re.search(limit.rejection, past), limit.name
    assert "Traceback" not in within + past


def test_a_request_of_ten_times_a_limit_is_rejected_for_that(tmp_path):
    with Server(tmp_path) as server:
        for limit in REQUEST_LIMITS:
            check(limit, server)

        assert "Traceback" not in server.service.servers[0].output


@pytest.mark.parametrize("limit", FILE_LIMITS, ids=lambda limit: limit.name)
def test_a_file_of_ten_times_a_limit_is_rejected_for_that(tmp_path, limit):
    check(limit, Files(tmp_path))
