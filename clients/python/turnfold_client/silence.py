"""Gives up a stream that has fallen silent, though its connection may still answer pings."""

import asyncio
import threading

import grpc

from turnfold_client.errors import TurnfoldError
from turnfold_client.transport import ResponseT, Stream, Transport


async def read_unless_silent(
    transport: Transport, stream: Stream[ResponseT], silence_s: float | None
) -> ResponseT | None:
    """After that long it raises an error that is retried. None waits for ever."""
    if silence_s is None:
        return await stream.read()
    if transport.can_await:
        try:
            async with asyncio.timeout(silence_s):
                return await stream.read()
        except TimeoutError:
            raise TurnfoldError("the stream fell silent", grpc.StatusCode.UNAVAILABLE, "") from None
    timer = threading.Timer(silence_s, stream.cancel)
    timer.daemon = True
    timer.start()
    try:
        return await stream.read()
    finally:
        timer.cancel()
