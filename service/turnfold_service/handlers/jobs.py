"""What workers ask: a job, and the playing of its move."""

import asyncio
import hashlib
import logging
import secrets

from turnfold.v1 import worker_service_pb2 as pb
from turnfold.v1.operator_service_pb2 import FailedJob
from turnfold_engine.match import decide, fairness
from turnfold_engine.match.match import Match
from turnfold_engine.rules.errors import NotYourTurn, RequestError
from turnfold_engine.rules.registry import GAME_NAME
from turnfold_engine.rules.text import normalise
from turnfold_engine.views.match_view import match_view
from turnfold_service.clock import now_ms
from turnfold_service.errors import (
    MalformedRequest,
    MatchNotFound,
    ShuttingDown,
    StoreError,
    log_game_fault,
)
from turnfold_service.handlers import auth, validation
from turnfold_service.live.writer import Change, Writer
from turnfold_service.settings import Settings
from turnfold_service.store.keys import ANALYSIS, ability_for, queue_name
from turnfold_service.store.log import Lease, Log
from turnfold_service.store.notices import Notices
from turnfold_service.store.queues import MAX_TRIES, Claim, Queues, awaits, queue_of
from turnfold_service.store.roster import Roster

# Nothing announces that a lease has run out, so an idle worker looks this often.
LOOK_AGAIN_S = 1.0

logger = logging.getLogger(__name__)


class Jobs:
    def __init__(
        self,
        log: Log,
        writer: Writer,
        queues: Queues,
        roster: Roster,
        wakeups: Notices,
        settings: Settings,
    ) -> None:
        self._log = log
        self._writer = writer
        self._roster = roster
        self._queues = queues
        self._wakeups = wakeups
        self._settings = settings
        self._is_closing = False

    def close(self) -> None:
        self._is_closing = True
        for bell in self._wakeups.idle_workers:
            bell.ring()

    async def claim(self, request: pb.ClaimJobRequest, token: str) -> pb.ClaimJobResponse:
        self._authorise(token)
        with_people, unattended = _queues(request, True), _queues(request, False)
        plays = sorted(set(map(ability_for, with_people)))
        name = validation.name(request.worker_name, validation.MAX_WORKER_NAME_LENGTH) or _unnamed(
            plays
        )
        if bot := self._authorise(token, *(play.split(":", 2)[2] for play in plays)):
            name = f"{bot} {name}"
        clock = asyncio.get_running_loop().time
        deadline = clock() + min(request.wait_ms, validation.MAX_CLAIM_WAIT_MS) / 1000
        lease_ms = self._settings.ai_turn_ms + self._settings.lease_grace_ms
        with self._wakeups.waiting_for({*with_people, *unattended}) as bell:
            while not self._is_closing:
                await self._roster.announce(name, plays)
                while claim := await self._queues.claim(with_people, unattended, lease_ms):
                    if job := await self._job_for(claim):
                        return pb.ClaimJobResponse(job=job)
                if clock() >= deadline:
                    return pb.ClaimJobResponse()
                await bell.wait_at_most(min(deadline - clock(), LOOK_AGAIN_S))
        raise ShuttingDown("this replica is stopping; call again")

    async def answer(self, request: pb.AnswerJobRequest, token: str) -> pb.AnswerJobResponse:
        self._authorise(token)
        text, seat = validation.move(request.move), request.seat
        digest = fairness.request_digest(seat, validation.request_id(request.request_id))
        match_id = validation.match_id(request.match_id)
        time_left_ms = min(request.time_left_ms, self._settings.ai_turn_ms)
        # Named after the answered job, so that a retry of this call gets the same lease.
        lease = Lease(f"after-{request.expected_seq}", time_left_ms + self._settings.lease_grace_ms)

        def goes_on(after: Match) -> bool:
            return time_left_ms > 0 and after.to_move == seat

        def play(match: Match) -> Change:
            if seat >= len(match.seats) or not match.seats[seat].ai:
                raise NotYourTurn(f"seat {seat} is not an AI's")
            self._authorise(token, match.seats[seat].ai)
            if earlier := match.requests.seq_of(digest):
                return Change((), seat, earlier if earlier == match.seq else 0)
            events = decide.move(
                match,
                seat=seat,
                text=text,
                expected_seq=request.expected_seq,
                by="ai",
                time_ms=now_ms(),
                request=digest,
            )
            return Change(events, seat, lease=lease if goes_on(events[-1]) else None)

        outcome = await self._writer.change(match_id, play)
        if outcome.seq and goes_on(outcome.step.after):
            return pb.AnswerJobResponse(next_job=_job(outcome.step.after, lease.name, time_left_ms))
        return pb.AnswerJobResponse()

    async def give_back(self, request: pb.ReturnJobRequest, token: str) -> pb.ReturnJobResponse:
        bot = self._authorise(token)
        match = await self._log.load(validation.match_id(request.match_id))
        if bot in ("", match.awaited_ai):
            await self._queues.release(match, request.lease, failed=request.failed)
        return pb.ReturnJobResponse()

    def _authorise(self, token: str, *ais: str) -> str:
        return auth.authorise_worker(token, self._settings.worker_token, ais)

    async def _job_for(self, claim: Claim) -> pb.Job | None:
        """The claimed job, unless it is stale, out of tries, or of a match that cannot be read."""
        try:
            match = await self._log.load(claim.match_id)
            # A failover since the claim may have lost the job's event, or put another in its place.
            if match.seq < claim.seq:
                return None
            is_awaited = awaits(match, claim.seq, claim.queue)
            # An analysis has no fallback: its caller is told that no worker answered.
            if not is_awaited or (claim.tries > MAX_TRIES and not queue_of(match)):
                await self._queues.discard(claim.match_id, claim.seq, claim.queue)
            elif claim.tries > MAX_TRIES:
                await self._play_fallback(match)
            else:
                return _job(match, claim.lease, self._settings.ai_turn_ms)
        except RequestError as error:
            if isinstance(error, StoreError):
                # Or an outage would use up the job's tries, and its match get a fallback move.
                await self._queues.postpone(claim)
                raise
            if isinstance(error, MatchNotFound):
                await self._queues.discard(claim.match_id, claim.seq, claim.queue)
            log_game_fault(error)
            logger.warning("passed over the job of match %s: %s", claim.match_id, error)
        return None

    async def _play_fallback(self, stuck: Match) -> None:
        seat = stuck.to_move
        assert seat is not None

        def play_any(match: Match) -> Change:
            if match.hash != stuck.hash:
                return Change()
            text = secrets.choice(match_view(match, seat, is_worker=True).legal_moves)
            events = decide.move(
                match, seat=seat, text=text, expected_seq=match.seq, by="fallback", time_ms=now_ms()
            )
            return Change(events, seat)

        if (await self._writer.change(stuck.id, play_any)).seq:
            about = {"match_id": stuck.id, "seat": seat}
            logger.warning("match %s: seat %d got a fallback move", stuck.id, seat, extra=about)
            failed = FailedJob(match_id=stuck.id, seq=stuck.seq, game=stuck.game.name)
            failed.ai, failed.time_ms = stuck.awaited_ai, now_ms()
            await self._queues.set_aside(failed)


def _job(match: Match, lease: str, time_left_ms: int) -> pb.Job:
    seat = match.to_move
    assert seat is not None
    view = match_view(match, seat, is_worker=True)
    return pb.Job(view=view, ai=match.seats[seat].ai, time_left_ms=time_left_ms, lease=lease)


def _unnamed(plays: list[str]) -> str:
    return f"unnamed {hashlib.sha256(' '.join(plays).encode()).hexdigest()[:6]}"


def _queues(request: pb.ClaimJobRequest, has_people: bool) -> list[str]:
    names = []
    for ability in request.abilities:
        game = normalise(ability.game)
        if not GAME_NAME.fullmatch(game) or ability.rules_version == 0:
            raise MalformedRequest("each ability needs a game's name and its rules_version")
        ais = [*map(validation.ai, ability.ais), *[ANALYSIS] * ability.analyzes]
        names += [queue_name(game, ability.rules_version, ai, has_people=has_people) for ai in ais]
    if not 1 <= len(names) <= validation.MAX_ABILITIES:
        raise MalformedRequest(
            f"announce from 1 to {validation.MAX_ABILITIES} pairs of game and AI"
        )
    return names
