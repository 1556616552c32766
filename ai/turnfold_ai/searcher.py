"""One game's AI, put together: its evaluator, its model, and any build from `turnfold compile`."""

import math
from functools import cache, lru_cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from turnfold_ai.compiling.builds import Build, build_of
from turnfold_ai.models.profile import profile_of
from turnfold_ai.models.tilting import tilted
from turnfold_ai.past import NO_PAST, Past
from turnfold_ai.search.config import SearchConfig
from turnfold_ai.search.driver import Budget, think
from turnfold_ai.search.evaluator import Evaluator
from turnfold_ai.search.numbers import sample_of
from turnfold_ai.search.playout import make_draws
from turnfold_ai.search.regret_matching import Round
from turnfold_ai.search.tree import NO_ACTION, MoveStats
from turnfold_common.errors import SetupError
from turnfold_engine import Rng, State
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import resolve_options

if TYPE_CHECKING:
    from turnfold_ai.models.file import ModelFile

# A worker meets each set of components that its service's matches have.
SEARCHERS_KEPT = 64
FILES_KEPT = 8
# In a game of more actions than this, a playout of about so many is scored where it stands.
LONG_GAME, SHORT_PLAYOUT = 400, 60


class Searcher:
    """Runs one game's searches, in its compiled build if it has one."""

    def __init__(
        self, game: AnyGame, evaluator: Evaluator | None = None, model: "ModelFile | None" = None
    ) -> None:
        self.game = game
        self.parts = evaluator, model
        self._model = model
        self._build: Build | None = build_of(game)
        self._evaluator = evaluator or Evaluator()
        self.config = self._config_of("turnfold_ai.search", game, self._evaluator)
        if build := self._build:
            self._own_game = build.copy_of(game)
            own_evaluator = build.copy_of(self._evaluator)
            self._own_config = self._config_of(build.search, self._own_game, own_evaluator)

    def _config_of(self, package: str, game: AnyGame, evaluator: Evaluator) -> SearchConfig:
        config: SearchConfig = make_config(package, game, evaluator, self._model)
        profile = profile_of(self.game)
        config.points = profile.points or 1.0
        config.ends_suddenly = profile.ends_suddenly
        config.blends_score = config.blends_score or bool(profile.points)
        # In a long game, a random playout costs much, and its end says little of its first move.
        if profile.actions > LONG_GAME and profile.points and profile.scores_early:
            config.playout_turns = math.ceil(SHORT_PLAYOUT * profile.turns / profile.actions)
        return config

    def share_of_turn(self, state: State) -> float:
        given = self._evaluator.share_of_turn(state)
        return 1 / profile_of(self.game).decisions_in_a_turn if given is None else given

    @property
    def searches(self) -> bool:
        """This is false if the model's policy is played as it is."""
        return self._model is None or bool(self._model.usage.searches)

    def think(
        self,
        state: State,
        budget: Budget,
        rng: Rng,
        past: Past = NO_PAST,
        *,
        plain: bool = False,
        only: int = NO_ACTION,
    ) -> list[MoveStats]:
        """Rate the moves, best first. `state` must have been rebuilt from the seat's view."""
        if plain or only != NO_ACTION:
            return self._search(state, budget, rng, plain=plain, only=only)
        if self.searches and self.config.game_with_hidden_moves:
            round_ = past.round_at(self.game, state, rng)
            if round_ and (found := self._search(state, budget, rng, round_=round_)):
                return found
        if self._model is None or (self.searches and not self._model.usage.tilt):
            return self._search(state, budget, rng)
        policy = self._policy(state, past)
        found = self._search(state, budget, rng, priors=[share + 1e-9 for share in policy])
        tilt = self._model.usage.tilt * self.searches
        return tilted(dict(zip(state.legal_actions(), policy, strict=True)), found, tilt)

    def best_action(self, state: State, budget: Budget, rng: Rng, past: Past = NO_PAST) -> int:
        """Choose as `hard` does, which may be by chance among several good moves."""
        if len(actions := state.legal_actions()) == 1:
            return actions[0]
        if not self.searches:
            return actions[sample_of(self._policy(state, past), rng)]
        found = self.think(state, budget, rng, past)
        if found[0].probability == 1:
            return found[0].action
        return found[sample_of([stats.probability for stats in found], rng)].action

    def _policy(self, state: State, past: Past) -> list[float]:
        model, seat = self.config.model, state.to_move()
        assert model is not None
        assert self._model is not None
        memory = model.new_memory(seat, len(state.scores()))
        if (
            memory
            and (lines := past.lines(seat, self._model.description.hears_effects)) is not None
        ):
            memory.read(lines)
            return model.probabilities(state, memory)
        return model.probabilities(state, None)

    def _search(
        self, state: State, budget: Budget, rng: Rng, round_: Round | None = None, **how: Any
    ) -> list[MoveStats]:
        if (build := self._build) is None:
            return think(state, self.config, budget, rng, round_=round_, **how)

        def own(position: State) -> Any:
            return self._own_game.from_observation(self.game.observe(position, state.to_move()))

        own_rng, own_round = build.rng(rng.below(2**31 - 1)), None
        if round_:
            own_round = own(round_.opening), round_.told, round_.most_moves
        found: list[MoveStats] = build.think(
            own(state), self._own_config, budget, own_rng, round_=own_round, **how
        )
        return found


def make_config(package: str, game: Any, evaluator: Any, file: "ModelFile | None") -> Any:
    """Build a SearchConfig from that package, since a build has its own copy of the search."""
    names = "config", "model", "network"
    config, model, network = (import_module(f"{package}.{name}") for name in names)
    if file is None:
        return config.SearchConfig(game, evaluator)
    widths = [layer.shape[1] for layer in file.layers[:2]]
    weights = network.Network([layer.astype(float).ravel() for layer in file.layers], widths)
    about = file.description
    parts = about.features, about.moves, about.told
    return config.SearchConfig(
        game, evaluator, model.Model(game, evaluator, weights, *parts, file.usage)
    )


@cache
def evaluator_for(game_name: str) -> Evaluator:
    if (kind := _entry("turnfold.evaluators", game_name)) is None:
        return Evaluator()
    if not (isinstance(kind, type) and issubclass(kind, Evaluator)):
        raise SetupError(f"{game_name}'s evaluator must be a subclass of turnfold_ai.Evaluator")
    return kind()


@lru_cache(maxsize=SEARCHERS_KEPT)
def searcher_for(game: AnyGame) -> Searcher:
    """Return a searcher with the model that the game ships, if that fits these rules."""
    if (path := _entry("turnfold.models", game.name)) is None:
        return untrained_searcher(game)
    from turnfold_ai.models.file import read_model

    if read_model(Path(path)).description.rules_version != game.rules_version:
        return untrained_searcher(game)
    return searcher_with(game, Path(path))


@lru_cache(maxsize=SEARCHERS_KEPT)
def untrained_searcher(game: AnyGame) -> Searcher:
    return Searcher(game, evaluator_for(game.name))


@lru_cache(maxsize=SEARCHERS_KEPT)
def plain_searcher(game: AnyGame) -> Searcher:
    return Searcher(game)


@lru_cache(maxsize=SEARCHERS_KEPT)
def searcher_like(searcher: Searcher, game: AnyGame) -> Searcher:
    """Return a searcher for the same rules with other components."""
    return searcher if game is searcher.game else Searcher(game, *searcher.parts)


def searcher_from(game: AnyGame, path: Path) -> Searcher:
    """Do as `searcher_with` does, but read a file again only once it has changed."""
    path = path.expanduser()
    return (
        _searcher_at(game, path.resolve(), path.stat().st_mtime_ns)
        if path.exists()
        else searcher_with(game, path)
    )


@lru_cache(maxsize=FILES_KEPT)
def _searcher_at(game: AnyGame, path: Path, version: int) -> Searcher:
    return searcher_with(game, path)


def searcher_with(game: AnyGame, path: Path) -> Searcher:
    from turnfold_ai.models.file import check_fits, read_model

    check_fits(file := read_model(path), game, path)
    evaluator = evaluator_for(game.name)
    if file.description.features is None:
        make_draws(state := game.start(game.min_players, resolve_options(game, {})), Rng(0))
        needed, given = len(file.layers[0]) - 1, len(list(evaluator.features(state, 0) or ()))
        if needed not in (given, *evaluator.earlier_feature_counts()):
            raise SetupError(f"{path} needs {needed} features, but the evaluator gives {given}")
    return Searcher(game, evaluator, file)


def _entry(group: str, game_name: str) -> Any:
    for entry in entry_points(group=group, name=game_name):
        try:
            return entry.load()
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise SetupError(f"{entry.value}, of {game_name}, failed to load: {cause}") from None
    return None
