"""A worker: asks the service for a job, searches, and answers. It sees one seat's view."""

import logging
import math
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

import grpc
from google.protobuf.message import Message

from turnfold.v1 import worker_service_pb2 as pb
from turnfold.v1.match_pb2 import RatedMove
from turnfold_ai.levels import LEVELS
from turnfold_ai.search.driver import Budget, evaluator_for, think
from turnfold_client import TurnfoldError
from turnfold_client.blocking import run
from turnfold_client.connection import Connection
from turnfold_client.grpc_transport import BlockingGrpcTransport
from turnfold_client.retries import RetryBudget
from turnfold_client.tokens import checked_token
from turnfold_client.transport import ResponseT
from turnfold_engine import Rng, State
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import Registry
from turnfold_engine.views.packing import state_from_view

CLAIM_WAIT_MS = 20_000
LAST_CALL_S = 0.5
LAST_REPLY_S = 0.1
MAX_NAME_LENGTH = 100
ANALYSIS_MS = 1_000
MOVES_ANALYSED = 5
# A hint costs as much as a decision of this level, so the same workers take both.
ANALYST = "hard"
# Keeps the answer inside the lease when little of the turn's time is left.
SHARE_OF_TIME_LEFT = 0.75
OVERTAKEN = ("STALE_SEQ", "MATCH_OVER", "MATCH_NOT_FOUND")
# The same request will succeed later.
RETRYABLE_REASONS = ("STORE_FULL", "RATE_LIMITED")

logger = logging.getLogger(__name__)


class Worker:
    def __init__(
        self,
        address: str,
        token: str,
        games: Registry,
        pace_ms: int,
        levels: Collection[str] = LEVELS,
        credentials: grpc.ChannelCredentials | None = None,
    ) -> None:
        """Against people a decision takes its whole budget, and `pace_ms` at least, unless 0."""
        budget = RetryBudget(
            math.inf, math.inf, reasons=RETRYABLE_REASONS, on_first_retry=_log_outage
        )
        self._connection = Connection(BlockingGrpcTransport(address, credentials), budget)
        self._levels = levels
        self._token = checked_token(token)
        self._games = games
        self._pace_ms = pace_ms
        self._stopping = threading.Event()
        self._held: list[threading.Thread] = []
        self._latest_job: pb.Job | None = None

    def run(self, on_ready: Callable[[], None]) -> None:
        """Work until interrupted. Raises TurnfoldError if the server rejects the worker."""
        faults: SimpleQueue[BaseException] = SimpleQueue()

        def work() -> None:
            try:
                self._work(on_ready)
            except BaseException as fault:
                faults.put(fault)

        # An interrupt that lands inside gRPC's code can hang it, so this thread only waits.
        working = threading.Thread(target=work, daemon=True)
        try:
            working.start()
            raise faults.get()
        finally:
            self._stop(working)

    def _stop(self, working: threading.Thread) -> None:
        self._stopping.set()
        self._connection.budget.exhaust()
        # A reply on its way may bring a job, which would otherwise wait for its lease to run out.
        working.join(LAST_REPLY_S)
        deadline = time.monotonic() + LAST_CALL_S
        for thread in self._held:
            thread.join(deadline - time.monotonic())
        if self._latest_job:
            # This does nothing if it has been answered.
            self._give_back(self._latest_job, failed=False)
        run(self._connection.close())

    def _work(self, on_ready: Callable[[], None]) -> None:
        name = f"{socket.gethostname()}/{os.getpid()}"
        request = pb.ClaimJobRequest(worker_name=name[-MAX_NAME_LENGTH:])
        for game in self._games.every_version():
            request.abilities.add(
                game=game.name,
                rules_version=game.rules_version,
                ais=self._levels,
                analyzes=ANALYST in self._levels,
            )
        while not self._stopping.is_set():
            job = self._take(self._call(request, pb.ClaimJobResponse))
            if not request.wait_ms:
                on_ready()
                request.wait_ms = CLAIM_WAIT_MS
            while job and not self._stopping.is_set():
                with self._giving_back_on_failure(job):
                    current, job = job, None
                    job = self._play(current) if current.ai else self._analyse(current)

    def _take(self, reply: pb.ClaimJobResponse | pb.AnswerJobResponse) -> pb.Job | None:
        job = reply.job if isinstance(reply, pb.ClaimJobResponse) else reply.next_job
        if not job.HasField("view"):
            return None
        self._latest_job = job
        return job

    def _play(self, job: pb.Job) -> pb.Job | None:
        """Returns the seat's next decision, if the service hands it over."""
        started = time.monotonic()
        game, state, rng = self._position(job)
        evaluator = evaluator_for(game.name)
        level, most_ms = LEVELS[job.ai], job.time_left_ms * SHARE_OF_TIME_LEFT
        budget = Budget(min(level.think_ms(state, evaluator), most_ms))
        action = level.choose(state, evaluator, budget, rng)
        answer = pb.AnswerJobRequest(
            match_id=job.view.match_id,
            seat=job.view.my_seat,
            expected_seq=job.view.seq,
            move=game.action_text(state, action),
            request_id=secrets.token_hex(8),
        )
        if self._pace_ms and not all(seat.ai for seat in job.view.seats):
            # The same wait for an easy choice as for a hard one, or it would tell of the hand.
            self._hold(
                job, answer, started + min(max(budget.think_ms, self._pace_ms), most_ms) / 1000
            )
            return None
        answer.time_left_ms = max(int(job.time_left_ms - (time.monotonic() - started) * 1000), 0)
        return self._take(self._call(answer, pb.AnswerJobResponse))

    def _position(self, job: pb.Job) -> tuple[AnyGame, State, Rng]:
        game = self._games.exactly(job.view.game, job.view.rules_version)
        state, rng = state_from_view(game, job.view.state), Rng(secrets.randbits(64))
        # Determinize: the hidden cards were filled in in a fixed order, which a heuristic may see.
        state.redeal(job.view.my_seat, rng)
        return game, state, rng

    def _hold(self, job: pb.Job, answer: pb.AnswerJobRequest, until: float) -> None:
        """Answer later, from a thread, so that the wait costs other matches nothing."""

        def answer_in_time() -> None:
            self._stopping.wait(until - time.monotonic())
            with self._giving_back_on_failure(job):
                self._call(answer, pb.AnswerJobResponse)

        self._held = [thread for thread in self._held if thread.is_alive()]
        thread = threading.Thread(target=answer_in_time, daemon=True)
        thread.start()
        self._held.append(thread)

    def _analyse(self, job: pb.Job) -> pb.Job | None:
        game, state, rng = self._position(job)
        budget = Budget(think_ms=min(ANALYSIS_MS, job.time_left_ms * SHARE_OF_TIME_LEFT))
        moves = [
            RatedMove(move=game.action_text(state, stats.action), chance_to_win=stats.chance_to_win)
            for stats in think(state, evaluator_for(game.name), budget, rng)[:MOVES_ANALYSED]
        ]
        answer = pb.AnswerAnalysisRequest(match_id=job.view.match_id, seq=job.view.seq, moves=moves)
        self._call(answer, pb.AnswerAnalysisResponse)
        return None

    @contextmanager
    def _giving_back_on_failure(self, job: pb.Job) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            is_overtaken = isinstance(error, TurnfoldError) and error.reason in OVERTAKEN
            if not (is_overtaken or self._stopping.is_set()):
                logger.exception("%s match %s: the job failed", job.view.game, job.view.match_id)
                self._give_back(job, failed=True)

    def _give_back(self, job: pb.Job, *, failed: bool) -> None:
        request = pb.ReturnJobRequest(match_id=job.view.match_id, lease=job.lease, failed=failed)
        # If this fails, the lease runs out instead.
        with suppress(TurnfoldError):
            transport = self._connection.transport
            run(transport.call(request, pb.ReturnJobResponse, self._token, LAST_CALL_S))

    def _call(self, request: Message, response_type: type[ResponseT]) -> ResponseT:
        return run(self._connection.call(request, response_type, self._token))


def _log_outage(error: TurnfoldError) -> None:
    logger.warning("%s; trying again until it is back", error)
