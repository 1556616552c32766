"""How a move would turn out. It is played on a position rebuilt from the seat's own view."""

from collections.abc import Iterator
from typing import NamedTuple

from turnfold.v1.match_service_pb2 import PreviewMoveResponse
from turnfold_engine.match.match import Match
from turnfold_engine.match.take_backs import hides_something
from turnfold_engine.rules.game import AnyGame, Effect
from turnfold_engine.rules.guard import running_game
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import CHANCE, OVER, State
from turnfold_engine.rules.text import normalise
from turnfold_engine.views.event_view import effect_view
from turnfold_engine.views.packing import pack, state_from_view

# The end shows what was hidden, so an effect is certain only if this many deals all have it.
DEALS_FOR_AN_ENDING = 16
MAX_DRAWS = 8
MAX_OUTCOMES = 100


class Preview(NamedTuple):
    """What is certain of a move, whatever the seat cannot see."""

    effects: list[Effect]
    ends_game: bool
    after: State | None
    """This is the position after the move, unless that hangs on a draw or on a hidden card."""


def preview(match: Match, seat: int, text: str) -> PreviewMoveResponse:
    game = match.game
    with running_game(game.name):
        state = state_from_view(game, pack(game.observe(match.position_of(seat), seat)))
        effects, ends_game, after = preview_in(game, state, seat, text, is_sealed=bool(match.round))
        return PreviewMoveResponse(
            effects=map(effect_view, effects),
            ends_game=ends_game,
            state=None if after is None else pack(game.observe(after, seat)),
        )


def preview_in(game: AnyGame, state: State, seat: int, text: str, *, is_sealed: bool) -> Preview:
    """Preview a move in a position that was rebuilt from the seat's view."""
    state = state.clone()
    state.redeal(seat, Rng(0))
    action = game.parse_move(state, normalise(text))
    hides = hides_something(state)
    if is_sealed or (hides and game.reveals(state, action)):
        return Preview([], False, None)
    effects, after = list(game.effects(state, action, seat) or ()), _after(state, action)
    ends_game = after.to_move() == OVER
    if ends_game and hides:
        for deal in range(1, DEALS_FOR_AN_ENDING):
            state.redeal(seat, Rng(deal))
            others = game.effects(state, action, seat) or ()
            effects = [effect for effect in effects if effect in others]
        return Preview(effects, True, None)
    if after.to_move() == CHANCE:
        return Preview([*effects, *_face_down_draws(game, after)], False, None)
    return Preview(effects, ends_game, after)


def _face_down_draws(game: AnyGame, state: State) -> Iterator[Effect]:
    """Yield what a spectator would be told of the next draws, while no outcome changes that."""
    for _ in range(MAX_DRAWS):
        outcomes = sorted(set(state.legal_actions())) if state.to_move() == CHANCE else []
        # A lone outcome may be only this deal's.
        if not 1 < len(outcomes) <= MAX_OUTCOMES:
            return
        told, after = game.effects(state, outcomes[0], None), _after(state, outcomes[0])
        if after.to_move() == OVER or any(
            game.effects(state, other, None) != told for other in outcomes[1:]
        ):
            return
        yield from told or ()
        state = after


def _after(state: State, action: int) -> State:
    after = state.clone()
    after.apply(action)
    return after
