"""What Prometheus is told of one pool. docs/guides/operations.md lists each metric."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

JOB_BUCKETS_S = (0.001, 0.01, 0.1, 0.25, 0.5, 1, 2, 4)


class PoolMetrics:
    """The jobs and the faults of a pool's workers."""

    def __init__(self, count_suspects: Callable[[], int]) -> None:
        self.registry = registry = CollectorRegistry()
        self._job_seconds = Histogram(
            "turnfold_worker_job_seconds",
            "How long jobs kept a worker thinking.",
            ["game"],
            buckets=JOB_BUCKETS_S,
            registry=registry,
        )
        self.replacements = Counter(
            "turnfold_worker_replacements",
            "Workers that had to be replaced.",
            ["game", "cause"],
            registry=registry,
        )
        Gauge(
            "turnfold_worker_suspect_games", "Games that are kept apart.", registry=registry
        ).set_function(count_suspects)

    def count_job(self, game: str, seconds: float) -> None:
        self._job_seconds.labels(game).observe(seconds)
