"""With 1,024 partitions, nothing that is done often visits them all."""

import re
from collections import Counter

import pytest
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from tests.support.monitor import commands_to
from tests.support.outages import NEVER_MS
from tests.support.waiting import until
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, MATCH_STATUS_PLAYING, Clock
from turnfold_service.jobs import ready
from turnfold_service.schema import rotation
from turnfold_service.schema.keys import Keys
from turnfold_service.schema.meta import PARTITIONS_ON_A_CLUSTER

MOST = 1024


@pytest.fixture
def server(start_server):
    return start_server(partitions=MOST)


@pytest.fixture
def no_rounds(monkeypatch):
    """The slow rounds then take one partition at a time, and so find nothing for a test."""
    monkeypatch.setattr(rotation, "PARTITIONS_PER_S", 2)


def visited(commands, kind):
    return {found for one in commands for found in re.findall(rf"tf:{{p(\d+)}}:{kind}", one)}


@pytest.mark.parametrize("partitions", [PARTITIONS_ON_A_CLUSTER, MOST])
@pytest.mark.parametrize("primaries", [3, 6, 8, 16])
def test_they_spread_over_a_cluster_s_primaries(partitions, primaries):
    slots = [key_slot(one.wait_key.encode()) for one in Keys(partitions).partitions]

    shares = Counter(slot * primaries // REDIS_CLUSTER_HASH_SLOTS for slot in slots)

    assert len(shares) == primaries
    assert max(shares.values()) <= 1.2 * partitions / primaries


@pytest.mark.usefixtures("no_rounds")
def test_a_claim_goes_straight_to_the_partition_with_a_job(api, redis):
    matches = {api.create("easy", "easy").id for _ in range(5)}

    with commands_to(redis) as commands:
        claimed = {api.claim().view.match_id for _ in matches}
        assert api.claim() is None

    assert claimed == matches
    assert len(visited(commands, "jobs")) < 50


def test_a_job_whose_offer_was_lost_is_found_on_the_slow_round(api, redis, monkeypatch):
    monkeypatch.setattr(ready, "SWEEP_EARLY_S", ready.SWEEP_EVERY_S)
    match = api.create("easy", "easy")

    assert redis.delete(*redis.keys("*:ready:*"))

    assert until(api.claim).view.match_id == match.id


@pytest.mark.usefixtures("no_rounds")
@pytest.mark.slow
def test_a_clock_runs_out_without_a_sweep_of_them_all(api, redis):
    # A server starts by asking every partition, and has had the answers once a clock has run out.
    first = api.create(clock=Clock(turn_s=1))
    until(lambda: api.is_finished(first.id))

    with commands_to(redis) as commands:
        match = api.create(clock=Clock(turn_s=1))
        until(lambda: api.is_finished(match.id))

    assert len(visited(commands, "deadlines")) < 100


@pytest.mark.slow
def test_a_clock_that_a_dead_server_set_runs_out_on_another(server, start_server):
    other = start_server(poll_ms=NEVER_MS)
    match = server.api.create(clock=Clock(turn_s=1))

    server.stop()

    until(lambda: other.api.is_finished(match.id))


def test_a_list_is_whole_and_in_order_and_visits_only_its_own_matches(api, redis):
    matches = [api.create() for _ in range(12)]
    api.call("ResignMatch", matches[3].tokens[0], match_id=matches[3].id)

    def listed(status):
        pages = [api.call("ListMatches", status=status, page_size=5)]
        while token := pages[-1].next_page_token:
            pages.append(api.call("ListMatches", status=status, page_size=5, page_token=token))
        return [summary for page in pages for summary in page.matches]

    with commands_to(redis) as commands:
        playing, finished = listed(MATCH_STATUS_PLAYING), listed(MATCH_STATUS_FINISHED)

    assert [one.match_id for one in finished] == [matches[3].id]
    assert sorted(one.match_id for one in playing + finished) == sorted(one.id for one in matches)
    times = [one.created_ms for one in playing]
    assert times == sorted(times, reverse=True)
    assert 0 < len(visited(commands, "index")) <= len(matches)


def test_a_store_keeps_its_number_of_partitions(server, start_server, caplog):
    assert len(start_server(partitions=16).app.storage.database.keys.partitions) == MOST
    assert "this store keeps its 1024 partitions" in caplog.text
