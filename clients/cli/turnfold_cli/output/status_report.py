"""A service's workers, queues and dead-lettered jobs, in words."""

from collections import defaultdict
from collections.abc import Iterable

from turnfold.v1.operator_service_pb2 import GetStatusResponse, QueueStatus
from turnfold_cli.output.errors import printable
from turnfold_cli.output.listing import local_time, print_columns
from turnfold_common.text import listed

DEAD_LETTERS_SHOWN = 10


def print_status(status: GetStatusResponse) -> None:
    print(printable(f"Durability: {status.durability}."))
    for cause in status.stopped_games:
        print(printable(f"Stopped: {cause}."))
    # A server that is refusing its store has read nothing else from it.
    if status.durability.startswith("play is stopped") and not status.rules:
        return
    print(f"Servers: {status.servers}")
    print(f"Unfinished matches: {status.unfinished_matches}")
    print(f"The feed's lag: {_seconds(status.feed_lag_ms)}")
    if status.HasField("archive_backlog"):
        print(f"Due for the archive: {status.archive_backlog}")
    if status.HasField("redis_memory_share"):
        print(f"Redis's memory: {status.redis_memory_share:.0%} used")
    print(f"\nWorkers: {len(status.workers)}")
    if status.workers:
        rows = [(w.name or "-", _seconds(w.silent_ms), _plays(w.plays)) for w in status.workers]
        print_columns(("NAME", "SILENT", "PLAYS"), rows)
    print(f"\nJobs waiting: {sum(queue.waiting for queue in status.queues)}")
    if status.queues:
        headings = ("GAME", "AI", "FOR", "WAITING", "LEASED", "OLDEST", "WORKERS")
        print_columns(headings, [_queue_row(queue) for queue in status.queues])
    for game, ai in dict.fromkeys((q.game, q.ai) for q in status.queues if not q.workers):
        print(printable(f"Warning: no worker plays {ai} in {game}."))
    print(f"\nDead-lettered jobs: {len(status.failed_jobs)}")
    if shown := status.failed_jobs[:DEAD_LETTERS_SHOWN]:
        jobs = [(local_time(j.time_ms), j.match_id, j.seq, j.game, j.ai) for j in shown]
        print_columns(("WHEN", "MATCH", "EVENT", "GAME", "AI"), jobs)
    if status.failed_jobs[DEAD_LETTERS_SHOWN:]:
        print("--json lists the older ones.")


def _queue_row(queue: QueueStatus) -> tuple[object, ...]:
    audience = "people" if queue.has_people else "unattended"
    oldest = _seconds(queue.oldest_ms) if queue.waiting else "-"
    game = f"{queue.game}:{queue.rules_version}"
    return game, queue.ai, audience, queue.waiting, queue.leased, oldest, queue.workers


def _plays(plays: Iterable[str]) -> str:
    """Games with the same AIs are named together."""
    ais_by_game, games_by_ais = defaultdict(list), defaultdict(list)
    for entry in sorted(plays, key=_in_natural_order):
        game, version, ai = entry.split(":", 2)
        ais_by_game[f"{game}:{version}"].append(ai)
    for game, ais in ais_by_game.items():
        games_by_ais[listed(ais)].append(game)
    return "; ".join(f"{ais} in {', '.join(games)}" for ais, games in games_by_ais.items())


def _in_natural_order(entry: str) -> tuple[str, int, str]:
    stem = entry.rstrip("0123456789")
    return stem, len(entry), entry


def _seconds(duration_ms: int) -> str:
    return f"{duration_ms / 1000:.1f} s"
