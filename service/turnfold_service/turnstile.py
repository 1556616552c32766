"""Lets tasks that have the same key through one at a time, in the order in which they came."""

import asyncio
from collections.abc import Hashable
from weakref import WeakValueDictionary


class Turnstile:
    """A key's lock lasts only while somebody holds it or waits for it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def __getitem__(self, key: Hashable) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())
