"""Makes the seats of a new match, a join or a rematch, with each person's name outside the log."""

import secrets
from collections.abc import Callable, Sequence
from typing import NamedTuple

from turnfold.v1 import match_pb2
from turnfold_engine.match.events import Seat, default_name
from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, SALT_BYTES, People, Person
from turnfold_engine.rules.errors import BadSeats
from turnfold_service import validation
from turnfold_service.auth import policy
from turnfold_service.auth.principal import Principal, hash_token
from turnfold_service.errors import PlayerErased


class Sitter(NamedTuple):
    """How the log knows one who joins, and the match's people from then on."""

    people: People
    pseudonym: str = ""
    alias: str = ""
    logged_name: str = ""


def new_person(player_id: str, name: str) -> Person:
    return Person(player_id, name, secrets.token_bytes(SALT_BYTES))


def new_seats(
    asked: Sequence[match_pb2.Seat], caller: Principal, token_of: Callable[[int], str]
) -> tuple[list[Seat], People]:
    seats, people = [], NOBODY
    for number, one in enumerate(asked):
        player_id, name = validation.player_id(one.player_id), validation.name(one.name)
        if one.ai:
            seats.append(_ai_seat(number, one, player_id, name))
            continue
        if any(other.player_id == player_id for other in people.by_pseudonym.values()):
            raise BadSeats(f"seat {number} names a player who has a seat already")
        if player_id and not (one.open or (caller.player and caller.player.id == player_id)):
            policy.authorise(caller, policy.SEAT_ANOTHER)
        people, pseudonym, alias, _ = _added(people, player_id, name)
        if one.open:
            seats.append(Seat(pseudonym=pseudonym, alias=alias))
        else:
            # Nobody gets the token of a player's seat, not even by repeating the request.
            token_hash = hash_token(secrets.token_hex(16) if player_id else token_of(number))
            seats.append(Seat(default_name(number), "", token_hash, "", pseudonym, alias))
    return seats, people


def sitter_in(match: Match, number: int, people: People, caller: Principal, name: str) -> Sitter:
    """Say who takes an open seat. A name that they do not give, or may not change, stays."""
    seat = match.seats[number]
    given_name = people.name_of(seat.pseudonym or seat.alias, "")
    if not name or (given_name and match.created.fixed_names):
        name = given_name
    if seat.pseudonym and not people.player_of(seat.pseudonym):
        raise PlayerErased("the seat was kept for a player who has been erased")
    player_id = people.player_of(seat.pseudonym) or (caller.player.id if caller.player else "")
    if name == given_name and (seat.pseudonym or not player_id):
        return Sitter(people, seat.pseudonym, seat.alias)
    if not (player_id or match.has_aliases):
        return Sitter(people, logged_name=name)
    return _added(people.without(seat.pseudonym), player_id, name)


def seats_again(last: Match, players: People) -> tuple[list[Seat], People]:
    """Keep each seat for whoever had it. A new pseudonym, or the log would link the two matches."""
    seats, people = [], NOBODY
    for number, seat in enumerate(last.seats):
        player_id = players.player_of(seat.pseudonym)
        if seat.pseudonym and not player_id:
            raise PlayerErased("one of the match's players has been erased")
        if player_id or seat.token_hash:
            logged_name = "" if seat.name == default_name(number) else seat.name
            name = players.name_of(seat.pseudonym or seat.alias, logged_name)
            people, pseudonym, alias, _ = _added(people, player_id, name)
            seats.append(Seat(reserved_hash=seat.token_hash, pseudonym=pseudonym, alias=alias))
        else:
            seats.append(seat if seat.ai else Seat())
    return seats, people


def _ai_seat(number: int, asked: match_pb2.Seat, player_id: str, name: str) -> Seat:
    if player_id:
        raise BadSeats(f"seat {number} cannot be both a player's and an AI's")
    if asked.open:
        raise BadSeats(f"seat {number} cannot be both open and an AI's")
    ai = validation.ai(asked.ai)
    default = ai if ai.startswith("bot:") else f"{ai.replace('-', ' ').title()} AI"
    return Seat(name=name or default, ai=ai)


def _added(people: People, player_id: str, name: str) -> Sitter:
    if not (player_id or name):
        return Sitter(people)
    person = new_person(player_id, name)
    if player_id:
        return Sitter(people.plus([person]), pseudonym=person.pseudonym)
    return Sitter(people.plus([person]), alias=person.pseudonym)
