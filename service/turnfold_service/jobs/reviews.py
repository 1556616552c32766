"""Reviews. A player asks, each of their decisions becomes a job, and the answers are kept."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field

from turnfold.v1 import worker_service_pb2 as worker_pb
from turnfold.v1.match_service_pb2 import ReviewMatchRequest, ReviewMatchResponse
from turnfold_engine.match.decisions import decisions_of
from turnfold_engine.match.events import Moved
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import MoveRejected, StaleSeq
from turnfold_engine.views.earlier_views import earlier_views, events_to_look_back
from turnfold_engine.views.match_view import match_view
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import MalformedRequest, MatchNotOver, NoWorker, ShuttingDown
from turnfold_service.jobs.analyses import Analyses, Analysis, review_of
from turnfold_service.jobs.queues import MAX_TRIES, Claim
from turnfold_service.jobs.registry import WorkerRegistry
from turnfold_service.log.reader import Log
from turnfold_service.log.reading import read_match
from turnfold_service.settings import Settings
from turnfold_service.turnstile import Turnstile
from turnfold_service.wakeup import WakeupEvent

# With so few, reviews take turns with each other.
JOBS_AT_ONCE = 8
LOOK_AGAIN_S = 1.0


@dataclass
class Reviews:
    """Serves ReviewMatch, and the workers' part in it."""

    _log: Log
    _analyses: Analyses
    _registry: WorkerRegistry
    _settings: Settings
    _is_closing: bool = False
    _callers: Turnstile = field(default_factory=Turnstile)

    def close(self) -> None:
        self._is_closing = True

    async def review_match(
        self, request: ReviewMatchRequest, caller: Principal
    ) -> AsyncGenerator[ReviewMatchResponse]:
        read = await read_match(self._log, request.match_id, caller)
        caller, match = read.caller, read.match
        if request.HasField("as_seat"):
            policy.authorise(caller, policy.INSPECT, match, read.people)
            read.viewer(seat := request.as_seat)
        else:
            seat = read.seat()
        if not match.is_over:
            raise MatchNotOver("a review is of a match that is over")
        events = [one.event async for one in self._log.read(match.id)]
        decisions = decisions_of(seat, match.created, events)
        # With one review each, callers take turns.
        turn = self._callers[caller.identity]
        while not await _is_acquired_within(turn, self._settings.heartbeat_ms / 1000):
            yield ReviewMatchResponse(decisions=len(decisions))
        try:
            async with aclosing(self._review(match, decisions, caller)) as responses:
                async for response in responses:
                    response.decisions = len(decisions)
                    yield response
        finally:
            turn.release()

    async def _review(
        self, match: Match, decisions: Sequence[Moved], caller: Principal
    ) -> AsyncGenerator[ReviewMatchResponse]:
        notices, asked = self._log.notices, 0
        unanswered, asked_again = set[Analysis](), set[Analysis]()
        if decisions:
            await self._analyses.renew(review_of(match, decisions[0]))
        with notices.waiting_for(notices.channel_of(match.id)) as wakeup:
            async with self._analyses.withdrawing(unanswered):
                for done, decision in enumerate(decisions):
                    for coming in decisions[asked : done + JOBS_AT_ONCE]:
                        if not await self._analyses.answer_to(review := review_of(match, coming)):
                            unanswered.add(review)
                            await self._analyses.request(review)
                    asked = done + JOBS_AT_ONCE
                    while not (
                        stored := await self._answer_to(
                            match, decision, caller, wakeup, asked_again
                        )
                    ):
                        yield ReviewMatchResponse()
                    unanswered.discard(review_of(match, decision))
                    yield ReviewMatchResponse.FromString(stored)

    async def job_for(self, claim: Claim, head: Match) -> worker_pb.Job | None:
        """Return the job for a worker, or None if it has been answered or has run out of tries."""
        review = Analysis(claim.job, claim.job.seq + 1)
        if claim.tries > MAX_TRIES or await self._analyses.answer_to(review):
            await self._analyses.withdraw(review)
            return None
        before, decision = await self._decision_after(head, claim.job.seq)
        latest = await self._log.latest(before, events_to_look_back(before))
        return worker_pb.Job(
            view=match_view(before, decision.seat),
            played_move=decision.move,
            time_left_ms=self._settings.ai_turn_ms,
            lease=claim.lease,
            earlier_views=earlier_views(latest, decision.seat),
        )

    async def answer_review(
        self, request: worker_pb.AnswerReviewRequest, caller: Principal
    ) -> worker_pb.AnswerReviewResponse:
        policy.authorise(caller, policy.PLAY_ANY_AI)
        if not 0 <= request.played_chance_to_win <= request.best.chance_to_win <= 1:
            raise MalformedRequest("chances are from 0 to 1, and none is above the best move's")
        head = await self._log.load(validation.match_id(request.match_id))
        before, decision = await self._decision_after(head, request.seq)
        # Without this, the check of the move would tell a worker what any seat held.
        if not await self._analyses.is_requested(asked := review_of(head, decision)):
            raise _not_awaited()
        if request.best.move not in match_view(before, decision.seat).legal_moves:
            raise MoveRejected("the best move must be one of the view's legal_moves")
        review = ReviewMatchResponse(seq=decision.seq, best=request.best)
        review.played.move, review.played.chance_to_win = (
            decision.move,
            request.played_chance_to_win,
        )
        await self._analyses.put(asked, review.SerializeToString())
        return worker_pb.AnswerReviewResponse()

    async def _answer_to(
        self,
        match: Match,
        decision: Moved,
        caller: Principal,
        wakeup: WakeupEvent,
        asked_again: set[Analysis],
    ) -> bytes | None:
        """Wait for the decision's review, and return None if a heartbeat is due first."""
        review = review_of(match, decision)
        clock = asyncio.get_running_loop().time
        heartbeat_at = clock() + self._settings.heartbeat_ms / 1000
        patient_until = clock() + self._settings.analysis_wait_ms / 1000
        while True:
            if self._is_closing:
                raise ShuttingDown("this server is stopping; call again")
            await caller.confirm()
            # The order matters, since an answer is stored before its job is removed.
            is_queued = await self._analyses.is_requested(review)
            if stored := await self._analyses.answer_to(review):
                return stored
            if not is_queued:
                # The player's other device may have taken the job back as it left.
                if review in asked_again:
                    raise NoWorker(f"the workers failed to review event {decision.seq}; ask again")
                await self._analyses.request(review)
                asked_again.add(review)
            if clock() >= min(patient_until, heartbeat_at):
                if await self._registry.is_unserved([review.job]):
                    raise NoWorker(f"no worker that reviews {match.game.name} is connected")
                if clock() >= heartbeat_at:
                    return None
            await wakeup.wait_at_most(min(LOOK_AGAIN_S, self._settings.heartbeat_ms / 1000))

    async def _decision_after(self, head: Match, seq: int) -> tuple[Match, Moved]:
        """Return the match at `seq`, and the move that came next."""
        if head.is_over and 1 <= seq < head.seq:
            event = (await self._log.earlier(head, seq + 1)).event
            if isinstance(event, Moved):
                return await self._log.earlier(head, seq), event
        raise _not_awaited()


async def _is_acquired_within(lock: asyncio.Lock, timeout_s: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            return await lock.acquire()
    return False


def _not_awaited() -> StaleSeq:
    return StaleSeq("nobody is waiting for this review")
