"""WorkerService: leasing a job, playing its move, and dead-lettering one that keeps failing."""

import hashlib
import logging
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from turnfold.v1 import worker_service_pb2 as pb
from turnfold.v1.operator_service_pb2 import FailedJob
from turnfold_common import tracing
from turnfold_engine.match import decide
from turnfold_engine.match.events import Event
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_engine.rules.errors import NotYourTurn, RequestError
from turnfold_engine.rules.registry import GAME_NAME
from turnfold_engine.rules.text import normalise
from turnfold_engine.views.earlier_views import earlier_views, events_to_look_back
from turnfold_engine.views.event_view import event_view
from turnfold_engine.views.match_view import match_view
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import (
    MalformedRequest,
    MatchNotFound,
    ShuttingDown,
    StoreError,
    log_game_fault,
)
from turnfold_service.jobs.names import HINT, REVIEW, Queue, move_jobs, possible_jobs
from turnfold_service.jobs.queues import MAX_TRIES, Claim, NextJobLease, Queues
from turnfold_service.jobs.registry import WorkerRegistry
from turnfold_service.jobs.reviews import Reviews
from turnfold_service.log.reader import Log
from turnfold_service.log.writer import Change, Writer
from turnfold_service.redis.clock import now_ms
from turnfold_service.settings import Settings

# Nothing announces that a lease has run out, so an idle worker looks this often.
LOOK_AGAIN_S = 1.0
# A worker announces the same at each claim, and a pool has few kinds of worker.
KINDS_OF_WORKER_KEPT = 32
MAX_WAIT_TOLD_MS = 3_600_000

logger = logging.getLogger(__name__)


class ServedQueues(NamedTuple):
    """One worker's queues, in the groups and the forms that a claim needs."""

    with_people: list[Queue]
    others: list[Queue]
    names: list[str]
    plays: list[str]
    ais: set[str]


@dataclass
class Workers:
    """Serves the calls by which a worker claims a job, answers it or gives it back."""

    _log: Log
    _writer: Writer
    _queues: Queues
    _registry: WorkerRegistry
    _reviews: Reviews
    _settings: Settings
    _is_closing: bool = False

    def close(self) -> None:
        self._is_closing = True
        for wakeup in self._log.notices.idle_workers:
            wakeup.set()

    async def claim_job(
        self, request: pb.ClaimJobRequest, caller: Principal
    ) -> pb.ClaimJobResponse:
        policy.authorise(caller, policy.PLAY_BOT)
        abilities = tuple(ability.SerializeToString() for ability in request.abilities)
        offered = _served_by(abilities)
        plays = offered.plays
        name = validation.name(request.worker_name, validation.MAX_WORKER_NAME_LENGTH) or _unnamed(
            plays
        )
        policy.authorise_ais(caller, *offered.ais)
        if caller.bot:
            name = f"{caller.bot} {name}"
        began = time.monotonic()
        deadline = began + min(request.wait_ms, validation.MAX_CLAIM_WAIT_MS) / 1000
        lease_ms = self._settings.ai_turn_ms + self._settings.lease_grace_ms

        async def most_urgent() -> Claim | None:
            # A stopped game's jobs would only use up their tries.
            served = offered
            if stopped := self._log.games.stopped:
                served = _served_by(abilities, frozenset(stopped))
            return await self._queues.claim(served.with_people, served.others, lease_ms, began)

        with self._log.notices.waiting_for_job(offered.names) as wakeup:
            while not self._is_closing:
                await self._registry.announce(name, plays)
                while claim := await most_urgent():
                    if job := await self._job_for(claim):
                        return pb.ClaimJobResponse(job=job)
                if (left_s := deadline - time.monotonic()) <= 0:
                    return pb.ClaimJobResponse()
                await wakeup.wait_at_most(min(left_s, LOOK_AGAIN_S))
        raise ShuttingDown("this server is stopping; call again")

    async def answer_job(
        self, request: pb.AnswerJobRequest, caller: Principal
    ) -> pb.AnswerJobResponse:
        policy.authorise(caller, policy.PLAY_BOT)
        text, seat = validation.move(request.move), request.seat
        request_id = validation.request_id(request.request_id)
        match_id = validation.match_id(request.match_id)
        time_left_ms = min(request.time_left_ms, self._settings.ai_turn_ms)
        lease_ms = time_left_ms + self._settings.lease_grace_ms
        # The lease is named after the answered job, so that a retry of this call gets the same one.
        lease = (
            NextJobLease(seat, f"after-{request.expected_seq}", lease_ms) if time_left_ms else None
        )

        def authorise(match: Match, people: People) -> int:
            _check_plays(caller, match, seat)
            return seat

        def play(match: Match, seat: int, digest: str) -> Sequence[Event]:
            return decide.move(
                match,
                seat=seat,
                text=text,
                expected_seq=request.expected_seq,
                by="ai",
                time_ms=now_ms(),
                request=digest,
            )

        outcome = await self._writer.change_once(
            match_id, None, request_id, authorise, play, lease.plan if lease else None
        )
        if lease and lease.fits(outcome.step.after) and not outcome.is_superseded:
            next_job = await self._job(outcome.step.after, seat, lease.name, time_left_ms)
            next_job.traceparent = tracing.traceparent()
            return pb.AnswerJobResponse(next_job=next_job)
        return pb.AnswerJobResponse()

    async def return_job(
        self, request: pb.ReturnJobRequest, caller: Principal
    ) -> pb.ReturnJobResponse:
        policy.authorise(caller, policy.PLAY_BOT)
        match = await self._log.load(validation.match_id(request.match_id))
        for job, seat in possible_jobs(match).items():
            if caller.bot in ("", match.seats[seat].ai):
                await self._queues.release(job, request.lease, failed=request.failed)
        return pb.ReturnJobResponse()

    async def get_history(
        self, request: pb.GetHistoryRequest, caller: Principal
    ) -> pb.GetHistoryResponse:
        policy.authorise(caller, policy.PLAY_BOT)
        response, before = pb.GetHistoryResponse(), None
        head = await self._log.load(validation.match_id(request.match_id))
        _check_plays(caller, head, request.seat)
        decide.check_turn(head, request.seat, request.seq)
        async for match in self._log.read(head.id):
            if match.state is not None and match.seq <= head.seq:
                response.events.append(event_view(before, match, request.seat))
            before = match
        return response

    async def _job_for(self, claim: Claim) -> pb.Job | None:
        """Return the claimed job, unless it is stale, out of tries, or of an unreadable match."""
        job = claim.job
        try:
            match = await self._log.load(job.match_id)
            # A failover since the claim may have lost the job's event, or put another in its place.
            if match.seq < job.seq:
                return None
            if job.queue.kind == "review":
                return await self._reviews.job_for(claim, match)
            seat = possible_jobs(match).get(job)
            # An analysis has no fallback: its caller is told that no worker answered.
            if seat is None or (claim.tries > MAX_TRIES and job not in move_jobs(match)):
                await self._queues.discard(job)
            elif claim.tries > MAX_TRIES:
                await self._play_fallback(match, seat)
            else:
                found = await self._job(match, seat, claim.lease, self._settings.ai_turn_ms)
                found.waited_ms = min(claim.waited_ms, MAX_WAIT_TOLD_MS) * job.queue.has_people
                if parent := await self._queues.traceparent_of(job):
                    about, ago_ms = {"turnfold.try": claim.tries}, claim.waited_ms
                    with tracing.span("job waits", about, parent=parent, began_ms_ago=ago_ms):
                        found.traceparent = tracing.traceparent()
                return found
        except StoreError:
            # An outage must not use up the job's tries, and so bring a fallback move.
            await self._queues.postpone(claim)
            raise
        except RequestError as error:
            if isinstance(error, MatchNotFound):
                await self._queues.discard(job)
            log_game_fault(error)
            logger.warning("passed over the job of match %s: %s", job.match_id, error)
        return None

    async def _job(self, match: Match, seat: int, lease: str, time_left_ms: int) -> pb.Job:
        latest = await self._log.latest(match, events_to_look_back(match))
        return pb.Job(
            view=match_view(match, seat, is_worker=True),
            ai=match.seats[seat].ai,
            time_left_ms=time_left_ms,
            lease=lease,
            earlier_views=earlier_views(latest, seat),
        )

    async def _play_fallback(self, stuck: Match, seat: int) -> None:
        def play_any(match: Match, people: People) -> Change:
            if match.hash != stuck.hash:
                return Change()
            text = secrets.choice(match_view(match, seat, is_worker=True).legal_moves)
            events = decide.move(
                match, seat=seat, text=text, expected_seq=match.seq, by="fallback", time_ms=now_ms()
            )
            return Change(events, seat)

        if (await self._writer.change(stuck.id, None, play_any)).seq:
            about = {"match_id": stuck.id, "seat": seat}
            logger.warning("match %s: seat %d got a fallback move", stuck.id, seat, extra=about)
            failed = FailedJob(match_id=stuck.id, seq=stuck.seq, game=stuck.game.name)
            failed.ai, failed.time_ms = stuck.seats[seat].ai, now_ms()
            await self._queues.dead_letter(failed)


def _check_plays(caller: Principal, match: Match, seat: int) -> None:
    if seat >= len(match.seats) or not match.seats[seat].ai:
        raise NotYourTurn(f"seat {seat} is not an AI's")
    policy.authorise_ais(caller, match.seats[seat].ai)


def _unnamed(plays: list[str]) -> str:
    return f"unnamed {hashlib.sha256(' '.join(plays).encode()).hexdigest()[:6]}"


@lru_cache(maxsize=KINDS_OF_WORKER_KEPT)
def _served_by(encoded: tuple[bytes, ...], stopped: frozenset[str] = frozenset()) -> ServedQueues:
    """Return the queues that a worker with these abilities serves, apart from stopped games'."""
    queues = [queue for queue in _queues_for(encoded) if queue.version_name not in stopped]
    return ServedQueues(
        with_people=[queue for queue in queues if queue.has_people],
        others=[queue for queue in queues if not queue.has_people],
        names=[queue.name for queue in queues],
        plays=sorted({queue.ability for queue in queues}),
        ais={queue.ai for queue in queues},
    )


def _queues_for(encoded: tuple[bytes, ...]) -> Sequence[Queue]:
    abilities = list(map(pb.Ability.FromString, encoded))
    pairs = sum(len(one.ais) + (one.analyzes or one.reviews) for one in abilities)
    if not 1 <= pairs <= validation.MAX_ABILITIES:
        message = f"announce from 1 to {validation.MAX_ABILITIES} pairs of game and AI"
        raise MalformedRequest(message)
    queues = []
    for ability in abilities:
        game = normalise(ability.game)
        if not GAME_NAME.fullmatch(game) or ability.rules_version == 0:
            raise MalformedRequest("each ability needs a game's name and its rules_version")
        ais = [*map(validation.ai, ability.ais), *[HINT] * ability.analyzes]
        ais += [REVIEW] * ability.reviews
        queues += [
            Queue(game, ability.rules_version, ai, has_people, components, sealed)
            for ai in ais
            for has_people in ({False} if ai == REVIEW else {False, True})
            for components in {False, ability.other_components}
            for sealed in {False, ability.sealed_rounds}
        ]
    return tuple(dict.fromkeys(queues))
