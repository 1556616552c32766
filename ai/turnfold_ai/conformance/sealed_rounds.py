"""The checks that a sealed round's seats really do choose at once."""

from collections.abc import Sequence

from turnfold_ai.conformance.snapshots import (
    SPECTATOR,
    Violation,
    name_of,
    require,
    require_same,
    seen_by,
    told_to,
)
from turnfold_engine import Rng, State
from turnfold_engine.rules.errors import GameFault
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.rounds import round_opening


def seats_of_round(game: AnyGame, state: State) -> tuple[int, ...]:
    try:
        return round_opening(game, state)
    except GameFault as fault:
        raise Violation("rounds", str(fault)) from None


def check_sealed_move(
    game: AnyGame, state: State, action: int, due: Sequence[int], players: int, rng: Rng
) -> None:
    """`due` begins with the seat that makes the move, and has another after it."""
    text, rival = game.action_text(state, action), state.random_action(rng)
    one, other = state.clone(), state.clone()
    one.apply(action)
    other.apply(rival)
    detail = f"movers() has seat {due[1]} next, with no draw between, but not so after {text!r}"
    require(one.to_move() == due[1], "rounds", detail)
    texts = f"{text!r} from {game.action_text(state, rival)!r}"
    for seat in sorted({SPECTATOR, *range(players)} - {due[0]}):
        detail = f"before the round's end, {name_of(seat)} can tell {texts} by {{}}"
        is_told_alike = told_to(game, state, action, seat) == told_to(game, state, rival, seat)
        require(is_told_alike, "rounds", detail.format("move_seen_by() or effects()"))
        require_same(seen_by(game, one, seat), seen_by(game, other, seat), "rounds", detail)
