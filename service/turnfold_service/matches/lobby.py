"""Before the first move: creating, joining, leaving and calling off a match, and the rematch."""

from dataclasses import dataclass
from functools import partial

from turnfold.v1 import match_service_pb2 as pb
from turnfold_engine.match import decide
from turnfold_engine.match.events import Canceller
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import People
from turnfold_engine.rules.component_sets import as_json, set_from_file
from turnfold_engine.rules.errors import NoOpenSeat
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import check_player_count
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal, hash_token
from turnfold_service.auth.tokens import TokenKey
from turnfold_service.errors import (
    AlreadySeated,
    MalformedRequest,
    MatchNotFound,
    MatchNotOver,
    RematchNotAllowed,
    RequestExpired,
    TooManyMatches,
)
from turnfold_service.log.reader import Log
from turnfold_service.log.reading import read_match
from turnfold_service.log.steps import Step, Viewer, encode
from turnfold_service.log.writer import Change, Writer
from turnfold_service.matches import seating
from turnfold_service.matches.component_sets import CUSTOM, ChosenSet, ComponentSets
from turnfold_service.matches.factory import MatchFactory
from turnfold_service.matches.rematches import Rematches
from turnfold_service.redis.clock import now_ms
from turnfold_service.settings import Settings


@dataclass
class Lobby:
    """Serves the calls that decide who sits in a match."""

    _log: Log
    _writer: Writer
    _factory: MatchFactory
    _sets: ComponentSets
    _rematches: Rematches
    _token_key: TokenKey
    _settings: Settings

    async def create_match(self, request: pb.CreateMatchRequest, caller: Principal) -> bytes:
        request_id = validation.secret_request_id(request.request_id)
        clock = validation.clock(request.clock) if request.HasField("clock") else None
        labels = validation.labels(request.labels)
        offers = validation.offers(request.offers, request.pause_s)
        start_by_s = validation.seconds(request.start_by_s, "start_by_s")
        policy.authorise_creation(caller.with_key(request.api_key))
        if labels:
            policy.authorise(caller, policy.SET_LABELS)
        if request.private and request.public:
            raise MalformedRequest("a match is private or public, and not both")
        is_private = request.private or ("backend" in caller.roles and not request.public)
        game = self._log.games.for_new_match(request.game, request.rules_version)
        if game.rules_version != self._log.games.defaults[game.name]:
            policy.authorise(caller, policy.CHOOSE_RULES)
        # The count is checked before any seat is given a token, as a request can name 30,000.
        if len(request.seats) > game.max_players:
            check_player_count(game, len(request.seats))
        chosen = self._components(game, request, caller)
        made = self._token_key.secrets(_scope("create", caller), request_id)
        owner = caller.owner if caller.player else None
        token_for = partial(made.token_for, owner)
        seats, people = seating.new_seats(request.seats, caller, lambda n: token_for(f"seat {n}"))
        own_id = caller.player.id if caller.player else ""
        # Otherwise anybody could put a forfeit into a stranger's history.
        if start_by_s and any(one.player_id != own_id for one in people.by_pseudonym.values()):
            policy.authorise(caller, policy.SUMMON_ANOTHER)
        decide_on = partial(
            decide.create,
            game_name=game.name,
            rules_version=game.rules_version,
            options=request.options,
            seats=seats,
            hints=request.hints,
            invitation_hash=hash_token(token_for("invitation") if is_private else ""),
            creator_hash=hash_token(
                token_for("creator") if any(seat.is_open for seat in seats) else ""
            ),
            clock=clock,
            component_set=chosen.name,
            components=chosen.json,
            fixed_names="backend" in caller.roles,
            offers=offers,
            pause_s=request.pause_s,
            start_by_s=start_by_s,
            host=caller.as_host_of(made.match_id()),
        )
        people = people.plus((), labels)
        try:
            outcome = await self._factory.create(caller, made.match_id(), people, decide_on)
        except MatchNotFound:
            raise RequestExpired("this request_id made a match that is gone") from None
        created = outcome.step.after.created
        if not outcome.seq:
            self._check_retry_window(created.time_ms)
        reply = pb.CreateMatchResponse(
            seat_tokens=[
                made.token_with_hash(seat.token_hash, owner, f"seat {n}")
                for n, seat in enumerate(created.seats)
            ],
            invitation=made.token_with_hash(created.invitation_hash, owner, "invitation"),
            creator_token=made.token_with_hash(created.creator_hash, owner, "creator"),
        )
        return encode(reply, view=outcome.view)

    async def join_match(self, request: pb.JoinMatchRequest, caller: Principal) -> bytes:
        request_id = validation.secret_request_id(request.request_id)
        name, entropy = validation.name(request.name), validation.entropy(request.entropy)
        match_id = validation.match_id(request.match_id)
        caller = caller.invited_by(request.invitation)
        made = self._token_key.secrets(_scope(f"join {match_id}", caller), request_id)
        asked = request.seat if request.HasField("seat") else None
        no_room, seat_token = await self._lack_of_room(caller), ""

        def sit_down(match: Match, people: People) -> Change:
            nonlocal seat_token
            _authorise_joiner(caller, match, people)
            # Whoever comes by a player's invitation is not that player.
            is_invitation = caller.token_hash == match.created.invitation_hash
            owner = None if is_invitation else caller.owner
            for earlier in match.joins:
                if seat_token := made.token_with_hash(earlier.token_hash, owner, "seat"):
                    self._check_retry_window(earlier.time_ms)
                    return Change((), earlier.seat, earlier.seq)
            seat_token = made.token_for(owner, "seat")
            if caller.player and (held := caller.seat_in(match, people)) is not None:
                raise AlreadySeated(f"you have seat {held} in this match, and may have only one")
            seat = decide.seat_to_join(
                match, asked, reserved := caller.reservation_in(match, people)
            )
            if no_room and reserved is None:
                raise no_room
            sitter = seating.sitter_in(match, seat, people, caller, name)
            events = decide.join(
                match,
                seat=seat,
                name=sitter.logged_name,
                token_hash=hash_token(seat_token),
                entropy=entropy,
                time_ms=now_ms(),
                pseudonym=sitter.pseudonym,
                alias=sitter.alias,
                by_backend="backend" in caller.roles,
            )
            return Change(events, seat, people=sitter.people)

        outcome = await self._writer.change(match_id, caller, sit_down)
        await self._factory.wait_for_lists(outcome.step.after)
        reply = pb.JoinMatchResponse(seat=outcome.viewer.seat or 0, seat_token=seat_token)
        receipt = outcome.step.receipt(self._settings.signing_key) if request.with_receipt else None
        return encode(reply, view=outcome.view, receipt=receipt)

    async def leave_match(self, request: pb.LeaveMatchRequest, caller: Principal) -> bytes:
        def leave(match: Match, people: People) -> Change:
            if (seat := caller.place_in(match, people)) is None or seat in match.declined:
                for departure in reversed(match.departures):
                    if caller.had(departure.seat, people):
                        return Change((), None, departure.seq)
            policy.authorise(caller, policy.LEAVE, match, people)
            assert seat is not None
            return Change(decide.vacate(match, seat=seat, time_ms=now_ms()))

        outcome = await self._writer.change(validation.match_id(request.match_id), caller, leave)
        await self._factory.wait_for_lists(outcome.step.after)
        return encode(pb.LeaveMatchResponse(), view=outcome.view)

    async def cancel_match(self, request: pb.CancelMatchRequest, caller: Principal) -> bytes:
        def call_off(match: Match, people: People) -> Change:
            seat = caller.seat_in(match, people)
            # A seat is told that it is too late, rather than sent on to LeaveMatch.
            if seat is None or not (match.is_over or match.state is not None):
                policy.authorise(caller, policy.CANCEL, match, people)
            if match.cut_short == "cancelled":
                return Change((), seat)
            by, place = _canceller(caller, match, people), caller.place_in(match, people)
            events = decide.stop(match, cause="cancelled", time_ms=now_ms(), by=by, seat=place)
            return Change(events, seat)

        outcome = await self._writer.change(validation.match_id(request.match_id), caller, call_off)
        await self._factory.wait_for_lists(outcome.step.after)
        return encode(pb.CancelMatchResponse(), view=outcome.view)

    async def rematch(self, request: pb.RematchRequest, caller: Principal) -> bytes:
        caller, last, players = await read_match(self._log, request.match_id, caller)
        seat = policy.authorise_seat(caller, last, players)
        if self._settings.rematches is False:
            raise RematchNotAllowed("this service has no rematches")
        if not last.is_over:
            raise MatchNotOver("a rematch follows a match that is over")
        seats, people = seating.seats_again(last, players)
        decide_on = partial(
            decide.create,
            game_name=last.game.name,
            rules_version=self._log.games.defaults[last.game.name],
            options=last.created.options,
            seats=[*seats[1:], seats[0]],
            hints=last.created.hints,
            invitation_hash=last.created.invitation_hash,
            clock=last.created.clock,
            rematch_of=last.id,
            fixed_names=last.created.fixed_names,
            offers=last.created.offers,
            pause_s=last.created.pause_s,
            component_set=last.created.component_set,
            components=as_json(last.created.components) if last.created.component_set else "",
        )
        match_id, _ = await self._rematches.find(last.id)
        await self._factory.create(caller, match_id, people, decide_on)
        match = await self._log.load(match_id)
        people = await self._log.people.of(match)
        view = Step(None, match).view(Viewer(None, people, caller.sees_ids_in(match, people)))
        return encode(pb.RematchResponse(seat=(seat - 1) % len(seats)), view=view)

    def _components(
        self, game: AnyGame, request: pb.CreateMatchRequest, caller: Principal
    ) -> ChosenSet:
        if not request.component_file:
            return self._sets.named(game, request.component_set)
        policy.authorise(caller, policy.GIVE_COMPONENTS)
        if request.component_set:
            raise MalformedRequest("give component_set or component_file, and not both")
        return ChosenSet(CUSTOM, set_from_file(game, request.component_file))

    async def _lack_of_room(self, caller: Principal) -> TooManyMatches | None:
        """Return the error for a player with no room. A retry and a reserved seat need none."""
        try:
            if caller.player:
                await self._factory.check_room(caller, caller.player.id)
        except TooManyMatches as error:
            return error
        return None

    def _check_retry_window(self, first_time_ms: int) -> None:
        if now_ms() - first_time_ms >= self._settings.retry_window_ms:
            raise RequestExpired("this request_id was used too long ago to give its tokens again")


def _scope(action: str, caller: Principal) -> str:
    """Return a scope for secrets in which one player's request_id never finds another's reply."""
    return f"{action} {caller.player.digest}" if caller.player else action


def _canceller(caller: Principal, match: Match, people: People) -> Canceller:
    if "backend" in caller.roles:
        return "backend"
    return "creator" if policy.CREATOR.includes(caller, match, people) else "seat"


def _authorise_joiner(caller: Principal, match: Match, people: People) -> None:
    if not policy.can(caller, policy.JOIN, match, people):
        if match.created.matchmade and any(
            caller.had(one.seat, people) for one in match.departures
        ):
            raise NoOpenSeat("your seat in this match has been freed; call FindMatch again")
        policy.authorise(caller, policy.JOIN, match, people)
