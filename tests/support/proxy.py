"""A proxy on loopback, in front of a server that the test started, which can misbehave."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from tests.support.servers import background_loop, in_background


@dataclass
class Link:
    sent: bytes = b""
    """All that the client has sent on this connection."""
    lose_next_reply: bool = False


class Proxy:
    def __init__(self, target):
        """The target is a Unix socket's path, or a port on loopback."""
        self.target = target
        self._writers = []
        self.links = []
        self.connections = 0
        self.request_delay_s = 0
        self.reply_delay_s = 0
        self.silences = lambda link: False
        """Connections for which this holds stay open, and carry nothing."""
        self.lose_reply_to = None
        """The next request with these bytes gets through, and its connection is then cut."""
        self.loses_reply = lambda: False
        """A reply for which this holds is dropped, and its connection is cut."""
        self._server = in_background(asyncio.start_server(self._serve, "127.0.0.1", 0))
        self.port = self._server.sockets[0].getsockname()[1]

    def cut(self):
        """Close the connections that are open."""

        async def cut():
            while self._writers:
                self._writers.pop().close()

        in_background(cut())

    def close(self):
        background_loop().call_soon_threadsafe(self._server.close)
        self.cut()

    async def _serve(self, from_client, to_client):
        self.connections += 1
        try:
            if isinstance(self.target, int):
                from_server, to_server = await asyncio.open_connection("127.0.0.1", self.target)
            else:
                from_server, to_server = await asyncio.open_unix_connection(self.target)
        except OSError:
            to_client.close()
            return
        link = Link()
        self.links.append(link)
        self._writers += [to_client, to_server]
        await asyncio.gather(
            self._requests(link, from_client, to_server),
            self._replies(link, from_server, to_client),
        )

    async def _requests(self, link, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                if self.lose_reply_to and self.lose_reply_to in data:
                    self.lose_reply_to, link.lose_next_reply = None, True
                if self.request_delay_s:
                    await asyncio.sleep(self.request_delay_s)
                if not self.silences(link):
                    writer.write(data)
                link.sent += data
        writer.close()

    async def _replies(self, link, reader, writer):
        with suppress(ConnectionError):
            while (data := await reader.read(65536)) and not link.lose_next_reply:
                if self.loses_reply():
                    break
                await asyncio.sleep(self.reply_delay_s)
                if not self.silences(link):
                    writer.write(data)
        writer.close()
