"""One connection to one Redis, shared by every caller.

Commands that arrive together leave as one batch, so a busy server makes far fewer round trips
than moves. One task owns the connection, so a cancelled caller cannot leave its reply to the next.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, cast

import hiredis
from redis.asyncio.connection import AbstractConnection
from redis.exceptions import ConnectionError as LostConnection
from redis.exceptions import ReadOnlyError, RedisError, ResponseError
from redis.exceptions import TimeoutError as NoAnswer

from turnfold_service.store.redis.address import TIMEOUT_S

Command: TypeAlias = tuple[str | bytes | int, ...]

# Its published type takes a tuple of one.
pack = cast("Callable[[Command], bytes]", hiredis.pack_command)

REPLICATION_WAIT_MS = 1_000
# WAIT counts only the writes of its own connection, and a read or a repeated append makes none.
TOUCH = "#!lua flags=allow-oom\nreturn redis.call('SET', KEYS[1], '')"


class NotReplicated(RedisError):
    """Too few Redis replicas confirmed in time. The primary may have been replaced."""


class Notice(NamedTuple):
    """A line to publish once its command is done. A batch's lines for one channel go as one."""

    channel: str
    line: str


class Pending(NamedTuple):
    packed: bytes
    reply: asyncio.Future[Any]
    touch_key: str
    notice: Notice | None


class Pipe:
    def __init__(self, connection: AbstractConnection, replica_acks: int = 0) -> None:
        self._connection = connection
        self._replica_acks = replica_acks
        self._loop = asyncio.get_running_loop()
        self._waiting: list[Pending] = []
        self._sender: asyncio.Task[None] | None = None
        self.demotions = 0
        """How often it has found itself connected to a Redis replica."""

    def send(
        self, command: Command, touch_key: str = "", notice: Notice | None = None
    ) -> asyncio.Future[Any]:
        """With a touch key, what the command wrote or saw is replicated before it is answered."""
        reply = self._loop.create_future()
        self._waiting.append(Pending(pack(command), reply, touch_key, notice))
        if self._sender is None:
            self._sender = self._loop.create_task(self._send_all())
        return reply

    async def close(self) -> None:
        # A sender that is cancelled before it starts would leave its callers waiting.
        await asyncio.sleep(0)
        if self._sender:
            self._sender.cancel()
            await asyncio.wait([self._sender])
        await self._connection.disconnect(nowait=True)

    async def _send_all(self) -> None:
        batch: list[Pending] = []
        try:
            while self._waiting:
                batch, self._waiting = self._waiting, []
                for pending, answer in zip(batch, await self._answers(batch), strict=True):
                    _settle(pending.reply, answer)
        finally:
            for pending in batch + self._waiting:
                if not pending.reply.done():
                    pending.reply.set_exception(LostConnection("the connection was closed"))
            self._waiting, self._sender = [], None

    async def _answers(self, batch: Sequence[Pending]) -> Sequence[object]:
        try:
            async with asyncio.timeout(TIMEOUT_S):
                if self._connection.is_connected:
                    try:
                        return await self._exchange(batch)
                    except LostConnection:
                        # It may have died while idle. Every command here is safe to repeat.
                        await self._connection.disconnect(nowait=True)
                return await self._exchange(batch)
        except TimeoutError:
            failure: RedisError = NoAnswer(f"no answer in {TIMEOUT_S} seconds")
        except OSError as error:
            failure = LostConnection(str(error))
        except RedisError as error:
            failure = error
        await self._connection.disconnect(nowait=True)
        return [failure] * len(batch)

    async def _exchange(self, batch: Sequence[Pending]) -> Sequence[object]:
        commands = [pending.packed for pending in batch]
        touched = list({p.touch_key for p in batch if p.touch_key}) if self._replica_acks else []
        if touched:
            commands += [pack(("EVAL", TOUCH, 1, key)) for key in touched]
            commands.append(pack(("WAIT", self._replica_acks, REPLICATION_WAIT_MS)))
        notices = [pending.notice for pending in batch if pending.notice]
        for channel in {notice.channel for notice in notices}:
            lines = "\n".join([notice.line for notice in notices if notice.channel == channel])
            commands.append(pack(("PUBLISH", channel, lines)))
        await self._connection.send_packed_command(b"".join(commands), check_health=False)
        answers: list[Any] = []
        for _ in commands:
            try:
                answers.append(await self._connection.read_response())
            except ResponseError as error:
                answers.append(error)
        if ReadOnlyError in map(type, answers):
            # A managed Redis moves its name to the new primary, and leaves old connections open.
            self.demotions += 1
            await self._connection.disconnect(nowait=True)
        if touched:
            self._withhold_unconfirmed(batch, touched, answers)
        # A notice only saves a wait, so a user who may not publish must not fail the batch.
        return answers[: len(batch)]

    def _withhold_unconfirmed(
        self, batch: Sequence[Pending], touched: Sequence[str], answers: list[Any]
    ) -> None:
        touches = dict(zip(touched, answers[len(batch) :], strict=False))
        acks = answers[len(batch) + len(touched)]
        if isinstance(acks, int) and acks < self._replica_acks:
            acks = NotReplicated(f"{acks} of {self._replica_acks} Redis replicas confirmed")
        for index, pending in enumerate(batch):
            results = (
                (answers[index], touches[pending.touch_key], acks) if pending.touch_key else ()
            )
            answers[index] = next((r for r in results if isinstance(r, RedisError)), answers[index])


def _settle(reply: asyncio.Future[Any], answer: object) -> None:
    if reply.done():
        return
    if isinstance(answer, RedisError):
        reply.set_exception(answer)
    else:
        reply.set_result(answer)
