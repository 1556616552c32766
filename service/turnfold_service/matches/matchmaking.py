"""FindMatch: a ticket from the pool, and then that seat's reservation in the match's own log."""

import secrets
from dataclasses import dataclass
from functools import partial

from turnfold.v1 import match_service_pb2 as pb
from turnfold_engine.match import decide
from turnfold_engine.match.events import Seat
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.match.seats import is_free
from turnfold_engine.rules.registry import check_player_count, resolve_options
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Player, Principal, hash_token
from turnfold_service.errors import MatchNotFound, StoreUnavailable
from turnfold_service.log.reader import Log
from turnfold_service.log.steps import encode
from turnfold_service.log.writer import Change, Outcome, Writer
from turnfold_service.matches.component_sets import ComponentSets
from turnfold_service.matches.factory import MatchFactory
from turnfold_service.matches.pools import Pool, Pools, Ticket
from turnfold_service.matches.seating import new_person
from turnfold_service.matches.waiting import WaitingPlayers
from turnfold_service.redis.clock import now_ms
from turnfold_service.schema.keys import MATCH_ID_LENGTH
from turnfold_service.settings import Settings

# Each that is turned down leaves the pool, so a retry of the call gets further.
MAX_TICKETS = 50


@dataclass
class Matchmaking:
    """Serves FindMatch."""

    _log: Log
    _writer: Writer
    _factory: MatchFactory
    _sets: ComponentSets
    _pools: Pools
    _waiting: WaitingPlayers
    _settings: Settings

    async def find_match(self, request: pb.FindMatchRequest, caller: Principal) -> bytes:
        clock = validation.clock(request.clock) if request.HasField("clock") else None
        offers = validation.offers(request.offers)
        waiting_in = request.waiting_in and validation.match_id(request.waiting_in)
        player = policy.authorise_player(caller, policy.FIND)
        policy.authorise_creation(caller.with_key(request.api_key))
        game = self._log.games.for_new_match(request.game)
        options, seats = resolve_options(game, request.options), request.players or game.min_players
        check_player_count(game, seats)
        await self._factory.check_room(caller, player.id)
        chosen = self._sets.named(game, request.component_set)
        pool = Pool(
            game.name,
            game.rules_version,
            seats,
            options,
            clock,
            *chosen,
            not request.public,
            offers,
        )
        pools, ticket = self._pools, None
        for _ in range(MAX_TICKETS):
            ticket = await pools.ticket(
                pool, player.digest, secrets.token_hex(MATCH_ID_LENGTH // 2), ticket
            )
            try:
                outcome = await self._reserve(caller, player, pool, ticket)
            except MatchNotFound:
                await pools.settle(pool, player.digest, ticket, is_gone=True)
                continue
            match = outcome.step.after
            await pools.settle(
                pool,
                player.digest,
                ticket,
                is_gone=match.is_over or not is_free(match, ticket.seat),
            )
            seat = outcome.viewer.people.seat_of(match, player.id)
            if seat is not None and match.state is not None and match.id == waiting_in:
                return encode(pb.FindMatchResponse(seat=seat), view=outcome.view)
            if seat is not None and match.state is None and not match.is_over:
                if not outcome.seq:
                    if await pools.has_seat_in_older_match(match):
                        # If the match starts first, the same ticket leads back to it.
                        ticket = ticket if await self._leave(match, player) else None
                        waiting_in = match.id
                        continue
                    await self._waiting.note_call(match, outcome.viewer.seat)
                    # A server may have died between freeing a seat and offering it.
                    await pools.offer_free_seats(match)
                await self._factory.wait_for_lists(match)
                return encode(pb.FindMatchResponse(seat=seat), view=outcome.view)
        raise StoreUnavailable("the waiting matches have all just filled; call again")

    async def _reserve(
        self, caller: Principal, player: Player, pool: Pool, ticket: Ticket
    ) -> Outcome:
        """Reserve the ticket's seat, unless it is gone or the player is in the match already."""

        def reserve(match: Match, people: People) -> Change:
            if (
                match.is_over
                or not is_free(match, ticket.seat)
                or people.seat_of(match, player.id) is not None
            ):
                return Change((), caller.seat_in(match, people))
            person, for_ms = new_person(player.id, ""), self._settings.reservation_ms
            events = decide.reserve(
                match, seat=ticket.seat, pseudonym=person.pseudonym, for_ms=for_ms, time_ms=now_ms()
            )
            return Change(events, people=people.plus([person]))

        if not await self._log.exists(ticket.match_id):
            # Whichever holder of a ticket comes first creates it.
            decide_on = partial(
                decide.create,
                game_name=pool.game,
                rules_version=pool.rules_version,
                options=pool.options,
                seats=[Seat()] * pool.seats,
                clock=pool.clock,
                offers=pool.offers,
                matchmade=True,
                # Nobody is given this invitation, so only FindMatch leads into the match.
                invitation_hash=hash_token(secrets.token_hex() if pool.is_private else ""),
                component_set=pool.component_set,
                components=pool.components,
            )
            await self._factory.create(caller, ticket.match_id, NOBODY, decide_on)
        else:
            await self._free_empty_seats(await self._log.load(ticket.match_id), player)
        return await self._writer.change(ticket.match_id, caller, reserve)

    async def _free_empty_seats(self, waiting: Match, player: Player) -> None:
        """Free the seats of those who have gone away, before this player is put beside them."""

        def free(token_hash: str, match: Match, people: People) -> Change:
            hashes = [seat.token_hash for seat in match.seats]
            if match.state is not None or token_hash not in hashes:
                return Change()
            if (seat := hashes.index(token_hash)) == people.seat_of(match, player.id):
                return Change()
            return Change(decide.evict(match, seat=seat, time_ms=now_ms()))

        for token_hash in await self._waiting.gone(waiting, await self._log.people.of(waiting)):
            await self._writer.change(waiting.id, None, partial(free, token_hash))

    async def _leave(self, waiting: Match, player: Player) -> bool:
        """Free the player's seat, and return whether that came before the match started."""

        def leave(match: Match, people: People) -> Change:
            if match.state is not None or (seat := people.seat_of(match, player.id)) is None:
                return Change()
            return Change(decide.evict(match, seat=seat, time_ms=now_ms()))

        return (await self._writer.change(waiting.id, None, leave)).step.after.state is None
