"""Runs the Lua scripts that lie beside this file."""

import hashlib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import NoScriptError


class Script:
    def __init__(self, redis: Redis, name: str) -> None:
        self._redis = redis
        self.source = (files(__package__) / f"{name}.lua").read_text(encoding="utf-8")
        self._sha = hashlib.sha1(self.source.encode()).hexdigest()

    async def __call__(self, keys: Sequence[str], arguments: Sequence[int | str | bytes]) -> Any:
        try:
            return await self._redis.evalsha(self._sha, len(keys), *keys, *arguments)
        except NoScriptError:
            # redis-py's own Script loads and tries again, and fails if a flush falls in between.
            return await self._redis.eval(self.source, len(keys), *keys, *arguments)
