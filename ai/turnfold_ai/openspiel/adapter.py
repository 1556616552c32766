"""Wraps a game and its states in OpenSpiel's classes."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import pyspiel

from turnfold_ai.search.driver import has_hidden_information
from turnfold_ai.search.playout import MAX_ACTIONS, win_shares
from turnfold_engine import CHANCE, OVER, Rng, State
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import check_player_count, installed_games, resolve_options
from turnfold_engine.views.packing import pack

# OpenSpiel wants a bound on the action numbers, which a game does not declare. We take twice the
# highest that this many random games offer.
GAMES_PROBED = 30
SPIEL_PLAYERS = {CHANCE: pyspiel.PlayerId.CHANCE, OVER: pyspiel.PlayerId.TERMINAL}


def register_games() -> list[str]:
    """Make each installed game loadable, as `pyspiel.load_game("turnfold_NAME(players=N)")`.

    Hyphens in NAME become underscores. A return is the seat's share of the win. Returns the names.
    """
    return [register(game.name) for game in installed_games().newest_versions()]


@cache
def register(game_name: str) -> str:
    game = installed_games().newest(game_name)
    kinds = pyspiel.GameType
    _, has_chance, is_hidden = _probe(game, game.min_players, resolve_options(game, {}))
    game_type = kinds(
        short_name=f"turnfold_{game.name.replace('-', '_')}",
        long_name=game.title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC
        if has_chance
        else kinds.ChanceMode.DETERMINISTIC,
        information=kinds.Information.IMPERFECT_INFORMATION
        if is_hidden
        else kinds.Information.PERFECT_INFORMATION,
        utility=kinds.Utility.CONSTANT_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=game.max_players,
        min_num_players=game.min_players,
        provides_information_state_string=False,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=False,
        parameter_specification={"players": game.min_players}
        | {option.name: _parameter(option.default) for option in game.options},
    )
    # A class and not a closure: OpenSpiel frees its factories after Python has shut down.
    factory = type(game_type.short_name, (SpielGame,), {"rules": game, "game_type": game_type})
    pyspiel.register_game(game_type, factory)
    return str(game_type.short_name)


def _parameter(choice: str) -> int | str:
    """OpenSpiel reads digits in a game's string as a number."""
    return int(choice) if choice.isdecimal() else choice


def _probe(game: AnyGame, players: int, options: Mapping[str, str]) -> tuple[int, bool, bool]:
    """The highest action seen, whether there was a draw, and whether anything is hidden."""
    rng, highest, has_chance = Rng(0), 0, False
    for _ in range(GAMES_PROBED):
        state = game.start(players, options)
        for _ in range(MAX_ACTIONS):
            if state.to_move() == OVER:
                break
            highest = max(highest, *state.legal_actions())
            has_chance |= state.to_move() == CHANCE
            state.apply(state.random_action(rng))
    return highest, has_chance, has_hidden_information(state)


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    rules: AnyGame
    game_type: Any

    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        given = dict(parameters or {})
        self.players = given.pop("players", self.rules.min_players)
        check_player_count(self.rules, self.players)
        self.options = resolve_options(self.rules, {name: str(v) for name, v in given.items()})
        highest, has_chance, _ = _probe(self.rules, self.players, self.options)
        info = pyspiel.GameInfo(
            num_distinct_actions=2 * highest + 1,
            max_chance_outcomes=2 * highest + 1 if has_chance else 0,
            num_players=self.players,
            min_utility=0.0,
            max_utility=1.0,
            utility_sum=1.0,
            max_game_length=MAX_ACTIONS,
        )
        super().__init__(self.game_type, info, parameters or {})

    def new_initial_state(self) -> "SpielState":
        return SpielState(self, Position(self.rules, self.players, self.options))

    def make_py_observer(self, kind: object = None, parameters: object = None) -> "Observer":
        return Observer()


class Position:
    """OpenSpiel clones a state by deepcopy, and stores one by pickle. This serves both."""

    def __init__(
        self, game: AnyGame, players: int, options: Mapping[str, str], state: State | None = None
    ) -> None:
        self.game, self.players, self.options = game, players, options
        self.state: State = state or game.start(players, options)
        self.history: list[int] | None = None if state else []
        """None once it has been determinized, when no list of actions leads here."""

    def apply(self, action: int) -> None:
        self.state.apply(action)
        if self.history is not None:
            self.history.append(action)

    def __deepcopy__(self, memo: object) -> "Position":
        twin = Position(self.game, self.players, self.options, self.state.clone())
        twin.history = None if self.history is None else self.history[:]
        return twin

    def __reduce__(self) -> tuple[Callable[..., "Position"], tuple[object, ...]]:
        if self.history is None:
            raise TypeError("a resampled state cannot be serialised")
        return _replayed, (self.game.name, self.players, self.options, self.history)


def _replayed(name: str, players: int, options: Mapping[str, str], history: list[int]) -> Position:
    position = Position(installed_games().newest(name), players, options)
    for action in history:
        position.apply(action)
    return position


class SpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: SpielGame, position: Position) -> None:
        super().__init__(game)
        self.position = position

    def current_player(self) -> Any:
        seat = self.position.state.to_move()
        return SPIEL_PLAYERS.get(seat, seat)

    def is_terminal(self) -> bool:
        return self.position.state.to_move() == OVER

    def _legal_actions(self, player: int) -> list[int]:
        return sorted(self.position.state.legal_actions())

    def chance_outcomes(self) -> list[tuple[int, float]]:
        cards = self.position.state.legal_actions()
        return [(action, count / len(cards)) for action, count in sorted(Counter(cards).items())]

    def _apply_action(self, action: int) -> None:
        self.position.apply(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return self.position.game.action_text(self.position.state, action)

    def returns(self) -> list[float]:
        players = self.position.players
        return (
            list(win_shares(self.position.state, players))
            if self.is_terminal()
            else [0.0] * players
        )

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        old, state = self.position, self.position.state.clone()
        state.redeal(player, Rng(int(sampler() * 2**53)))
        return SpielState(self.get_game(), Position(old.game, old.players, old.options, state))

    def seen_by(self, player: int) -> str:
        game, state = self.position.game, self.position.state
        return "" if state.to_move() == CHANCE else pack(game.observe(state, player)).value.hex()

    def __str__(self) -> str:
        return " ".join(self.seen_by(seat) for seat in range(self.position.players))


class Observer:
    """Gives the observation's bytes in hex, and no tensor."""

    def __init__(self) -> None:
        self.tensor = None
        self.dict: Mapping[str, object] = {}

    def set_from(self, state: SpielState, player: int) -> None:
        """With no tensor, there is nothing to fill in."""

    def string_from(self, state: SpielState, player: int) -> str:
        return state.seen_by(player)
