"""One address for several servers, as a TCP load balancer gives them."""

import asyncio
import random
from collections.abc import Sequence
from contextlib import suppress

from rig.network import HOST


async def start_balancer(ports: Sequence[int]) -> asyncio.Server:
    """Each connection goes to any of the ports on loopback that takes it."""

    async def serve(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        for port in random.sample(ports, len(ports)):
            # Python 3.11 logs a traceback for each handler that the loop's end cancels.
            with suppress(ConnectionError, asyncio.CancelledError):
                from_server, to_server = await asyncio.open_connection(HOST, port)
                await asyncio.gather(_copy(from_client, to_server), _copy(from_server, to_client))
                break
        to_client.close()

    return await asyncio.start_server(serve, HOST, 0)


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(ConnectionError):
        while data := await reader.read(65_536):
            writer.write(data)
    writer.close()
