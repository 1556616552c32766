"""A worker: asks the service for a job, searches, and answers. It sees one seat's view."""

import logging
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import grpc

from turnfold.v1 import worker_service_pb2 as pb
from turnfold.v1.worker_service_pb2_grpc import WorkerServiceStub
from turnfold_ai.levels import LEVELS, choose_action
from turnfold_client import TurnfoldError
from turnfold_client.errors import from_grpc
from turnfold_client.transport import CALL_TIMEOUT_S, CHANNEL_OPTIONS, WORTH_RETRYING, bearer
from turnfold_engine import Rng
from turnfold_engine.packing import imagine
from turnfold_engine.registry import Registry

T = TypeVar("T")

CLAIM_WAIT_MS = 20_000
RETRY_PAUSE_S = 0.25
RETURN_TIMEOUT_S = 0.5
# A turn's first decision usually matters most, and nobody knows how many will follow it.
SHARE_OF_TIME_LEFT = 0.5
OVERTAKEN = ("STALE_SEQ", "MATCH_OVER", "MATCH_NOT_FOUND")

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, address: str, token: str, games: Registry) -> None:
        self._address = address
        self._stub = WorkerServiceStub(
            grpc.insecure_channel(address, list(CHANNEL_OPTIONS.items()))
        )
        self._metadata = bearer(token)
        self._games = games
        self._abilities = [
            pb.Ability(game=game.name, rules_version=game.rules_version, ais=list(LEVELS))
            for game in games.every_version()
        ]

    def run(self, on_ready: Callable[[], None]) -> None:
        """Work until interrupted. Raises TurnfoldError if the service will not have us."""
        request = pb.ClaimJobRequest(abilities=self._abilities)
        while True:
            response = self._call(self._stub.ClaimJob, request)
            if not request.wait_ms:
                on_ready()
                request.wait_ms = CLAIM_WAIT_MS
            if response.HasField("job"):
                self._play_turn(response.job)

    def _play_turn(self, job: pb.Job) -> None:
        budget_ms: float = LEVELS[job.ai].turn_ms
        try:
            while True:
                started = time.monotonic()
                move = self._think(job, min(budget_ms, job.time_left_ms) * SHARE_OF_TIME_LEFT)
                used_ms = (time.monotonic() - started) * 1000
                budget_ms -= used_ms
                response = self._answer(job, move, max(int(job.time_left_ms - used_ms), 0))
                if not response.HasField("next_job"):
                    return
                job = response.next_job
        except KeyboardInterrupt:
            self._give_back(job, failed=False)
            raise
        except Exception as error:
            if not (isinstance(error, TurnfoldError) and error.reason in OVERTAKEN):
                logger.exception("%s match %s: the job failed", job.view.game, job.view.match_id)
                self._give_back(job, failed=True)

    def _think(self, job: pb.Job, think_ms: float) -> str:
        game = self._games.exactly(job.view.game, job.view.rules_version)
        state = imagine(game, job.view.state)
        action = choose_action(game, state, LEVELS[job.ai], think_ms, Rng(secrets.randbits(64)))
        return game.action_text(state, action)

    def _answer(self, job: pb.Job, move: str, time_left_ms: int) -> pb.AnswerJobResponse:
        request = pb.AnswerJobRequest(
            match_id=job.view.match_id,
            seat=job.view.my_seat,
            expected_seq=job.view.seq,
            move=move,
            request_id=secrets.token_hex(8),
            time_left_ms=time_left_ms,
        )
        return self._call(self._stub.AnswerJob, request)

    def _give_back(self, job: pb.Job, *, failed: bool) -> None:
        request = pb.ReturnJobRequest(match_id=job.view.match_id, lease=job.lease, failed=failed)
        # If this fails, the lease runs out instead.
        with suppress(grpc.RpcError):
            self._stub.ReturnJob(request, metadata=self._metadata, timeout=RETURN_TIMEOUT_S)

    def _call(self, method: Callable[..., T], request: object) -> T:
        """Outlast any outage. A full store is one too: the same request will succeed later."""
        has_warned = False
        while True:
            try:
                return method(request, metadata=self._metadata, timeout=CALL_TIMEOUT_S)
            except grpc.RpcError as error:
                refusal = from_grpc(error, self._address)
                if refusal.code not in WORTH_RETRYING and refusal.reason != "STORE_FULL":
                    raise refusal from None
                if not has_warned:
                    logger.warning("%s; trying again until it is back", refusal)
                    has_warned = True
                time.sleep(RETRY_PAUSE_S)
