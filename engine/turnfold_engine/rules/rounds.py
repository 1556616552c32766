"""Sealed rounds, in which several seats choose at once and the state takes their moves in turn."""

from collections.abc import Sequence
from typing import Any

from turnfold_engine.rules.errors import GameFault
from turnfold_engine.rules.game import AnyGame, WithSimultaneousMoves

# All that the others are told of a sealed move.
SEALED_TEXT = "?"


def round_opening(game: AnyGame, state: Any) -> tuple[int, ...]:
    """The seats of the round that opens here, or none. No round may be open already."""
    if not isinstance(game, WithSimultaneousMoves) or state.to_move() < 0:
        return ()
    seats = tuple(map(int, game.movers(state)))
    if len(seats) < 2:
        return ()
    is_in_order = seats[0] == state.to_move() and list(seats) == sorted(set(seats))
    if not is_in_order or seats[-1] >= len(state.scores()):
        raise GameFault(f"{game.name}'s movers() must give seats in order, from the one to move")
    return seats


def position_for(game: AnyGame, opening: Any, seats: Sequence[int], seat: int) -> Any:
    """A copy in which the seat is to move. It cannot show a sealed move, as it has only dummies."""
    state = opening.clone()
    for following in seats[1 : seats.index(seat) + 1]:
        state.apply(state.legal_actions()[0])
        check_is_to_move(game, state, following)
    return state


def check_is_to_move(game: AnyGame, state: Any, seat: int) -> None:
    if state.to_move() != seat:
        raise GameFault(
            f"in {game.name}, a round's seats must move once each, with no draw between"
        )
