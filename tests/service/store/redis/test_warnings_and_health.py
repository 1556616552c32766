from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from bench.rig.store import Store
from tests.support.outages import is_serving
from tests.support.waiting import until


def probe(server, path):
    try:
        with build_opener(ProxyHandler({})).open(server.inside.metrics_url + path) as reply:
            return reply.status
    except HTTPError as error:
        return error.code


@pytest.mark.parametrize(
    ("settings", "replica_acks", "saying"),
    [
        (["maxmemory-policy allkeys-lru"], 0, "will evict whole matches"),
        (["appendonly no"], 0, "no append-only file"),
        (["appendfsync everysec"], 0, "lacks appendfsync always"),
        ([], 1, "has 0 replicas"),
    ],
)
def test_a_setting_that_loses_data_gets_its_warning(
    running, serve, tmp_path, caplog, settings, replica_acks, saying
):
    serve(running(Store(tmp_path, settings=settings)).url, replica_acks=replica_acks)

    (warning,) = [message for message in caplog.messages if message.startswith("Redis at")]
    assert saying in warning


@pytest.mark.parametrize(
    "settings", [["maxmemory-policy volatile-lru"], ['rename-command CONFIG ""']]
)
def test_a_safe_redis_gets_no_warning(running, serve, tmp_path, caplog, settings):
    serve(running(Store(tmp_path, settings=settings)).url)

    assert not [message for message in caplog.messages if message.startswith("Redis at")]


def test_too_few_acks_for_the_replicas_and_a_url_of_a_replica_get_warnings(
    running, serve, tmp_path, caplog
):
    store = running(Store(tmp_path, replicas=2))
    serve(store.url, replica_acks=2).api.create()
    assert "Redis at" not in caplog.text

    serve(store.url, replica_acks=1)
    assert "has 2 replicas and only 1 must confirm" in caplog.text

    serve(store.access.url(store.nodes[1:2]))
    assert "is a Redis replica" in caplog.text


def test_health_and_readiness_follow_redis_and_liveness_does_not(running, serve, tmp_path):
    (node,) = (store := running(Store(tmp_path))).nodes
    server = serve(store.url, metrics_port=0)

    def health():
        return is_serving(server), probe(server, "/readyz"), probe(server, "/livez")

    until(lambda: health() == (True, 200, 200))
    node.kill()
    until(lambda: health() == (False, 503, 200))
    node.start()
    until(lambda: health() == (True, 200, 200))
