"""A slow call is logged under an ID that its caller gets, and a traced move reaches the worker."""

import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import SimpleQueue

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from websockets.sync.client import connect

from tests.support.api import Api, bearing
from tests.support.http import request
from tests.support.monitor import JOB_LEASES
from tests.support.servers import WORKER_TOKEN
from tests.support.waiting import until
from turnfold.v1 import match_service_pb2 as pb
from turnfold_service import observing

TRACE_ID = "0af7651916cd43dd8448eb211c80319c"
PARENT = f"00-{TRACE_ID}-b7ad6b7169203331-01"


def move_of(view, move=None):
    move = move or view.legal_moves[0]
    return pb.SubmitMoveRequest(match_id=view.match_id, move=move, expected_seq=view.seq)


def over_grpc(server, move, token, just_before):
    just_before()
    try:
        _, call = server.api.stub.SubmitMove.with_call(move, **bearing(token))
    except grpc.RpcError as error:
        call = error
    return dict(call.trailing_metadata()).get("turnfold-trace-id")


def over_http(server, move, token, just_before):
    just_before()
    url = f"{server.inside.http_url}/turnfold.v1.MatchService/SubmitMove"
    headers = {"content_type": "application/proto", "authorization": f"Bearer {token}"}
    with request(url, move.SerializeToString(), **headers) as response:
        return response.getheader("turnfold-trace-id")


def over_the_socket(server, move, token, just_before):
    just_before()
    fields = {"matchId": move.match_id, "move": move.move, "expectedSeq": move.expected_seq}
    frame = {"callId": 1, "method": "turnfold.v1.MatchService/SubmitMove", "token": token}
    url = server.inside.http_url.replace("http", "ws") + "/turnfold.v1.Socket"
    with connect(url, subprotocols=["turnfold.json"], proxy=None) as socket:
        socket.send(json.dumps(frame | {"request": fields}))
        return json.loads(socket.recv())["end"].get("traceId")


def in_a_stream(server, move, token, just_before):
    (requests := SimpleQueue()).put(pb.PlayMatchRequest(watch={"match_id": move.match_id}))
    replies = server.api.stub.PlayMatch(iter(requests.get, None), **bearing(token))
    until(lambda: server.live_watchers)
    just_before()
    requests.put(pb.PlayMatchRequest(move=move))
    requests.put(None)
    return next(one.outcome for one in replies if one.HasField("outcome")).trace_id or None


@pytest.mark.parametrize("send", [over_grpc, over_http, over_the_socket, in_a_stream])
@pytest.mark.parametrize(("move", "outcome"), [(None, "OK"), ("fly", "ILLEGAL_MOVE")])
def test_a_slow_call_is_logged_with_its_match_and_an_id_that_the_caller_gets(
    start_server, redis, caplog, send, move, outcome
):
    server = start_server(http_port=0, slow_ms=300)
    view, token = server.api.turn(server.api.create())

    trace_id = send(server, move_of(view, move), token, lambda: redis.client_pause(800))

    (record,) = [one for one in caplog.records if getattr(one, "trace_id", "") == trace_id]
    assert (record.levelno, record.match_id) == (logging.WARNING, view.match_id)
    assert f"of match {view.match_id} was slow" in record.getMessage()
    assert record.getMessage().endswith(f"ms, {outcome}, trace {trace_id}")


@pytest.mark.parametrize("send", [over_grpc, over_http, over_the_socket, in_a_stream])
def test_a_quick_call_leaves_no_trace(start_server, caplog, send):
    server = start_server(http_port=0, slow_ms=60_000)
    view, token = server.api.turn(server.api.create())

    assert (send(server, move_of(view), token, list), caplog.text) == (None, "")


def test_the_log_has_the_callers_own_id_a_new_match_and_no_flood(start_server, caplog, monkeypatch):
    monkeypatch.setattr(observing, "LINES_PER_S", 0.001)
    monkeypatch.setattr(observing, "LINES_AT_ONCE", 3)
    api = start_server(slow_ms=0).api

    match = api.create()
    with pytest.raises(grpc.RpcError):
        api.stub.GetMatch(
            pb.GetMatchRequest(match_id="\nforged"), metadata=[("traceparent", PARENT)]
        )
    api.claim()
    for _ in range(5):
        api.get(match.id)

    lines = [record.getMessage() for record in caplog.records]
    assert [line.partition(" was")[0] for line in lines] == [
        f"CreateMatch of match {match.id}",
        "GetMatch",
        f"GetMatch of match {match.id}",
    ]
    assert lines[1].endswith(TRACE_ID)


@pytest.fixture
def collector():
    """An OTLP collector's address, and each span that it has been sent with its service's name."""
    spans = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            for sent in ExportTraceServiceRequest.FromString(body).resource_spans:
                about = {one.key: one.value.string_value for one in sent.resource.attributes}
                spans.extend((about["service.name"], one) for one in sent.scope_spans[0].spans)
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", spans
        server.shutdown()


@pytest.mark.slow
def test_one_trace_follows_a_move_through_redis_and_another_server_to_the_workers_answer(
    launch, redis, redis_process, collector
):
    endpoint, spans = collector
    variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_BSP_SCHEDULE_DELAY": "50"}
    variables["TURNFOLD_WORKER_TOKEN"] = WORKER_TOKEN
    flags = "--redis", redis_process.url, "--port", "0"
    here, there = (launch("serve", *flags, **variables).ready() for _ in range(2))
    launch("worker", "--server", there.address, "--levels", "easy", **variables)
    api = Api(here.address)
    match = api.create("person", "easy", game="overland-route")
    view, token = api.turn(match)
    metadata = [("authorization", f"Bearer {token}"), ("traceparent", PARENT)]

    _, call = api.stub.SubmitMove.with_call(move_of(view), metadata=metadata)

    def path():
        """The spans from the caller's down to the append of the worker's answer."""
        own = {
            one.span_id: (service, one) for service, one in spans if one.trace_id.hex() == TRACE_ID
        }
        for service, span in own.values():
            found = [(service, span.name)]
            while span.parent_span_id in own:
                service, span = own[span.parent_span_id]
                found.insert(0, (service, span.name))
            if len(found) == 5 and found[-1][1] == "redis append":
                return found
        return None

    assert dict(call.trailing_metadata())["turnfold-trace-id"] == TRACE_ID
    assert until(path) == [
        ("turnfold-server", "SubmitMove"),
        ("turnfold-server", "job waits"),
        ("turnfold-worker", "choose a move"),
        ("turnfold-server", "AnswerJob"),
        ("turnfold-server", "redis append"),
    ]
    assert not any(secret in str(spans) for secret in (token, WORKER_TOKEN, view.legal_moves[0]))
    assert redis.keys(JOB_LEASES) == []
