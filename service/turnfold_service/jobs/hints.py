"""Hints. A seat asks, a worker answers, and Redis carries the answer between their servers."""

import asyncio
from dataclasses import dataclass, field

from turnfold.v1.match_service_pb2 import AnalyzeRequest, AnalyzeResponse
from turnfold.v1.worker_service_pb2 import AnswerAnalysisRequest, AnswerAnalysisResponse
from turnfold_engine.match import decide
from turnfold_engine.rules.errors import MoveRejected, StaleSeq
from turnfold_engine.views.match_view import match_view
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import (
    HintsNotAllowed,
    MalformedRequest,
    NoWorker,
)
from turnfold_service.jobs.analyses import Analyses, Analysis, hint_for
from turnfold_service.log.reader import Log
from turnfold_service.log.reading import read_match
from turnfold_service.settings import Settings
from turnfold_service.turnstile import Turnstile

LOOK_AGAIN_S = 1.0


@dataclass
class Hints:
    """Serves Analyze, and the worker's answer to it."""

    _log: Log
    _analyses: Analyses
    _settings: Settings
    _callers: Turnstile = field(default_factory=Turnstile)

    async def analyze(self, request: AnalyzeRequest, caller: Principal) -> AnalyzeResponse:
        read = await read_match(self._log, request.match_id, caller)
        match, seat = read.match, read.seat()
        if not match.created.hints:
            raise HintsNotAllowed("this match was created without hints")
        decide.check_turn(match, seat, match.seq, is_person=True)
        hint = hint_for(match, seat)
        # The answer is kept, so however often a seat asks, a position costs one search.
        if not (stored := await self._analyses.answer_to(hint)):
            try:
                async with asyncio.timeout(self._settings.analysis_wait_ms / 1000):
                    # With one job each, callers take turns.
                    async with self._callers[read.caller.identity]:
                        stored = await self._ask(hint, seat)
            except TimeoutError:
                raise NoWorker("no worker is free to give a hint; try again") from None
        await read.caller.confirm()
        return AnalyzeResponse.FromString(stored)

    async def _ask(self, hint: Analysis, seat: int) -> bytes:
        notices, match_id = self._log.notices, hint.job.match_id
        with notices.waiting_for(notices.channel_of(match_id)) as wakeup:
            async with self._analyses.withdrawing([hint]):
                while not (stored := await self._analyses.answer_to(hint)):
                    head = await self._log.load(match_id)
                    if seat not in head.movers or hint_for(head, seat) != hint:
                        raise StaleSeq("the match has moved on since you asked")
                    await self._analyses.request(hint)
                    await wakeup.wait_at_most(LOOK_AGAIN_S)
        return stored

    async def answer_analysis(
        self, request: AnswerAnalysisRequest, caller: Principal
    ) -> AnswerAnalysisResponse:
        policy.authorise(caller, policy.PLAY_ANY_AI)
        if not 1 <= len(request.moves) <= validation.MAX_RATED_MOVES:
            raise MalformedRequest(f"give from 1 to {validation.MAX_RATED_MOVES} moves")
        if not all(0 <= rated.chance_to_win <= 1 for rated in request.moves):
            raise MalformedRequest("chance_to_win is from 0 to 1")
        match = await self._log.load(validation.match_id(request.match_id))
        seat = request.seat if match.round else match.to_move or 0
        decide.check_turn(match, seat, request.seq)
        # Without this, the check of the moves would tell a worker what any seat holds.
        if not await self._analyses.is_requested(hint := hint_for(match, seat)):
            raise StaleSeq("nobody is waiting for this hint")
        if not {rated.move for rated in request.moves} <= set(match_view(match, seat).legal_moves):
            raise MoveRejected("rate only the view's legal_moves")
        analysis = AnalyzeResponse(seq=match.seq, moves=request.moves)
        await self._analyses.put(hint, analysis.SerializeToString())
        return AnswerAnalysisResponse()
