"""The receipts that the terminal table keeps."""

import json
import re

import pytest

from tests.support.forgery import KEY
from tests.support.processes import turnfold


@pytest.mark.slow
def test_the_table_keeps_a_receipt_that_the_service_later_contradicts(
    start_server, redis, tmp_path
):
    server = start_server(signing_key=KEY)
    flags = ["--server", server.address, "--data", tmp_path]
    said = turnfold("play", "overland-route", "Ada", "Bo", *flags, typed="rotate d1\nquit\n").stdout
    match_id = re.search(r"match (\w+)", said)[1]
    receipt = (tmp_path / f"receipts/{match_id}.json").read_text()
    assert json.loads(receipt)["receipt"]["seq"] == 5

    redis.xdel(*redis.keys("*match*"), "5-0")
    resumed = turnfold("play", "--match", match_id, *flags, typed="quit\n")

    assert "lost or changed moves" in resumed.stdout
    assert [file.read_text() for file in tmp_path.glob(f"receipts/{match_id}-*")] == [receipt]
