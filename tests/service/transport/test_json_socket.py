"""The socket's subprotocol turnfold.json, and the JSON that it shares with HTTP."""

import json
import math
from urllib.parse import urlsplit

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed

from tests.support.http import framed, frames, request
from tests.support.manual import blocks
from tests.support.socket import Socket, socket_url
from tests.support.waiting import until
from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import Clock, MatchView
from turnfold_engine.rules.errors import GameFault
from turnfold_engine.views.wire import pack_into
from turnfold_service.transport import framing, websocket
from turnfold_service.transport.encoding import as_json
from turnfold_service.watch import presence

SERVICE = "turnfold.v1.MatchService"
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**53), 2**53)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text('a1.0,]}"\\é'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('1.0,"\\'), inner),
)


class JsonSocket(Socket):
    def __init__(self, url):
        super().__init__(url, subprotocols=["other", "turnfold.json"], close_timeout=0)

    def send(self, **fields):
        self.ws.send(json.dumps(fields))

    def open(self, method, token="", **request):
        self.send(
            callId=next(self._ids), method=f"{SERVICE}/{method}", token=token, request=request
        )

    def read(self):
        text = self.ws.recv(timeout=30)
        assert isinstance(text, str)
        return json.loads(text)


@pytest.fixture
def server(start_server):
    return start_server(http_port=0)


@pytest.fixture
def socket(server, running):
    return running(JsonSocket(socket_url(server)))


def written(board):
    view = MatchView()
    pack_into(view.state, board)
    return json.loads(as_json(view.DESCRIPTOR.full_name, view.SerializeToString()))["state"]


@pytest.mark.parametrize("game", ["oregon", "overland-route", "cinque-terre"])
def test_a_whole_match_reads_as_another_library_writes_it(api, socket, game):
    match = api.create(game=game, clock=Clock(bank_s=600))
    if not api.play(match, moves=60).end_reason:
        api.call("ResignMatch", match.tokens[0], match_id=match.id)

    socket.open("WatchMatch", match.tokens[1], matchId=match.id)

    for update in api.watch(match.id, match.tokens[1]):
        assert socket.read() == {"callId": 1, "response": json_format.MessageToDict(update)}
    assert (socket.read(), socket.ws.subprotocol) == ({"callId": 1, "end": {}}, "turnfold.json")


@given(st.dictionaries(st.text(), VALUES))
def test_a_plug_ins_board_is_plain_json(board):
    assert written(board)["value"] == board


def test_a_whole_number_has_no_point_and_a_text_keeps_its_own():
    assert (
        repr(written({"a": [3, "3.0,", 0.5], "b": 4})["value"]) == "{'a': [3, '3.0,', 0.5], 'b': 4}"
    )
    with pytest.raises(GameFault, match="NaN"):
        written({"a": math.nan})


def test_a_plug_ins_own_message_is_known():
    file = descriptor_pb2.FileDescriptorProto(name="late.proto", package="late", syntax="proto3")
    file.message_type.add(name="Board").field.add(name="top_card", number=1, type="TYPE_STRING")
    described = descriptor_pool.Default().Add(file).message_types_by_name["Board"]

    found = written(message_factory.GetMessageClass(described)(top_card="ace"))

    assert found == {"@type": "type.googleapis.com/late.Board", "topCard": "ace"}


def test_the_manuals_frames_are_what_it_takes_and_gives(socket):
    lines = blocks("docs/guides/socket.md", "jsonl")[0].splitlines()

    for sent, expected in zip(lines[::2], lines[1::2], strict=True):
        socket.ws.send(sent)
        assert socket.read() == json.loads(expected)
    assert len(lines) == 6


def test_a_frame_may_be_written_in_any_way_that_protobufs_json_allows(api, socket):
    view, token = api.turn(api.create())
    move = {"match_id": view.match_id, "expectedSeq": 2.0, "move": view.legal_moves[0]}

    socket.send()
    assert socket.read() == {}
    socket.send(call_id="7", method=f"{SERVICE}/ListKeys", request=None)
    assert socket.read() == {"callId": 7, "response": {}, "end": {}}
    socket.ws.send(["\r\n", json.dumps({"callId": 8.0, "method": f"{SERVICE}/ListKeys"})])
    assert socket.read()["callId"] == 8
    socket.send(callId=9, method=f"{SERVICE}/SubmitMove", token=token, request=move)
    assert socket.read()["response"]["view"]["seq"] == 3


@pytest.mark.parametrize(
    ("fields", "reason", "saying"),
    [
        ({"matchId": "0" * 20}, "MATCH_NOT_FOUND", "no match"),
        ({"matchID": ""}, "MALFORMED_REQUEST", "matchID"),
        ({"matchId": "\ud83c"}, "MALFORMED_REQUEST", "surrogate"),
        ({"matchId": "0" * 66_000}, "MALFORMED_REQUEST", "65,536 bytes"),
        ({"matchId": [0] * 9_000}, "MALFORMED_REQUEST", "values"),
    ],
)
def test_an_error_has_its_reason_as_text_and_leaves_the_socket_open(socket, fields, reason, saying):
    socket.open("GetMatch", **fields)

    end = socket.read()["end"]

    assert (end["reason"], saying in end["message"]) == (reason, True), end
    socket.send()
    assert socket.read() == {}


@pytest.mark.parametrize(
    ("message", "code", "saying"),
    [
        (b"{}", 1003, "text"),
        ("", 1002, "JSON"),
        ("[]", 1002, "object"),
        ('{"callID": 1}', 1002, "callID"),
        ('{"callId": -1}', 1002, "callId"),
        ('{"token": "é' + "é" * 200 + '", "é": 1}', 1002, "no field"),
        ('{"token": ' + "[" * 30_000 + "]" * 30_000 + "}", 1002, "recursion"),
    ],
    ids=range(7),
)
def test_a_broken_frame_closes_the_socket_and_says_why(socket, message, code, saying):
    socket.ws.send(message)

    with pytest.raises(ConnectionClosed) as closed:
        socket.read()

    assert closed.value.rcvd.code == code
    assert saying in closed.value.rcvd.reason


def test_play_match_streams_both_ways(api, socket):
    view, token = api.turn(api.create())

    socket.open("PlayMatch", token, watch={"matchId": view.match_id, "afterSeq": view.seq})
    socket.send(callId=1, request={"move": {"move": view.legal_moves[0], "expectedSeq": view.seq}})

    assert socket.read()["response"]["update"]["view"]["seq"] == view.seq + 1


def test_an_update_is_written_once_for_all_who_share_its_view(server, api, running):
    match = api.create()
    sockets = [running(JsonSocket(socket_url(server))) for _ in range(10)]
    for socket in sockets:
        socket.open("WatchMatch", matchId=match.id, afterSeq=2)
    until(lambda: server.live_watchers == 10)
    before = framing.shared_json.cache_info().misses

    api.play(match, moves=1)

    assert [socket.read()["response"]["seq"] for socket in sockets] == [3] * 10
    assert framing.shared_json.cache_info().misses == before + 1


@pytest.mark.slow
def test_a_stalled_client_is_kept_though_not_as_present_until_its_time_is_up(
    server, api, start_proxy, running, monkeypatch
):
    for name, seconds in {"PING_AFTER_S": 1, "DROP_AFTER_S": 2}.items():
        monkeypatch.setattr(websocket, name, seconds)
    monkeypatch.setattr(presence, "LINGER_S", 0)
    proxy, match = start_proxy(urlsplit(server.inside.http_url).port), api.create()
    socket = running(JsonSocket(f"ws://127.0.0.1:{proxy.port}/turnfold.v1.Socket"))
    socket.open("WatchMatch", match.tokens[0], matchId=match.id, afterSeq=2)
    beats = (list(one.connected) for one in api.watch(match.id, after_seq=2, presence=True))
    assert next(beats) == [0]

    proxy.silences = lambda link: True
    assert next(beats) == []
    proxy.silences = lambda link: False
    socket.send()

    assert (socket.read(), next(beats), server.live_watchers) == ({}, [0], 2)
    monkeypatch.setattr(websocket, "DROP_JSON_AFTER_S", 3)
    proxy.silences = lambda link: True
    until(lambda: server.live_watchers == 1)


def test_over_http_an_errors_reason_is_text(server):
    url, body = f"{server.inside.http_url}/{SERVICE}", json.dumps({"matchId": "0" * 20}).encode()
    binary = framed(pb.GetMatchRequest(match_id="0" * 20).SerializeToString())

    with request(f"{url}/GetMatch", body, content_type="application/json") as reply:
        found = [
            reply.headers["turnfold-reason"],
            json.load(reply)["details"][0]["debug"]["reason"],
        ]
    with request(f"{url}/GetMatch", binary, content_type="application/grpc-web") as reply:
        found.append(reply.headers["turnfold-reason"])
    with request(
        f"{url}/WatchMatch", framed(body), content_type="application/connect+json"
    ) as reply:
        end = json.loads(next(frames(reply))[1])
        found += [
            *end["metadata"]["turnfold-reason"],
            end["error"]["details"][0]["debug"]["reason"],
        ]

    assert found == ["MATCH_NOT_FOUND"] * 5
