"""How a move would turn out. It is played on a position rebuilt from the seat's own view."""

from collections.abc import Iterator

from turnfold.v1.match_service_pb2 import PreviewMoveResponse
from turnfold_engine.match.match import Match
from turnfold_engine.rules.game import AnyGame, Effect
from turnfold_engine.rules.guard import running_game
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import CHANCE, OVER, State
from turnfold_engine.rules.text import normalise
from turnfold_engine.views.event_view import effect_view
from turnfold_engine.views.packing import pack, state_from_view

# The end shows what was hidden, so of its effects only those of so many deals count as certain.
DEALS_FOR_AN_ENDING = 16
MAX_DRAWS = 8
MAX_OUTCOMES = 100


def preview(match: Match, seat: int, text: str) -> PreviewMoveResponse:
    game = match.game
    with running_game(game.name):
        state = state_from_view(game, pack(game.observe(match.position_of(seat), seat)))
        state.redeal(seat, Rng(0))
        action = game.parse_move(state, normalise(text))
        hides = type(state).redeal is not State.redeal
        if match.round or (hides and game.reveals(state, action)):
            return PreviewMoveResponse()
        effects = list(game.effects(state, action, seat) or ())
        after = _after(state, action)
        response = PreviewMoveResponse(ends_game=after.to_move() == OVER)
        if response.ends_game and hides:
            for deal in range(1, DEALS_FOR_AN_ENDING):
                state.redeal(seat, Rng(deal))
                others = game.effects(state, action, seat) or ()
                effects = [effect for effect in effects if effect in others]
        elif after.to_move() == CHANCE:
            effects += _face_down_draws(game, after)
        else:
            response.state.CopyFrom(pack(game.observe(after, seat)))
        response.effects.extend(map(effect_view, effects))
    return response


def _face_down_draws(game: AnyGame, state: State) -> Iterator[Effect]:
    """What a spectator would be told of the next draws, while no outcome changes that."""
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
