"""What reaches a server: cursors and page tokens, the socket's frames, and gRPC-Web text."""

import asyncio
import base64
import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress

from google.protobuf.descriptor import FieldDescriptor, MethodDescriptor
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from fuzz.service import ANY_MATCH, Service, running_service
from fuzz.target import Target
from turnfold.v1 import match_service_pb2, operator_service_pb2, worker_service_pb2
from turnfold.v1.socket_pb2 import ClientFrame
from turnfold_client import TurnfoldError

METHODS = [
    method
    for module in (match_service_pb2, worker_service_pb2, operator_service_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
]
TEXTS = {"match_id": ANY_MATCH, "game": "oregon", "move": "pass", "ai": "easy"}
HANDSHAKE = (
    b"GET /turnfold.v1.Socket HTTP/1.1\r\nHost: [::1]\r\nUpgrade: websocket\r\n"
    b"Connection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
JSON_HANDSHAKE = HANDSHAKE[:-2] + b"Sec-WebSocket-Protocol: turnfold.json\r\n\r\n"
TEXT, BINARY, CLOSE = 0x81, 0x82, 0x88
BETWEEN_FRAMES = b"\xff\xff"
# An idle stream and a claim rightly say nothing for longer.
QUIET_S = 0.05


@contextmanager
def cursors() -> Iterator[Target]:
    """The first byte picks the feed or the list, and whose."""
    with running_service() as service:

        async def send(data: bytes) -> str:
            choice, text = int.from_bytes(data[:1]), data[1:].decode(errors="replace")
            token = service.tokens["guest" if choice & 1 else "backend"]
            with suppress(TimeoutError, TurnfoldError):
                if choice & 2:
                    return await _page_after(service, token, text, my_turn=bool(choice & 1))
                feed = service.client.watch_events(token, cursor=text, heartbeats=True)
                async with asyncio.timeout(10 * QUIET_S), aclosing(feed):
                    return (await anext(feed)).cursor
            return ""

        check = service.checking(send)
        check(b"")
        given = [bytes([n]) + service.run(send(bytes([n]))).encode() for n in range(2)]
        yield Target(check, [*given, b"\2" + b"0f" * 16, b"\3" + b"0f" * 16])


@contextmanager
def socket() -> Iterator[Target]:
    """An input is WebSocket frames, each its first byte and its payload."""
    with running_service() as service:

        async def send(data: bytes) -> None:
            frames = [
                _frame(part[0], _with_real_token(service, part[1:]))
                for part in data.split(BETWEEN_FRAMES)
                if part
            ]
            await _send_frames(service, HANDSHAKE, frames)

        seeds = [
            bytes([BINARY]) + _call(method, token).SerializeToString()
            for method in METHODS
            for token in ("seat", "guest", "worker", "operator")
        ]
        more = bytes([BINARY]) + ClientFrame(call_id=1, credit=1, request=b"").SerializeToString()
        seeds += [seed + BETWEEN_FRAMES + more for seed in seeds[::4]]
        seeds.append(b"\x02" + seeds[0][1:9] + BETWEEN_FRAMES + b"\x80" + seeds[0][9:])
        yield Target(service.checking(send), seeds)


@contextmanager
def json_socket() -> Iterator[Target]:
    """An input is as for the binary socket."""
    with running_service() as service:

        async def send(data: bytes) -> None:
            for name, token in service.tokens.items():
                data = data.replace(f'"token": "{name}"'.encode(), f'"token": "{token}"'.encode())
            frames = [_frame(part[0], part[1:]) for part in data.split(BETWEEN_FRAMES) if part]
            await _send_frames(service, JSON_HANDSHAKE, frames)

        seeds = [
            bytes([TEXT]) + _call_in_json(method, token)
            for method in METHODS
            for token in ("seat", "guest", "worker", "operator")
        ]
        more = bytes([TEXT]) + b'{"callId": 1, "credit": 1, "request": {"move": {"move": "pass"}}}'
        seeds += [seed + BETWEEN_FRAMES + more for seed in seeds[::4]]
        seeds.append(b"\x01" + seeds[0][1:9] + BETWEEN_FRAMES + b"\x80" + seeds[0][9:])
        yield Target(service.checking(send), seeds)


@contextmanager
def grpc_web_text() -> Iterator[Target]:
    """The first byte picks the method, and whether the rest is yet to be put in base64."""
    with running_service() as service:

        async def send(data: bytes) -> None:
            number, is_binary = divmod(int.from_bytes(data[:1]), 2)
            body = base64.b64encode(data[1:]) if is_binary else data[1:]
            head = (
                f"POST /{_path(METHODS[number % len(METHODS)])} HTTP/1.1\r\nHost: [::1]\r\n"
                f"Content-Type: application/grpc-web-text\r\nContent-Length: {len(body)}\r\n"
                f"Authorization: Bearer {service.tokens['seat']}\r\nConnection: close\r\n\r\n"
            )
            async with _connected(service) as (reader, writer):
                writer.write(head.encode() + body)
                with suppress(TimeoutError):
                    async with asyncio.timeout(QUIET_S):
                        reply = await reader.read()
                    assert not re.match(rb"HTTP/1.1 5", reply), reply

        seeds = []
        for number, method in enumerate(METHODS):
            request = _call(method, "").request
            body = len(request).to_bytes(5) + request
            seeds += [bytes([2 * number + 1]) + body, bytes([2 * number]) + base64.b64encode(body)]
        yield Target(service.checking(send), seeds)


async def _send_frames(service: Service, handshake: bytes, frames: list[bytes]) -> None:
    async with _connected(service) as (reader, writer):
        writer.write(handshake)
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"".join(frames))
        # The calls in those frames get as far as a later one does.
        await service.client.list_keys()
        await _page_after(service, "", "")
        writer.write(_frame(CLOSE, b""))
        await reader.read()


async def _page_after(service: Service, token: str, position: str, *, my_turn: bool = False) -> str:
    request = match_service_pb2.ListMatchesRequest(
        page_token=position, my_turn=my_turn, page_size=1
    )
    page = await service.client._connection.call(
        request, match_service_pb2.ListMatchesResponse, token
    )
    return page.next_page_token


@asynccontextmanager
async def _connected(
    service: Service,
) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
    reader, writer = await asyncio.open_connection("127.0.0.1", service.http_port)
    try:
        with suppress(ConnectionError):
            yield reader, writer
    finally:
        writer.transport.abort()


def _frame(first_byte: int, payload: bytes) -> bytes:
    """Masked with zeros."""
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
    return bytes([first_byte]) + length + bytes(4) + payload


def _with_real_token(service: Service, payload: bytes) -> bytes:
    with suppress(DecodeError):
        if (frame := ClientFrame.FromString(payload)).token in service.tokens:
            frame.token = service.tokens[frame.token]
            return frame.SerializeToString()
    return payload


def _path(method: MethodDescriptor) -> str:
    return f"{method.containing_service.full_name}/{method.name}"


def _call(method: MethodDescriptor, token: str) -> ClientFrame:
    request = GetMessageClass(method.input_type)()
    _fill_in(request)
    return ClientFrame(
        call_id=1, method=_path(method), token=token, request=request.SerializeToString()
    )


def _call_in_json(method: MethodDescriptor, token: str) -> bytes:
    frame = _call(method, token)
    request = GetMessageClass(method.input_type).FromString(frame.request)
    return json.dumps(MessageToDict(frame) | {"request": MessageToDict(request)}).encode()


def _fill_in(message: Message) -> None:
    """So that a small change to the bytes is a change to some field's value."""
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.message_type and field.message_type.GetOptions().map_entry:
            continue
        if field.message_type:
            for inner in (value.add(), value.add()) if field.is_repeated else (value,):
                _fill_in(inner)
        elif field.name in TEXTS and not field.is_repeated:
            setattr(message, field.name, TEXTS[field.name])
        elif field.type == FieldDescriptor.TYPE_UINT32 and not field.is_repeated:
            setattr(message, field.name, 2)
