"""Wakes one task. It does less than asyncio.Event, and every move rings several."""

import asyncio


class WakeupEvent:
    __slots__ = ("_sleeper", "is_rung")

    def __init__(self) -> None:
        self.is_rung = False
        self._sleeper: asyncio.Future[None] | None = None

    def ring(self) -> None:
        self.is_rung = True
        if self._sleeper is not None and not self._sleeper.done():
            self._sleeper.set_result(None)

    async def wait(self) -> None:
        """Return at once if it has rung since the last wait."""
        if not self.is_rung:
            self._sleeper = asyncio.get_running_loop().create_future()
            await self._sleeper
        self.is_rung = False

    async def wait_at_most(self, seconds: float) -> None:
        timer = asyncio.get_running_loop().call_later(seconds, self.ring)
        try:
            await self.wait()
        finally:
            timer.cancel()
