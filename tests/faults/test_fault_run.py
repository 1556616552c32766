"""Short forms of `python -m bench faults`, and proof that its checks can fail."""

from collections import Counter
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from bench.fault_run import injections as inject
from bench.fault_run.ledger import Acknowledged, Ledger, check
from bench.fault_run.run import TABLES, run
from bench.rig.cluster import Cluster
from bench.rig.sentinel import Sentinel
from tests.support.players import follow, read_until
from turnfold_engine.records.record import read_record, record_lines
from turnfold_engine.records.signatures import public_key_of
from turnfold_engine.rules.registry import installed_games

KEY = Ed25519PrivateKey.generate()
# Long enough that a busy machine causes no failover of its own.
GIVEN_UP_MS = 2_000


def check_run(folder, store, *faults):
    report = run(folder, store, 1, Counter(faults), seed=1)

    assert report.problems == []
    assert report.stalls.keys() == {fault.__name__ for fault in faults}
    assert report.counts["matches"] >= TABLES
    assert report.counts["moves acknowledged"] == report.counts["moves by person"] > TABLES
    assert report.counts["moves by ai"] > 0


@pytest.mark.slow
def test_fifty_matches_outlast_faults_on_sentinel(tmp_path):
    check_run(
        tmp_path,
        Sentinel(tmp_path, sentinels=1, down_after_ms=GIVEN_UP_MS),
        inject.terminate_server,
        inject.freeze_worker,
        inject.fill_redis,
        inject.kill_redis,
        inject.fail_over_lagging,
    )


@pytest.mark.slow
def test_fifty_matches_outlast_faults_on_a_cluster(tmp_path):
    check_run(
        tmp_path,
        Cluster(tmp_path, replicas=1, node_timeout_ms=GIVEN_UP_MS),
        inject.kill_server,
        inject.flush_scripts,
        inject.move_slot,
        inject.fail_over_dead,
    )


@pytest.mark.slow
def test_without_acks_the_run_finds_the_moves_that_a_failover_lost(tmp_path):
    store = Sentinel(tmp_path, sentinels=1, down_after_ms=GIVEN_UP_MS)
    report = run(tmp_path, store, 0, {inject.fail_over_lagging: 1}, 1)

    kinds = Counter(kind for kind, _ in report.problems)
    assert kinds["lost"] >= inject.MOVES_UNREPLICATED
    assert kinds["rewritten"] > 0
    assert not kinds["unsound"]


@pytest.fixture
def honest(start_server):
    api = start_server(signing_key=KEY).api
    ledger = Ledger((match := api.create(game="overland-route")).id)
    while (turn := api.turn(match))[0].legal_moves:
        view = turn[0]
        api.move(*turn, view.legal_moves[-1])
        ledger.acknowledged.append(Acknowledged(view.my_seat, view.legal_moves[-1], view.hash))
    ledger.seen = {0: [(update.seq, update.view.hash) for update in api.watch(match.id)]}
    ledger.in_feed = [event.summary.seq for event in read_until(follow(api), "ended")]
    ledger.record = api.export(match.id).encode()
    return ledger


def test_each_check_of_a_match_can_fail(honest):
    def found(**changes):
        problems = check(replace(honest, **changes), public_key_of(KEY), Counter())
        return {kind for kind, _ in problems}

    moves, updates = honest.acknowledged, honest.seen[0]
    history = read_record(installed_games(), honest.record).history
    stopped = b"".join(record_lines(history[:4], KEY))

    assert found() == set()
    assert found(acknowledged=[*moves, moves[0]._replace(move="another")]) == {"lost"}
    assert found(acknowledged=moves[1:]) == {"doubled"}
    assert found(seen={0: updates[:3] + updates[4:]}) == {"gap"}
    assert found(seen={0: updates[:-1]}) == {"gap"}
    assert found(seen={0: updates[:4] + updates[3:]}) == {"repeat"}
    assert found(seen={0: [(1, updates[1][1]), *updates[1:]]}) == {"rewritten"}
    assert found(in_feed=honest.in_feed * 2) == set()
    assert found(in_feed=honest.in_feed[:-1]) == found(in_feed=honest.in_feed[::-1]) == {"feed"}
    assert found(record=stopped, acknowledged=moves[:2], seen={}) == {"stuck"}
    assert found(record=b"".join(record_lines(history))) == {"unsound"}
    assert "unsound" in found(record=honest.record.replace(b'"seat":1', b'"seat":0', 1))
