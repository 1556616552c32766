"""Finds the Redis that an operator's command should work on, and starts it if need be."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from turnfold_cli.environment import data_folder
from turnfold_cli.output.errors import CommandError, printable
from turnfold_engine.rules.registry import installed_games
from turnfold_local.redis_process import running_redis
from turnfold_service.admin.upkeep import Upkeep
from turnfold_service.store.redis.connection import Connection


@contextmanager
def redis_url(arguments: Namespace, *, may_create: bool = False) -> Iterator[str]:
    folder = data_folder(arguments)
    if url := arguments.redis or folder.announced("redis"):
        yield url
    elif may_create or (folder.path / "redis").is_dir():
        with folder.locked() as lock, running_redis(folder.path, lock) as redis:
            yield redis.url
    else:
        raise CommandError(f"no matches are kept in {folder.path}; give --data or --redis", 2)


def complain(message: str) -> None:
    print(f"turnfold: {printable(message)}", file=sys.stderr)


def upkeep_on(connection: Connection) -> Upkeep:
    return Upkeep(connection, installed_games(), complain)


def report(arguments: Namespace, upkeep: Upkeep, meanings: Mapping[str, str]) -> int:
    """Print the counts, the first always, and return the exit status."""
    counts = {name: upkeep.counts[name] for name in [*meanings, "failed"]}
    if arguments.json:
        print(json.dumps(counts))
    else:
        for index, (name, count) in enumerate(counts.items()):
            if count or not index:
                print(f"{count} {meanings.get(name, 'failed, and left as they were')}")
    return 1 if counts["failed"] else 0
