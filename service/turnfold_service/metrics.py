"""What Prometheus is told. docs/guides/monitoring.md lists each metric."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from functools import cache
from itertools import chain
from operator import add
from typing import NamedTuple, TypeAlias

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily, Metric, Sample

from turnfold.v1.operator_service_pb2 import GetStatusResponse, QueueStatus
from turnfold_engine.match.events import Ended, Moved
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import RequestError
from turnfold_service.errors import log_game_fault

CALL_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
# Over several processes these take the least value, these the greatest, and all others the sum.
LEAST = ("_created", "turnfold_store_up", "process_start_time_seconds", "_timestamp_seconds")
GREATEST = ("turnfold_feed_reader_lag_seconds", "turnfold_stopped_games")
FAULTS = ("SERVICE_FAULT", "GAME_FAULT", "DAMAGED_LOG")
# A plug-in words its own endings, and each wording costs Prometheus a series.
MAX_ENDINGS = 500

Families: TypeAlias = list[Metric]

logger = logging.getLogger(__name__)


class Metrics:
    """One server's Prometheus metrics."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.call_seconds = Histogram(
            "turnfold_call_seconds",
            "How long unary calls took.",
            ["method"],
            buckets=CALL_BUCKETS_S,
            registry=registry,
        )
        self._errors = Counter(
            "turnfold_refusals", "Rejected calls.", ["method", "reason"], registry=registry
        )
        events = Counter("turnfold_events", "Events appended.", ["type"], registry=registry)
        self._events = cache(lambda kind: events.labels(kind.__struct_config__.tag))
        self._fallbacks = Counter(
            "turnfold_fallback_moves",
            "Moves played for a job that kept failing.",
            registry=registry,
        )
        self._stalls = Counter(
            "turnfold_slow_rules_seconds",
            "Time for which slow moves stalled the server.",
            ["game"],
            registry=registry,
        )
        self._endings = Counter(
            "turnfold_endings", "Matches that ended.", ["game", "reason"], registry=registry
        )
        self._known_endings: set[tuple[str, str]] = set()
        self._faults = Counter(
            "turnfold_faults", "Calls that met a fault or a damaged log.", registry=registry
        )
        self.archived = Counter("turnfold_archived", "Matches archived.", registry=registry)
        self.slow_calls = Counter(
            "turnfold_slow_calls", "Calls that took over --slow-ms.", registry=registry
        )
        self.reader_lag = Gauge(
            "turnfold_feed_reader_lag_seconds",
            "How far the slowest reader of the feed is behind.",
            registry=registry,
        )
        self.stopped_games = Gauge(
            "turnfold_stopped_games", "Games whose rules the store disowns.", registry=registry
        )
        self.watchers = Gauge("turnfold_watchers", "Open streams.", registry=registry)
        self.store_up = Gauge("turnfold_store_up", "1 if Redis answers.", registry=registry)
        self.of_other_processes: Callable[[], Awaitable[Families]] | None = None
        """It gives the sum of the other processes' metrics."""

    async def exposition(self, pool: GetStatusResponse | None) -> bytes:
        """Return the text for /metrics. The pool is None if it could not be read from Redis."""
        others = await self.of_other_processes() if self.of_other_processes else []
        families = added(list(self.registry.collect()), others)
        return generate_latest(_Collected([*families, *(_pool_metrics(pool) if pool else ())]))

    def follow_certificate(self, expiry_s: Callable[[], float]) -> None:
        name = "turnfold_certificate_expiry_timestamp_seconds"
        Gauge(name, "When the certificate expires.", registry=self.registry).set_function(expiry_s)

    def count_event(self, match: Match) -> None:
        self._events(type(event := match.event)).inc()
        if isinstance(event, Moved) and event.by == "fallback":
            self._fallbacks.inc()
        elif isinstance(event, Ended):
            game, known = match.game.name, self._known_endings
            if len(known) < MAX_ENDINGS:
                known.add((game, event.reason))
            reason = event.reason if (game, event.reason) in known else "other"
            self._endings.labels(game, reason).inc()

    def count_stall(self, game: str, match_id: str, seconds: float) -> None:
        self._stalls.labels(game).inc(seconds)
        message = "%s match %s: the rules took %.0f ms for a move, while every other call waited"
        logger.warning(message, game, match_id, 1000 * seconds, extra={"match_id": match_id})

    def count_error(self, method: str, error: RequestError) -> None:
        log_game_fault(error)
        self._errors.labels(method, error.reason).inc()
        self._faults.inc(error.reason in FAULTS)


class _Collected(NamedTuple):
    """Metrics that have been collected already, in the form that Prometheus's exposition takes."""

    families: Families

    def collect(self) -> Families:
        return self.families


def added(*of_each_process: Families) -> Families:
    """Add up the metrics of several processes."""
    sums: dict[str, tuple[Metric, dict[object, Sample]]] = {}
    for family in chain(*of_each_process):
        empty = Metric(family.name, family.documentation, family.type)
        _, samples = sums.setdefault(family.name, (empty, {}))
        for sample in family.samples:
            key, value = (sample.name, *sorted(sample.labels.items())), sample.value
            if earlier := samples.get(key):
                combine = min if sample.name.endswith(LEAST) else add
                value = (max if sample.name in GREATEST else combine)(earlier.value, value)
            samples[key] = sample._replace(value=value)
    for family, samples in sums.values():
        family.samples = list(samples.values())
    return [family for family, _ in sums.values()]


def _pool_metrics(pool: GetStatusResponse) -> Iterator[Metric]:
    yield GaugeMetricFamily("turnfold_workers", "Worker processes.", len(pool.workers))
    yield GaugeMetricFamily(
        "turnfold_unfinished_matches", "Matches open or playing.", pool.unfinished_matches
    )
    lag_s = pool.feed_lag_ms / 1000
    yield GaugeMetricFamily("turnfold_feed_lag_seconds", "The oldest event not yet fed.", lag_s)
    if pool.HasField("archive_backlog"):
        due = pool.archive_backlog
        yield GaugeMetricFamily("turnfold_archive_backlog", "Matches due for the archive.", due)
    if pool.HasField("redis_memory_share"):
        share = pool.redis_memory_share
        yield GaugeMetricFamily("turnfold_redis_memory_ratio", "The fullest primary's.", share)
    groups: dict[tuple[str, ...], list[QueueStatus]] = {}
    # A queue that a worker plays is reported even when empty, so that a scaler sees 0.
    for game, _, ai in {tuple(p.split(":", 2)) for one in pool.workers for p in one.plays}:
        groups |= {(game, ai, "people"): [], (game, ai, "unattended"): []}
    for queue in pool.queues:
        # Anybody may make up a bot's name, and each label costs Prometheus a series.
        ai = "bot" if queue.ai.startswith("bot:") and not queue.workers else queue.ai
        audience = "people" if queue.has_people else "unattended"
        groups.setdefault((queue.game, ai, audience), []).append(queue)
    labels = ["game", "ai", "audience"]
    waiting = GaugeMetricFamily("turnfold_jobs_waiting", "Jobs with no worker.", labels=labels)
    leased = GaugeMetricFamily("turnfold_jobs_leased", "Jobs being worked on.", labels=labels)
    oldest = GaugeMetricFamily("turnfold_oldest_job_seconds", "The longest wait.", labels=labels)
    for group, queues in sorted(groups.items()):
        waiting.add_metric(group, sum(queue.waiting for queue in queues))
        leased.add_metric(group, sum(queue.leased for queue in queues))
        oldest.add_metric(group, max((queue.oldest_ms for queue in queues), default=0) / 1000)
    yield from (waiting, leased, oldest)
