"""The generated stubs with short names, and no retries to hide a fault."""

import random
from contextlib import contextmanager
from dataclasses import dataclass

import grpc
import pytest
from google.rpc.error_details_pb2 import ErrorInfo
from grpc_status import rpc_status

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1 import operator_service_pb2 as ops
from turnfold.v1 import worker_service_pb2 as jobs
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, Seat
from turnfold.v1.match_service_pb2_grpc import MatchServiceStub
from turnfold.v1.operator_service_pb2_grpc import OperatorServiceStub
from turnfold.v1.worker_service_pb2_grpc import WorkerServiceStub
from turnfold_engine.records.audit import audit
from turnfold_engine.rules.registry import installed_games


def bearing(token):
    return {"metadata": [("authorization", f"Bearer {token}")] if token else [], "timeout": 60}


def seat(kind):
    return {"person": Seat(), "open": Seat(open=True)}.get(kind, Seat(ai=kind))


def reason_of(error):
    info = ErrorInfo()
    assert rpc_status.from_call(error).details[0].Unpack(info)
    assert info.domain == "turnfold"
    return info.reason


@contextmanager
def rejected(code, reason, saying=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert (caught.value.code().name, reason_of(caught.value)) == (code, reason)
    assert saying in caught.value.details()


@dataclass
class Created:
    id: str
    tokens: list
    invitation: str
    creator_token: str = ""


class Api:
    def __init__(self, address="", worker_token="", channel=None):
        own_connection = [("grpc.use_local_subchannel_pool", 1)]
        self.channel = channel or grpc.insecure_channel(address, own_connection)
        self.address = address
        self.stub = MatchServiceStub(self.channel)
        self.worker_stub = WorkerServiceStub(self.channel)
        self.as_worker = bearing(worker_token)

    def create_raw(self, *seats, game="oregon", **fields):
        seats = [seat(s) if isinstance(s, str) else s for s in seats or ["person", "person"]]
        return self.stub.CreateMatch(pb.CreateMatchRequest(game=game, seats=seats, **fields))

    def create(self, *seats, **fields):
        reply = self.create_raw(*seats, **fields)
        return Created(
            reply.view.match_id, list(reply.seat_tokens), reply.invitation, reply.creator_token
        )

    def join(self, match_id, token="", **fields):
        request = pb.JoinMatchRequest(match_id=match_id, **fields)
        return self.stub.JoinMatch(request, **bearing(token))

    def call(self, method, token="", **fields):
        """Any unary call of MatchService or OperatorService."""
        is_operators = hasattr(ops, f"{method}Request")
        stub = OperatorServiceStub(self.channel) if is_operators else self.stub
        request = getattr(ops if is_operators else pb, f"{method}Request")(**fields)
        return getattr(stub, method)(request, **bearing(token))

    def get_later(self, match_id, token=""):
        return self.stub.GetMatch.future(pb.GetMatchRequest(match_id=match_id), **bearing(token))

    def get_raw(self, match_id, token="", **fields):
        return self.stub.GetMatch(pb.GetMatchRequest(match_id=match_id, **fields), **bearing(token))

    def get(self, match_id, token=""):
        return self.get_raw(match_id, token).view

    def move_later(self, view, token, move=None, **fields):
        fields.setdefault("expected_seq", view.seq)
        move = view.legal_moves[0] if move is None else move
        request = pb.SubmitMoveRequest(match_id=view.match_id, move=move, **fields)
        return self.stub.SubmitMove.future(request, **bearing(token))

    def move(self, view, token, move=None, **fields):
        return self.move_later(view, token, move, **fields).result().view

    def watch(self, match_id, token="", **fields):
        request = pb.WatchMatchRequest(match_id=match_id, **fields)
        return self.stub.WatchMatch(request, **bearing(token))

    def export(self, match_id, token=""):
        parts = self.stub.ExportMatch(pb.ExportMatchRequest(match_id=match_id), **bearing(token))
        return "".join(part.text for part in parts)

    def analyze_later(self, match_id, token):
        return self.stub.Analyze.future(pb.AnalyzeRequest(match_id=match_id), **bearing(token))

    def turn(self, match):
        """The view and the token of the seat to move."""
        token = match.tokens[self.get(match.id, match.invitation).to_move]
        return self.get(match.id, token), token

    def play(self, match, moves=10_000, seed=0):
        """Random moves for the people's seats, until the end or an AI's turn."""
        chance = random.Random(seed)
        for _ in range(moves):
            view, token = self.turn(match)
            if not view.legal_moves:
                break
            self.move(view, token, chance.choice(view.legal_moves))
        return self.get(match.id, match.invitation)

    def kinds(self, match_id, token=""):
        """Of the events of a match that is over."""
        return [update.event.WhichOneof("kind") for update in self.watch(match_id, token)]

    def audit(self, match_id, token=""):
        return audit(installed_games(), self.export(match_id, token).encode())

    def is_finished(self, match_id):
        return self.get(match_id).status == MATCH_STATUS_FINISHED

    def claim_later(self, *ais, game="oregon", rules_version=1, wait_ms=0):
        ability = jobs.Ability(game=game, rules_version=rules_version, ais=ais or ["easy"])
        request = jobs.ClaimJobRequest(abilities=[ability], wait_ms=wait_ms)
        return self.worker_stub.ClaimJob.future(request, **self.as_worker)

    def claim(self, *ais, **fields):
        reply = self.claim_later(*ais, **fields).result()
        return reply.job if reply.HasField("job") else None

    def answer(self, job, **fields):
        view = job.view
        usual = {"seat": view.my_seat, "expected_seq": view.seq, "move": view.legal_moves[0]}
        request = jobs.AnswerJobRequest(match_id=view.match_id, **usual | fields)
        reply = self.worker_stub.AnswerJob(request, **self.as_worker)
        return reply.next_job if reply.HasField("next_job") else None

    def give_back(self, job, failed=False):
        request = jobs.ReturnJobRequest(match_id=job.view.match_id, lease=job.lease, failed=failed)
        self.worker_stub.ReturnJob(request, **self.as_worker)
