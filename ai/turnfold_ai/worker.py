"""A worker: asks the service for a job, searches, and answers. It sees one seat's view."""

import logging
import math
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue

import grpc
from google.protobuf.message import Message

from turnfold.v1 import worker_service_pb2 as pb
from turnfold.v1.event_pb2 import Event
from turnfold_ai.agents.history import standing_events
from turnfold_ai.job_runner import JobRunner
from turnfold_ai.supervision import Supervision
from turnfold_client import TurnfoldError
from turnfold_client.blocking import run
from turnfold_client.connection import Connection
from turnfold_client.grpc_transport import BlockingGrpcTransport
from turnfold_client.retries import RetryBudget
from turnfold_client.tokens import checked_token
from turnfold_client.transport import ResponseT
from turnfold_common import tracing
from turnfold_common.worker_line import Loaded, Ready

CLAIM_WAIT_MS = 20_000
LAST_CALL_S = 0.5
LAST_REPLY_S = 0.1
MAX_NAME_LENGTH = 100
# This share keeps the answer inside the lease when little of the turn's time is left.
SHARE_OF_TIME_LEFT = 0.75
# The last is for a seat that its person has reclaimed.
OVERTAKEN = ("STALE_SEQ", "MATCH_OVER", "MATCH_NOT_FOUND", "MATCH_PAUSED", "NOT_YOUR_TURN")
# The same request will succeed later.
RETRYABLE_REASONS = ("STORE_FULL", "RATE_LIMITED")

logger = logging.getLogger(__name__)


class Worker:
    """Claims jobs from one service and answers them, until it is interrupted."""

    def __init__(
        self,
        address: str,
        token: str,
        runner: JobRunner,
        supervision: Supervision,
        pace_ms: int,
        credentials: grpc.ChannelCredentials | None = None,
    ) -> None:
        """Against people, a decision takes its level's time and at least `pace_ms`, unless 0."""
        budget = RetryBudget(
            math.inf, math.inf, reasons=RETRYABLE_REASONS, on_first_retry=_log_outage
        )
        self._connection = Connection(BlockingGrpcTransport(address, credentials), budget)
        self._token = checked_token(token)
        self._runner = runner
        self._supervision = supervision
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
        assigned, wait_ms = partial(self._supervision.assigned, self._runner.abilities), 0
        self._supervision.tell(Loaded())
        while not self._stopping.is_set():
            request = pb.ClaimJobRequest(
                abilities=assigned(), wait_ms=wait_ms, worker_name=name[-MAX_NAME_LENGTH:]
            )
            job = self._take(self._call(request, pb.ClaimJobResponse))
            if not wait_ms:
                self._supervision.tell(Ready())
                on_ready()
                wait_ms = CLAIM_WAIT_MS
            while job and not self._stopping.is_set():
                # The pool may have taken its game away while the call was waiting.
                if not any(ability.game == job.view.game for ability in assigned()):
                    self._give_back(job, failed=False)
                    break
                with self._giving_back_on_failure(job):
                    current, job = job, None
                    if current.ai:
                        job = self._play(current)
                    elif current.played_move:
                        self._review(current)
                    else:
                        self._analyse(current)

    def _take(self, reply: pb.ClaimJobResponse | pb.AnswerJobResponse) -> pb.Job | None:
        job = reply.job if isinstance(reply, pb.ClaimJobResponse) else reply.next_job
        if not job.HasField("view"):
            return None
        self._latest_job = job
        return job

    def _play(self, job: pb.Job) -> pb.Job | None:
        """Answer a move's job, and return the seat's next one if the service hands it over."""
        started = time.monotonic()
        most_ms = job.time_left_ms * SHARE_OF_TIME_LEFT
        about = {"turnfold.match_id": job.view.match_id, "turnfold.ai": job.ai}
        with tracing.span("choose a move", about, parent=job.traceparent, kind="CONSUMER"):
            with self._supervision.timing(job):
                choice = self._runner.choose(job, most_ms, partial(self._history, job))
            traceparent = tracing.traceparent() or job.traceparent
        answer = pb.AnswerJobRequest(
            match_id=job.view.match_id,
            seat=job.view.my_seat,
            expected_seq=job.view.seq,
            move=choice.move,
            request_id=secrets.token_hex(8),
            traceparent=traceparent,
        )
        if self._pace_ms and not all(seat.ai for seat in job.view.seats):
            # An easy choice waits as long as a hard one, or the time would tell of the hand.
            self._hold(
                job, answer, started + min(max(choice.pace_ms, self._pace_ms), most_ms) / 1000
            )
            self._stay_busy(started, choice.busy_ms)
            return None
        answer.time_left_ms = max(int(job.time_left_ms - (time.monotonic() - started) * 1000), 0)
        return self._take(self._call(answer, pb.AnswerJobResponse))

    def _history(self, job: pb.Job) -> list[Event]:
        view = job.view
        request = pb.GetHistoryRequest(match_id=view.match_id, seat=view.my_seat, seq=view.seq)
        # A wait for the service is no fault of the game's.
        self._supervision.end()
        history = self._call(request, pb.GetHistoryResponse)
        self._supervision.begin(job)
        return standing_events(history.events)

    def _hold(self, job: pb.Job, answer: pb.AnswerJobRequest, until: float) -> None:
        """Answer later, from a thread, so that the worker can serve other matches meanwhile."""

        def answer_in_time() -> None:
            self._stopping.wait(until - time.monotonic())
            with self._giving_back_on_failure(job):
                self._call(answer, pb.AnswerJobResponse)

        self._held = [thread for thread in self._held if thread.is_alive()]
        thread = threading.Thread(target=answer_in_time, daemon=True)
        thread.start()
        self._held.append(thread)

    def _stay_busy(self, started: float, busy_ms: float) -> None:
        """Take no other job yet, or its match would see how little thought this one needed."""
        self._stopping.wait(started + busy_ms / 1000 - time.monotonic())

    def _analyse(self, job: pb.Job) -> None:
        started = time.monotonic()
        with self._supervision.timing(job):
            moves, busy_ms = self._runner.analyse(job, job.time_left_ms * SHARE_OF_TIME_LEFT)
        answer = pb.AnswerAnalysisRequest(
            match_id=job.view.match_id, seq=job.view.seq, seat=job.view.my_seat, moves=moves
        )
        self._call(answer, pb.AnswerAnalysisResponse)
        if self._pace_ms:
            self._stay_busy(started, busy_ms)

    def _review(self, job: pb.Job) -> None:
        with self._supervision.timing(job):
            played, best = self._runner.review(job, job.time_left_ms * SHARE_OF_TIME_LEFT)
        answer = pb.AnswerReviewRequest(match_id=job.view.match_id, seq=job.view.seq, best=best)
        answer.played_chance_to_win = played.chance_to_win
        self._call(answer, pb.AnswerReviewResponse)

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
