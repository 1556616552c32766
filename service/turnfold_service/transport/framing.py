"""The socket's two forms of frame. protos/turnfold/v1/socket.proto describes both."""

import json
from functools import lru_cache
from typing import Protocol

from google.protobuf import json_format
from google.protobuf.message import DecodeError
from picows import WSMsgType

from turnfold.v1.socket_pb2 import CallEnd, ClientFrame, ServerFrame
from turnfold_engine.rules.errors import RequestError
from turnfold_engine.views.wire import nested
from turnfold_service.transport.decoding import Json
from turnfold_service.transport.encoding import as_json
from turnfold_service.transport.methods import Method
from turnfold_service.transport.statuses import code_of, message_of

JSON_SUBPROTOCOL = "turnfold.json"
CACHED_IDS = 1_024
# A match's watchers are all woken at once, so an update need not be kept for long.
CACHED_UPDATES = 64
RESPONSE_FIELD = ServerFrame.RESPONSE_FIELD_NUMBER
SUCCESS = ServerFrame(end=CallEnd()).SerializeToString()
COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class BrokenFraming(Exception):
    """The client's frames cannot be trusted from here on."""


class Framing(Protocol):
    """Reads a ClientFrame, and writes each kind of ServerFrame."""

    message_type: WSMsgType
    other_type_advice: str
    pong: bytes
    no_request: bytes | Json

    def read(self, message: bytes) -> tuple[ClientFrame, bytes | Json | None]:
        """Return the frame and its request, which the method decodes once it admits the call."""

    def only_response(
        self, call_id: int, method: Method, response: bytes, trace_id: str
    ) -> bytes: ...

    def next_response(self, call_id: int, method: Method, response: bytes) -> bytes: ...

    def end(self, call_id: int, error: RequestError | None, trace_id: str = "") -> bytes: ...


class BinaryFraming:
    """The frames of a socket with no subprotocol."""

    message_type = WSMsgType.BINARY
    other_type_advice = f"send binary messages, or connect with the subprotocol {JSON_SUBPROTOCOL}"
    pong = b""
    no_request: bytes | Json = b""

    def read(self, message: bytes) -> tuple[ClientFrame, bytes | None]:
        try:
            frame = ClientFrame.FromString(message)
        except DecodeError:
            raise BrokenFraming("each message must be one ClientFrame") from None
        return frame, frame.request if frame.HasField("request") else None

    def only_response(self, call_id: int, method: Method, response: bytes, trace_id: str) -> bytes:
        end = ServerFrame(end=_end_of(None, trace_id)).SerializeToString() if trace_id else SUCCESS
        return _id_field(call_id) + nested(RESPONSE_FIELD, response) + end

    def next_response(self, call_id: int, method: Method, response: bytes) -> bytes:
        return _id_field(call_id) + nested(RESPONSE_FIELD, response)

    def end(self, call_id: int, error: RequestError | None, trace_id: str = "") -> bytes:
        return ServerFrame(call_id=call_id, end=_end_of(error, trace_id)).SerializeToString()


class JsonFraming:
    """The frames of the subprotocol turnfold.json."""

    message_type = WSMsgType.TEXT
    other_type_advice = "send text messages, each one ClientFrame in JSON"
    pong = b"{}"
    no_request: bytes | Json = Json(b"")

    def read(self, message: bytes) -> tuple[ClientFrame, Json | None]:
        try:
            fields = json.loads(message.decode("utf-8-sig"))
            if not isinstance(fields, dict):
                raise BrokenFraming("a ClientFrame in JSON is an object")
            request = fields.pop("request", None)
            frame = json_format.ParseDict(fields, ClientFrame())
            if request is None:
                return frame, None
            # Half of a surrogate pair goes back into its escape, and so fails only its own call.
            return frame, Json(COMPACT.encode(request).encode(errors="backslashreplace"))
        except (json_format.ParseError, ValueError, RecursionError) as error:
            raise BrokenFraming(f"not a ClientFrame in JSON: {error}") from None

    def only_response(self, call_id: int, method: Method, response: bytes, trace_id: str) -> bytes:
        text = as_json(method.response_name, response)
        end = b'"traceId":"%s"' % trace_id.encode() if trace_id else b""
        return b'{"callId":%d,"response":%s,"end":{%s}}' % (call_id, text, end)

    def next_response(self, call_id: int, method: Method, response: bytes) -> bytes:
        text = shared_json(method.response_name, response)
        return b'{"callId":%d,"response":%s}' % (call_id, text)

    def end(self, call_id: int, error: RequestError | None, trace_id: str = "") -> bytes:
        end = json_format.MessageToDict(_end_of(error, trace_id))
        return COMPACT.encode({"callId": call_id, "end": end}).encode()


BINARY: Framing = BinaryFraming()
JSON: Framing = JsonFraming()
# All who share a view are handed the same bytes, so it is written as JSON once.
shared_json = lru_cache(CACHED_UPDATES)(as_json)


@lru_cache(CACHED_IDS)
def _id_field(call_id: int) -> bytes:
    """Return the start of a ServerFrame, to which its other encoded fields are added."""
    return ServerFrame(call_id=call_id).SerializeToString()


def _end_of(error: RequestError | None, trace_id: str) -> CallEnd:
    end = CallEnd(trace_id=trace_id)
    if error is not None:
        end.code, end.reason, end.message = code_of(error), error.reason, message_of(error)
    return end
