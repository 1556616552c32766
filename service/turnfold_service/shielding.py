"""Waits for a task that must go on if its caller is cancelled."""

import asyncio
from typing import TypeVar

T = TypeVar("T")


async def shielded(task: asyncio.Task[T]) -> T:
    """Return the task's result. An error that comes after the caller has left is not logged."""
    if not task.done():
        task.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.wait([task])
    return task.result()
