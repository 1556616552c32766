"""A match that is only its moves and draws, so that it can be played again under other rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from turnfold_ai.search.playout import MAX_ACTIONS
from turnfold_engine import CHANCE, OVER, Effect, IllegalMove, Rng, State
from turnfold_engine.rules.game import AnyGame


@dataclass
class Played:
    """A move with the draws that followed it. The first has only the opening draws."""

    seat: int | None
    move: str
    draws: list[str] = field(default_factory=list)
    effects: dict[int, list[Effect]] = field(default_factory=dict)
    """By seat, what it was told."""
    seen_as: dict[int, str] = field(default_factory=dict)


class DraftMatch:
    """Draws come from an earlier match where they still can, and else from the seed."""

    def __init__(
        self,
        game: AnyGame,
        players: int,
        options: Mapping[str, str],
        seed: int,
        draws: Sequence[str] = (),
    ) -> None:
        self.game, self.players, self.options, self.seed = game, players, options, seed
        self.state: State = game.start(players, options)
        self.history: list[Played] = []
        self._advance(Played(None, ""), None, draws)

    def play(self, move: str, draws: Sequence[str] = ()) -> None:
        """Make a move. If the rules raise, the match stays as it was."""
        if (seat := self.state.to_move()) == OVER:
            raise IllegalMove("the game is over")
        action = self.game.parse_move(self.state, move)
        self._advance(Played(seat, self.game.action_text(self.state, action)), action, draws)

    def texts(self) -> list[str]:
        return [text for one in self.history for text in (one.move, *one.draws) if text]

    def _advance(self, played: Played, action: int | None, draws: Sequence[str]) -> None:
        game, state, seats = self.game, self.state.clone(), range(self.players)
        rng, wanted = Rng(self.seed << 20 | len(self.history)), iter(draws)
        if action is not None:
            played.seen_as = {seat: game.move_seen_by(state, action, seat) for seat in seats}
        for _ in range(MAX_ACTIONS):
            if action is not None:
                for seat in seats:
                    played.effects.setdefault(seat, []).extend(
                        game.effects(state, action, seat) or ()
                    )
                state.apply(action)
            if state.to_move() != CHANCE:
                break
            outcomes = {game.action_text(state, one): one for one in state.legal_actions()}
            action = outcomes.get(next(wanted, ""), state.random_action(rng))
            played.draws.append(game.action_text(state, action))
        else:
            raise ValueError(f"the draws go on after {MAX_ACTIONS:,}, with no move between them")
        self.state = state
        self.history.append(played)
