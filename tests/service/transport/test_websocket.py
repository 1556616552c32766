import gc
import socket as sockets
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import grpc
import pytest
from picows import WSMsgType
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from tests.support.certificates import make_certificate
from tests.support.servers import BACKEND_TOKEN
from tests.support.socket import Socket, socket_url
from tests.support.waiting import until
from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.socket_pb2 import ClientFrame
from turnfold_service.transport import socket_calls, websocket

LIST_KEYS = "turnfold.v1.MatchService/ListKeys"


@pytest.fixture
def server(start_server):
    return start_server(http_port=0, cors_origins=["https://app.example"])


@pytest.fixture
def socket(server, running):
    return running(Socket(socket_url(server)))


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        list(iter(socket.read, None))
    return closed.value.rcvd.code


def refusal(url, **settings):
    with pytest.raises(InvalidStatus) as refused, Socket(url, **settings):
        pass
    return refused.value.response.status_code, refused.value.response.body.decode()


def move_for(view):
    return pb.SubmitMoveRequest(
        match_id=view.match_id, move=view.legal_moves[0], expected_seq=view.seq
    )


def test_calls_give_what_grpc_gives_and_each_has_its_own_token(api, socket):
    match = api.create()

    for token in (*match.tokens, ""):
        frame = socket.call(pb.GetMatchRequest(match_id=match.id), token)

        assert pb.GetMatchResponse.FromString(frame.response) == api.get_raw(match.id, token)
        assert frame.HasField("end")
        assert frame.end.code == 0


def test_an_error_ends_its_call_and_not_the_socket(api, socket):
    view, token = api.turn(api.create())

    wrong = socket.call(move_for(view), "wrong").end
    socket.send(call_id=7, method="turnfold.v1.MatchService/Cheat")
    unknown = socket.read().end
    socket.send(call_id=7, method="turnfold.v1.MatchService/GetMatch", request=b"\xff")
    garbled = socket.read().end
    socket.send(call_id=7, method=LIST_KEYS, request=bytes(65 * 1024))
    large = socket.read().end

    assert (wrong.code, wrong.reason) == (grpc.StatusCode.UNAUTHENTICATED.value[0], "WRONG_TOKEN")
    assert (unknown.reason, "Cheat" in unknown.message) == ("UNKNOWN_METHOD", True)
    assert garbled.reason == large.reason == "MALFORMED_REQUEST"
    assert "65,536 bytes" in large.message
    assert socket.call(move_for(view), token).end.code == 0


def test_watches_share_a_socket_and_end_with_it_or_when_cancelled(server, api, socket):
    matches = [api.create() for _ in range(20)]
    calls = [socket.open(pb.WatchMatchRequest(match_id=one.id, after_seq=2)) for one in matches]
    until(lambda: server.live_watchers == 20)
    socket.send(call_id=calls[0], cancel=True)
    until(lambda: server.live_watchers == 19)

    for match in matches:
        api.play(match, moves=1)
    frames = [socket.read() for _ in matches[1:]]

    told = {one.call_id: pb.WatchMatchResponse.FromString(one.response).view for one in frames}
    assert [told[call].match_id for call in calls[1:]] == [one.id for one in matches[1:]]
    socket.ws.close()
    until(lambda: server.app.rate_limiter.streams.total == 0)
    until(lambda: server.app.rate_limiter.sockets.total == 0)


def test_a_closed_sockets_calls_are_freed_without_the_garbage_collector(server, api):
    def calls():
        return sum(type(one) is socket_calls.Call for one in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        with Socket(socket_url(server)) as other:
            other.open(pb.WatchMatchRequest(match_id=api.create().id))
            until(lambda: server.live_watchers and calls() == 1)
        until(lambda: calls() == 0)
    finally:
        gc.enable()


@pytest.mark.parametrize("length", [0, 125, 126, 2**16 - 1, 2**16])
@pytest.mark.parametrize("kind", ["BINARY", "TEXT"])
def test_a_message_of_any_length_is_framed_as_another_library_does_it(length, kind):
    framed = websocket.framed(WSMsgType[kind], message := bytes(length))

    assert framed == Frame(Opcode[kind], message).serialize(mask=False)


def test_a_moves_reply_and_its_update_share_a_write(server, api, socket, monkeypatch):
    together, framed = [], websocket.framed
    monkeypatch.setattr(
        websocket, "framed", lambda kind, one: together.append(one) or framed(kind, one)
    )
    view, token = api.turn(api.create())
    watch = socket.open(pb.WatchMatchRequest(match_id=view.match_id, after_seq=view.seq), token)
    until(lambda: server.live_watchers == 1)

    move = socket.open(move_for(view), token)
    frames = [socket.read(), socket.read()]

    assert [frame.call_id for frame in frames] == [move, watch]
    assert together == [frame.SerializeToString() for frame in frames]


def test_play_match_streams_both_ways(api, socket):
    view, token = api.turn(api.create())
    watch = pb.WatchMatchRequest(match_id=view.match_id, after_seq=view.seq)
    call_id = socket.open(pb.PlayMatchRequest(watch=watch), token)

    request = pb.PlayMatchRequest(move=move_for(view))
    socket.send(call_id=call_id, request=request.SerializeToString())

    response = pb.PlayMatchResponse.FromString(socket.read().response)
    assert response.update.event.moved.move == view.legal_moves[0]
    assert api.get(view.match_id).seq == view.seq + 1


def test_a_stream_sends_only_what_it_has_credit_for(api, socket):
    match = api.create()
    last = api.play(match)
    call_id = socket.open(pb.WatchMatchRequest(match_id=match.id), credit=3)

    first = [socket.read() for _ in range(3)]
    # A fourth update would come before these replies.
    for _ in range(3):
        socket.call(pb.GetMatchRequest(match_id=match.id))
    socket.send(call_id=call_id, credit=1000)
    rest = [socket.read() for _ in range(last.seq - 3)]

    seqs = [pb.WatchMatchResponse.FromString(frame.response).seq for frame in first + rest]
    assert seqs == list(range(1, last.seq + 1))
    assert socket.read_end().code == 0


def test_a_socket_has_only_so_many_calls_open(api, socket, monkeypatch):
    monkeypatch.setattr(socket_calls, "MAX_OPEN_CALLS", 3)
    watch = pb.WatchMatchRequest(match_id=api.create().id, after_seq=2)
    calls = [socket.open(watch) for _ in range(3)]

    assert socket.call(pb.ListKeysRequest()).end.reason == "RATE_LIMITED"
    socket.send(call_id=calls[0], cancel=True)
    assert socket.call(pb.ListKeysRequest()).end.code == 0


def test_requests_that_pile_up_end_their_call(api, socket):
    match = api.create()
    request = pb.PlayMatchRequest(watch=pb.WatchMatchRequest(match_id=match.id))
    call_id = socket.open(request, match.tokens[0], credit=1)

    move = pb.PlayMatchRequest(move=pb.SubmitMoveRequest(move="nonsense")).SerializeToString()
    for _ in range(200):
        socket.send(call_id=call_id, request=move)

    assert socket.read_end().reason == "RATE_LIMITED"


def test_fragments_are_put_together_and_an_empty_frame_is_answered(socket):
    data = ClientFrame(call_id=1, method=LIST_KEYS).SerializeToString()

    socket.ws.send([data[:5], data[5:9], data[9:]])
    assert socket.read().call_id == 1
    socket.send()
    assert socket.ws.recv(timeout=30) == b""


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("{}", 1003),
        (b"\xff\xff", 1002),
        (ClientFrame(method=LIST_KEYS).SerializeToString(), 1002),
        (bytes(80_000), 1009),
        ([bytes(40_000)] * 2, 1009),
    ],
    ids=["text", "garbled", "no ID", "large", "large in fragments"],
)
def test_a_message_that_breaks_the_framing_closes_the_socket(socket, message, code):
    try:
        socket.ws.send(message)
    except ConnectionClosed as closed:
        found = closed.rcvd.code
    else:
        found = close_code(socket)

    assert found == code


def test_an_id_in_use_closes_the_socket(api, socket):
    call_id = socket.open(pb.WatchMatchRequest(match_id=api.create().id))

    socket.send(call_id=call_id, method=LIST_KEYS)

    assert close_code(socket) == 1002


def test_only_our_own_pages_and_the_listed_origins_may_connect(start_server):
    origins = ["https://app.example"]
    server = start_server(http_port=0, cors_origins=origins, client_header="x-forwarded-for")
    url, own = socket_url(server), server.inside.http_url
    proxied = {"origin": "https://play.example", "x-forwarded-host": "play.example"}
    proxied["x-forwarded-for"] = "192.0.2.1"

    for headers in ({"origin": own}, {"origin": "https://APP.example"}, proxied):
        with Socket(url, additional_headers=headers) as socket:
            assert socket.call(pb.ListKeysRequest()).end.code == 0
    for origin in ("https://other.example", "null", f"{own}.other.example"):
        status, advice = refusal(url, origin=origin)
        assert (status, "--cors-origins" in advice) == (403, True)


def test_a_url_with_a_query_is_refused(server):
    status, advice = refusal(socket_url(server) + "?token=secret")

    assert (status, "Tokens go in its frames" in advice) == (404, True)


def test_the_limits_count_a_socket_and_its_calls_but_not_the_backends(start_server):
    limits = {"calls_per_s": 3, "watchers_per_client": 1, "client_header": "x-forwarded-for"}
    url = socket_url(start_server(http_port=0, **limits))
    first, second = ({"additional_headers": {"x-forwarded-for": f"192.0.2.{n}"}} for n in (1, 2))

    with Socket(url, **first) as socket:
        assert refusal(url, **first) == (429, "one address may have 1 sockets open; close one\n")
        reasons = {socket.call(pb.ListKeysRequest()).end.reason for _ in range(50)}
        exempt = {socket.call(pb.ListKeysRequest(), BACKEND_TOKEN).end.reason for _ in range(50)}
        with Socket(url, **second) as other:
            assert other.call(pb.ListKeysRequest()).end.code == 0

    assert (reasons, exempt) == ({"", "RATE_LIMITED"}, {""})


def test_it_has_the_http_ports_tls(start_server, tmp_path):
    certificate, key = make_certificate(tmp_path)
    server = start_server(http_port=0, tls_cert=certificate, tls_key=key)

    with Socket(socket_url(server), ssl=ssl.create_default_context(cafile=certificate)) as socket:
        assert pb.ListGamesResponse.FromString(socket.call(pb.ListGamesRequest()).response).games


@pytest.mark.slow
def test_a_peer_that_falls_silent_is_dropped_and_one_that_answers_is_kept(
    server, api, socket, start_proxy, monkeypatch
):
    monkeypatch.setattr(websocket, "PING_AFTER_S", 1)
    monkeypatch.setattr(websocket, "DROP_AFTER_S", 3)
    proxy = start_proxy(urlsplit(server.inside.http_url).port)
    watch = pb.WatchMatchRequest(match_id=api.create().id, after_seq=2)

    with Socket(f"ws://127.0.0.1:{proxy.port}/turnfold.v1.Socket", close_timeout=0) as cut_off:
        cut_off.open(watch)
        until(lambda: server.live_watchers == 1)
        proxy.silences = lambda link: True
        until(lambda: server.live_watchers == 0)

    assert socket.call(pb.ListKeysRequest()).end.code == 0


@pytest.mark.slow
def test_a_client_that_does_not_read_is_owed_a_bounded_amount(server, monkeypatch):
    paused = []
    pause = websocket.Socket.pause_writing
    monkeypatch.setattr(websocket.Socket, "pause_writing", lambda s: (paused.append(s), pause(s)))
    address = urlsplit(server.inside.http_url)
    handshake = (
        "GET /turnfold.v1.Socket HTTP/1.1\r\nHost: [::1]\r\nUpgrade: websocket\r\n"
        "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    )
    pings = (b"\x89\xfd" + bytes(4 + 125)) * 1000

    with sockets.create_connection((address.hostname, address.port), timeout=1) as raw:
        raw.sendall(handshake.encode())
        assert b" 101 " in raw.recv(1000)
        deadline = time.monotonic() + 60
        with pytest.raises(TimeoutError):  # noqa: PT012
            while not paused or time.monotonic() < deadline:
                raw.sendall(pings)

        # Its last read may have brought all that the kernel held, which is up to 6 MB.
        assert paused[0]._ws.underlying_transport.get_write_buffer_size() < 10_000_000


def test_a_stopping_server_ends_its_streams_and_then_says_that_it_is_going(server, api, socket):
    socket.open(pb.WatchMatchRequest(match_id=api.create().id, after_seq=2))
    until(lambda: server.live_watchers == 1)

    with ThreadPoolExecutor() as threads:
        stopping = threads.submit(server.stop)

        assert socket.read_end().reason == "SHUTTING_DOWN"
        assert close_code(socket) == 1001
        stopping.result()
