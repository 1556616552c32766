"""What the rules say of a move before it is sent. It knows only the seat's own view."""

from turnfold.v1.event_pb2 import Effect
from turnfold.v1.match_pb2 import MatchView
from turnfold_engine import CHANCE, OVER, Rng
from turnfold_engine.rules.guard import running_game
from turnfold_engine.rules.registry import installed_games
from turnfold_engine.views.component_view import game_of
from turnfold_engine.views.event_view import effect_view
from turnfold_engine.views.packing import pack, state_from_view

# A move's result is shown only if it is the same under this many deals of the hidden cards.
DEALS = 8


class Preview:
    def __init__(self, view: MatchView) -> None:
        """Raises RequestError if the game is not installed here."""
        self._view = view
        self._game = game_of(installed_games(), view)
        with running_game(view.game):
            self._state = state_from_view(self._game, view.state)

    def canonical(self, text: str) -> str:
        """Raises RequestError, which names the rule that the move breaks."""
        with running_game(self._game.name):
            return self._game.action_text(self._state, self._game.parse_move(self._state, text))

    def outcome(self, move: str) -> tuple[list[Effect], MatchView | None]:
        """The move's certain effects, and the view after it unless that hangs on a card."""
        with running_game(self._game.name):
            outcomes = [self._outcome_of_deal(move, Rng(deal)) for deal in range(DEALS)]
        effects, view = outcomes[0]
        certain = [effect for effect in effects if all(effect in other for other, _ in outcomes)]
        return certain, view if all(view == other for _, other in outcomes) else None

    def _outcome_of_deal(self, move: str, rng: Rng) -> tuple[list[Effect], MatchView | None]:
        game, seat, state = self._game, self._view.my_seat, self._state.clone()
        state.redeal(seat, rng)
        action = game.parse_move(state, move)
        effects = [effect_view(effect) for effect in game.effects(state, action, seat)]
        state.apply(action)
        if state.to_move() == CHANCE:
            return effects, None
        view = MatchView(
            game=game.name,
            seats=self._view.seats,
            component_json=self._view.component_json,
            my_seat=seat,
            to_move=None if state.to_move() == OVER else state.to_move(),
            scores=state.scores(),
            state=pack(game.observe(state, seat)),
        )
        return effects, view
