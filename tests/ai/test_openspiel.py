import pyspiel
import pytest

from turnfold_ai.arena.games import Contest, play_game
from turnfold_ai.openspiel import register_games
from turnfold_engine.rules.registry import installed_games

pytestmark = pytest.mark.slow

GAMES = installed_games().newest_versions()


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_each_game_passes_openspiels_own_random_test(game):
    name = f"turnfold_{game.name.replace('-', '_')}"
    assert name in register_games()

    for players in {game.min_players, game.max_players}:
        loaded = pyspiel.load_game(f"{name}(players={players})")
        pyspiel.random_sim_test(loaded, num_sims=1, serialize=True, verbose=False)
        assert loaded.num_players() == players


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_openspiels_bots_play_each_game_to_its_end(game):
    contest = Contest(game.name, ["openspiel-mcts", "openspiel-ismcts"], games=1, simulations=3)

    result = play_game(contest, 0)

    assert result.end_reason
    assert all(result.think_ms)
