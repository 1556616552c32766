"""Takes this keyboard's seats, and finds them again.

The first person sits as the data folder's guest. A player holds at most one seat in a match, so
any others hold token seats. Every seat's own token is saved too, as it still serves if the service
stops taking guests.
"""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import grpc
from msgspec.structs import replace

from turnfold.v1.match_pb2 import (
    MATCH_STATUS_FINISHED,
    MATCH_STATUS_OPEN,
    MATCH_STATUS_PLAYING,
    MatchSummary,
    MatchView,
)
from turnfold.v1.match_service_pb2 import JoinMatchResponse
from turnfold_cli.table.saved_guest import Guest, SavedGuest
from turnfold_cli.table.saved_seats import SavedAgent, SavedMatch, SavedSeats
from turnfold_client import Client, TurnfoldError
from turnfold_engine.rules.text import MAX_NAME_LENGTH

# Of the guest's matches, and again of those known only by a saved seat.
MATCHES_OFFERED = 5
# A seat that the guest cannot take for these reasons may still be taken with a token.
NOT_FOR_THE_GUEST = (
    "ALREADY_SEATED",
    "TOO_MANY_MATCHES",
    "WRONG_TOKEN",
    "NOT_ALLOWED",
    "NO_OPEN_SEAT",
)


class HeldSeat(NamedTuple):
    """A seat that is ours, or is reserved for us."""

    view: MatchView
    seat: int
    token: str


class Seating:
    def __init__(self, client: Client, saved_seats: SavedSeats) -> None:
        self._client = client
        self._saved_seats = saved_seats
        self._guest = SavedGuest(saved_seats, client)

    def join(self, match: SavedMatch, name: str, seat: int | None, invitation: str) -> None:
        guest = None if match.tokens else self._guest.accepted_or_new()
        if guest:
            try:
                joined = self._client.join_match(
                    match.match_id, name, guest.token, seat=seat, invitation=invitation
                )
                self._keep(match, joined, guest.token)
                return
            except TurnfoldError as error:
                if error.reason not in NOT_FOR_THE_GUEST:
                    raise
        self._keep(match, self._client.join_match(match.match_id, name, invitation, seat=seat))

    def seat_agent(self, match: SavedMatch, name: str, seat: int) -> None:
        """It is saved with the people's seats."""
        joined = self._client.join_match(match.match_id, name[-MAX_NAME_LENGTH:], seat=seat)
        match.agents += (SavedAgent(name, joined.seat_token),)

    def rematch(self, finished: SavedMatch) -> SavedMatch:
        rematch = replace(finished, match_id="", tokens={}, finished=False, creator_token="")
        rematch.agents = tuple(
            replace(agent, token=self._client.rematch(finished.match_id, agent.token).seat_token)
            for agent in finished.agents
        )
        tokens = dict(finished.tokens)
        held = self._guests_seat(finished.match_id)
        # Another table on this folder may be the one that holds the guest's seat.
        if held and held.seat in tokens:
            tokens[held.seat] = held.token
        for token in tokens.values():
            joined = self._client.rematch(finished.match_id, token)
            rematch.match_id = joined.view.match_id
            self._keep(rematch, joined, token)
        return rematch

    def resume(self, match_id: str, name: str) -> SavedMatch | None:
        """With the seats saved here, and the guest's. One that is reserved is taken as `name`."""
        saved, held = self._saved_seats.find(match_id), self._guests_seat(match_id)
        if held is None:
            return replace(saved, finished=False) if saved else None
        view, seat, token = held
        tokens = saved.tokens if saved else {}
        match = SavedMatch(view.match_id, view.game, self._saved_seats.server, tokens)
        if saved:
            match.agents, match.creator_token = saved.agents, saved.creator_token
        if view.status == MATCH_STATUS_OPEN and view.seats[seat].open:
            name = view.seats[seat].name or name
            self._keep(match, self._client.join_match(match_id, name, token, seat=seat), token)
        elif seat not in tokens or not self._view(match_id, tokens[seat]):
            tokens[seat] = token
        return match

    def unfinished(self, game: str) -> list[HeldSeat]:
        """One for each match: the guest's, and then the others that were saved here."""
        found = {held.view.match_id: held for held in self._guests_unfinished(game)}
        others = self._saved_unfinished(game, set(found))
        found |= {held.view.match_id: held for held in islice(others, MATCHES_OFFERED)}
        return list(found.values())

    def _saved_unfinished(self, game: str, except_ids: set[str]) -> Iterator[HeldSeat]:
        for saved in self._saved_seats.newest_first():
            if saved.game == game and not saved.finished and saved.match_id not in except_ids:
                seat, token = next(iter(saved.tokens.items()))
                view = self._view(saved.match_id, token)
                if view and view.status != MATCH_STATUS_FINISHED:
                    yield HeldSeat(view, seat, token)

    def _guests_unfinished(self, game: str) -> Iterator[HeldSeat]:
        if (guest := self._guest.accepted()) is None:
            return
        listed: list[MatchSummary] = []
        for status in (MATCH_STATUS_OPEN, MATCH_STATUS_PLAYING):
            matches = self._client.list_matches(
                game, status, guest.token, player_id=guest.player_id
            )
            with closing(matches):
                listed += islice(matches, MATCHES_OFFERED)
        for match in sorted(listed, key=lambda match: -match.created_ms)[:MATCHES_OFFERED]:
            held = self._seat_of(guest, match.match_id)
            # A list may lag behind its matches.
            if held and held.view.status != MATCH_STATUS_FINISHED:
                yield held

    def _guests_seat(self, match_id: str) -> HeldSeat | None:
        guest = self._guest.accepted()
        return self._seat_of(guest, match_id) if guest else None

    def _seat_of(self, guest: Guest, match_id: str) -> HeldSeat | None:
        if view := self._view(match_id, guest.token):
            for number, seat in enumerate(view.seats):
                if seat.player_id == guest.player_id:
                    return HeldSeat(view, number, guest.token)
        return None

    def _view(self, match_id: str, token: str) -> MatchView | None:
        """None if the match is gone, or the token does not open it."""
        try:
            return self._client.get_match(match_id, token)
        except TurnfoldError as error:
            if error.code is grpc.StatusCode.UNAVAILABLE:
                raise
            return None

    def _keep(self, match: SavedMatch, joined: JoinMatchResponse, players_token: str = "") -> None:
        match.tokens[joined.seat] = joined.seat_token or players_token
        self._saved_seats.save(match)
