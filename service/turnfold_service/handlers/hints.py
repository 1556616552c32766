"""Hints. A seat asks, a worker answers, and Redis carries the answer between their replicas."""

import asyncio

from turnfold.v1.match_service_pb2 import AnalyzeRequest, AnalyzeResponse
from turnfold.v1.worker_service_pb2 import AnswerAnalysisRequest, AnswerAnalysisResponse
from turnfold_engine.match import decide
from turnfold_engine.rules.errors import MoveRejected, StaleSeq
from turnfold_engine.views.match_view import match_view
from turnfold_service.errors import HintsNotAllowed, MalformedRequest, NoWorker
from turnfold_service.handlers import auth, validation
from turnfold_service.live.fanout import Fanout
from turnfold_service.settings import Settings
from turnfold_service.store.log import Log
from turnfold_service.store.queues import Queues, analysis_queue_of
from turnfold_service.wakeup import WakeupEvent

LOOK_AGAIN_S = 1.0


class Analyses:
    def __init__(self, log: Log, queues: Queues, feeds: Fanout, settings: Settings) -> None:
        self._log = log
        self._queues = queues
        self._feeds = feeds
        self._settings = settings

    async def analyze(self, request: AnalyzeRequest, token: str) -> AnalyzeResponse:
        match = await self._log.load(validation.match_id(request.match_id))
        seat = auth.authorise_seat(match, token)
        if not match.created.hints:
            raise HintsNotAllowed("this match was created without hints")
        decide.check_turn(match, seat, match.seq, is_person=True)
        clock = asyncio.get_running_loop().time
        deadline = clock() + self._settings.analysis_wait_ms / 1000
        with self._feeds.following(match.id, bell := WakeupEvent()):
            # The answer is kept, so however often a seat asks, a position costs one search.
            while not (stored := await self._queues.analysis(match)):
                if clock() >= deadline:
                    await self._queues.discard(match.id, match.seq, analysis_queue_of(match))
                    raise NoWorker("no worker is free to give a hint; try again")
                await self._queues.enqueue(match, analysis_queue_of(match))
                await bell.wait_at_most(min(deadline - clock(), LOOK_AGAIN_S))
                if (await self._log.load(match.id)).hash != match.hash:
                    raise StaleSeq("the match has moved on since you asked")
        return AnalyzeResponse.FromString(stored)

    async def answer(self, request: AnswerAnalysisRequest, token: str) -> AnswerAnalysisResponse:
        auth.authorise_role("worker", token, self._settings.worker_token)
        if not 1 <= len(request.moves) <= validation.MAX_RATED_MOVES:
            raise MalformedRequest(f"give from 1 to {validation.MAX_RATED_MOVES} moves")
        if not all(0 <= rated.chance_to_win <= 1 for rated in request.moves):
            raise MalformedRequest("chance_to_win is from 0 to 1")
        match = await self._log.load(validation.match_id(request.match_id))
        decide.check_turn(match, match.to_move or 0, request.seq)
        # Or the check of the moves would tell a worker what any seat holds.
        if not await self._queues.is_analysis_wanted(match):
            raise StaleSeq("nobody is waiting for this hint")
        if not {rated.move for rated in request.moves} <= set(
            match_view(match, match.to_move).legal_moves
        ):
            raise MoveRejected("rate only the view's legal_moves")
        analysis = AnalyzeResponse(seq=match.seq, moves=request.moves)
        await self._queues.store_analysis(match, analysis.SerializeToString())
        return AnswerAnalysisResponse()
