"""ListMatches: all matches, or one player's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchSummary
from turnfold_engine.match.people import People
from turnfold_engine.views.match_view import disclose
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal
from turnfold_service.errors import (
    MalformedRequest,
)
from turnfold_service.feed.listings import Listings, Selection, Span
from turnfold_service.feed.player_lists import PlayerLists
from turnfold_service.log.reader import Log


@dataclass
class Lists:
    """Serves ListMatches."""

    _log: Log
    _listings: Listings
    _player_lists: PlayerLists
    _amend: Callable[[MatchSummary], None]
    """It puts a summary's deadlines off by the outages since it was stored."""

    async def list_matches(
        self, request: pb.ListMatchesRequest, caller: Principal
    ) -> pb.ListMatchesResponse:
        game = self._log.games.named(request.game) if request.game.strip() else ""
        statuses, size = (
            validation.statuses(request.status),
            validation.page_size(request.page_size),
        )
        span = Span(
            validation.page_token(request.page_token),
            validation.time_ms(request.since_ms, "since_ms"),
            validation.time_ms(request.until_ms, "until_ms"),
        )
        if label := validation.label(request.label):
            policy.authorise(caller, policy.LIST_BY_LABEL)
        if (named := validation.player_id(request.player_id)) or request.my_turn:
            digest = self._log.people.digest_of(_listed_player(caller, named))
            source = partial(self._player_lists.newest, digest, statuses, request.my_turn)
        else:
            policy.authorise(caller, policy.LIST)
            games = [game] if game else [one.name for one in self._log.games.newest_versions()]
            selection = Selection(games, statuses, with_private=caller.is_staff)
            source = partial(self._listings.newest, selection)
        found, last = await self._listings.page(source, game, statuses, span, size, label)
        matches = [disclosed(summary, people, caller) for summary, people in found]
        for summary in matches:
            self._amend(summary)
        return pb.ListMatchesResponse(matches=matches, next_page_token=last)


def disclosed(summary: MatchSummary, people: People, caller: Principal) -> MatchSummary:
    """Add to the summary as much of its personal data as the caller may know, and return it."""
    is_in_it = caller.player and any(
        people.player_of(seat.pseudonym) == caller.player.id for seat in summary.seats
    )
    disclose(summary.seats, people, with_ids=bool(caller.is_staff or is_in_it))
    if caller.is_staff:
        summary.labels.update(people.labels)
    return summary


def _listed_player(caller: Principal, named: str) -> str:
    own_id = caller.player.id if caller.player else ""
    policy.authorise(caller, policy.LIST_OWN)
    if named not in ("", own_id):
        policy.authorise(caller, policy.LIST_ANY)
    if not (named or own_id):
        raise MalformedRequest("my_turn needs a player_id")
    return named or own_id
