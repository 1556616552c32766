"""A real Prometheus fires each alert under its fault, and answers the dashboard's queries."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import grpc
import pytest
import yaml

from examples.high_card import HighCard
from rig.certificate import make_certificate
from rig.example_games import EXAMPLES, example_games
from rig.process import free_port
from tests.support.api import Api
from tests.support.containers import DEPLOY
from tests.support.players import follow
from tests.support.processes import ROOT
from tests.support.servers import BACKEND_TOKEN, WORKER_TOKEN
from tests.support.waiting import until
from turnfold_engine.rules.registry import Registry, installed_games
from turnfold_service.schema.keys import FEED_SHARDS, MEMORY

pytestmark = pytest.mark.slow

HARMFUL = ROOT / "rig/harmful"
RULES = (DEPLOY / "monitoring/alerts.yaml").read_text()
ALERTS = {rule["alert"] for rule in yaml.safe_load(RULES)["groups"][0]["rules"]}
NO_READING_AHEAD = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]


class Prometheus:
    """It has the rules as they are shipped, but with seconds for their minutes."""

    def __init__(self, launch, folder):
        self._targets = folder / "targets.json"
        self._targets.write_text("[]")
        hurried = re.sub(r"\[\d+m]", "[10s]", re.sub(r"for: \d+m", "for: 4s", RULES))
        (folder / "alerts.yaml").write_text(hurried)
        discovery = [{"files": [str(self._targets)], "refresh_interval": "200ms"}]
        config = {
            "global": {"scrape_interval": "500ms", "evaluation_interval": "250ms"},
            "rule_files": ["alerts.yaml"],
            "scrape_configs": [{"job_name": "turnfold", "file_sd_configs": discovery}],
        }
        (folder / "prometheus.yaml").write_text(yaml.safe_dump(config))
        self._address = f"127.0.0.1:{free_port()}"
        running = launch(
            *("--config.file", folder / "prometheus.yaml", "--storage.tsdb.path", folder / "tsdb"),
            *("--web.listen-address", self._address),
            command="prometheus",
        )
        until(lambda: "Server is ready" in running.output)

    def scrape(self, *urls):
        self._targets.write_text(
            json.dumps([{"targets": [url.rpartition("/")[2] for url in urls]}])
        )
        until(lambda: len(self.query("count_over_time(up[1m]) > 2 and up == 1")) == len(urls))

    def query(self, expression):
        url = f"http://{self._address}/api/v1/query?{urlencode({'query': expression})}"
        with build_opener(ProxyHandler({})).open(url) as response:
            return json.load(response)["data"]["result"]

    @property
    def has_fired(self):
        firing = self.query('max_over_time(ALERTS{alertstate="firing"}[1h])')
        return {one["metric"]["alertname"] for one in firing}


def test_each_alert_fires_under_its_fault_and_not_before(
    start_server, launch, redis, tmp_path, monkeypatch
):
    for folder in (HARMFUL, EXAMPLES / "connect-four"):
        monkeypatch.syspath_prepend(folder)
    crashing = import_module("harmful_games").Crashes()
    prometheus, archive, fired = Prometheus(launch, tmp_path), tmp_path / "archive", set()
    games = Registry([*installed_games().every_version(), HighCard(), crashing])
    settings = {"metrics_port": 0, "games": games, "archive": str(archive), "archive_after_s": 0}
    server = start_server(**settings, slow_ms=1_000)
    api, probes = server.api, f"127.0.0.1:{free_port()}"
    variables = example_games(EXAMPLES, tmp_path, HARMFUL)
    flags = "--server", server.address, "--probes", probes, "--games", "crashes,overland-route"
    launch(
        "worker", *flags, "--levels", "easy", TURNFOLD_WORKER_TOKEN=WORKER_TOKEN, **variables
    ).ready()
    redis.config_set("maxmemory", "1gb")
    urls = [server.inside.metrics_url, probes]
    prometheus.scrape(*urls)
    api.create("bot:absent", "person")
    list(api.watch(api.create("easy", "easy", game="overland-route").id))
    until(lambda: prometheus.query("turnfold_archived_total > 0"))

    def expect(*alerts):
        """Wait for these. No other may have fired, apart from those before."""
        assert fired.isdisjoint(alerts)
        fired.update(alerts)
        until(lambda: prometheus.has_fired >= set(alerts), timeout_s=60)
        assert prometheus.has_fired == fired

    expect()

    # These three take ten seconds to show, and so begin together.
    stalled = follow(Api(channel=grpc.insecure_channel(server.address, NO_READING_AHEAD)))
    labels = {f"{n:064}": "x" * 256 for n in range(16)}
    for _ in range(40):
        api.call("CreateMatch", BACKEND_TOKEN, game="oregon", seats=[{}, {}], labels=labels)
    until(lambda: prometheus.query("turnfold_feed_reader_lag_seconds > 1"))
    for shard in range(FEED_SHARDS):
        redis.set(f"tf:{{f{shard}}}:feed", "not a stream")
    api.create("hard", "person")
    expect("TurnfoldFeedReaderLags", "TurnfoldFeedLags", "TurnfoldPeopleWaitForTheAI")
    stalled.cancel()
    redis.delete(*redis.keys("tf:{f*}:feed"))

    api.create("easy", "easy", game="crashes")
    expect("TurnfoldGameHarmsWorkers", "TurnfoldFallbackMoves")

    (stream,) = redis.keys(f"*:match:{(damaged := api.create()).id}")
    redis.xadd(stream, {"hash": b"x" * 32, "event": "{}"}, id="3-0")
    with suppress(grpc.RpcError):
        api.get(damaged.id)
    expect("TurnfoldFaults")

    redis.client_pause(1_500)
    with ThreadPoolExecutor(30) as threads:
        list(threads.map(lambda _: api.call("ListMatches"), range(30)))
    expect("TurnfoldSlowCalls")

    redis.config_set("maxmemory", int(1.15 * redis.info("memory")["used_memory"]))
    expect("TurnfoldRedisFilling")
    redis.config_set("maxmemory", "1gb")

    tls = make_certificate(tmp_path)
    redis.hset(MEMORY, "rules:high-card:1", redis.hget(MEMORY, "rules:oregon:1"))
    other = start_server(**settings, tls_cert=tls.chain, tls_key=tls.key)
    prometheus.scrape(*urls, other.inside.metrics_url)
    expect("TurnfoldCertificateExpires", "TurnfoldGameStopped")

    dashboard = json.loads((DEPLOY / "monitoring/dashboard.json").read_text())
    for target in (target for panel in dashboard["panels"] for target in panel["targets"]):
        assert prometheus.query(target["expr"].replace("$__rate_interval", "5m")), target

    archive.rename(tmp_path / "out-of-reach")
    api.call("ResignMatch", (match := api.create()).tokens[0], match_id=match.id)
    expect("TurnfoldArchiveStuck")

    other.stop()
    expect("TurnfoldDown")

    redis.flushall()
    expect("TurnfoldPlayStopped")
    assert fired == ALERTS


def test_the_manual_says_what_to_do_about_each_alert():
    assert (
        set(re.findall(r"`(Turnfold[A-Z]\w+)`", (ROOT / "docs/guides/monitoring.md").read_text()))
        == ALERTS
    )
