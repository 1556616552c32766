import pickle

import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.observation import make_observation

from tests.support.arena import play_game
from turnfold_ai.arena.contest import Contest
from turnfold_ai.openspiel import register_games
from turnfold_engine.rules.registry import installed_games

pytestmark = pytest.mark.slow

GAMES = installed_games().newest_versions()


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_each_game_passes_openspiels_own_random_test(game):
    name = f"turnfold_{game.name.replace('-', '_')}"
    assert name in register_games()

    for players in {game.min_players, min(game.max_players, 3)}:
        loaded = pyspiel.load_game(f"{name}(players={players})")
        pyspiel.random_sim_test(loaded, num_sims=1, serialize=True, verbose=False)
        assert loaded.num_players() == players


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_openspiels_bots_play_each_game_to_its_end(game):
    contest = Contest(game.name, ["openspiel-mcts", "openspiel-ismcts"], games=1, simulations=3)

    result = play_game(contest, 0)

    assert result.end_reason
    assert all(result.think_ms)


def dealt(name):
    register_games()
    state = pyspiel.load_game(name).new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    return state


def test_its_rl_environment_plays_on_tensors():
    environment = rl_environment.Environment(dealt("turnfold_oregon").get_game())
    step, (size,) = environment.reset(), environment.observation_spec()["info_state"]
    while not step.last():
        seat = step.observations["current_player"]
        assert len(step.observations["info_state"][seat]) == size
        step = environment.step([step.observations["legal_actions"][seat][-1]])

    assert sum(step.rewards) == 1


def test_a_public_observer_shows_no_seat_its_own_cards():
    state = dealt("turnfold_oregon")
    other = state.resample_from_infostate(1, lambda: 0.5)

    def seen(private, recall):
        kind = pyspiel.IIGObservationType(perfect_recall=recall, private_info=private)
        observer = make_observation(state.get_game(), kind)
        return [
            observer.string_from(one, seat) for one, seat in ((state, 0), (state, 1), (other, 0))
        ]

    assert len(set(seen(pyspiel.PrivateInfoType.NONE, False))) == 1
    assert len(set(seen(pyspiel.PrivateInfoType.NONE, True)[:2])) == 1
    assert len(set(seen(pyspiel.PrivateInfoType.SINGLE_PLAYER, False))) == 3


def test_an_information_state_recalls_the_way_and_outlasts_a_resampling():
    def after(*moves):
        state = dealt("turnfold_overland_route")
        for move in moves:
            state.apply_action(state.string_to_action(move))
        return state

    one = after("rotate d1", "rotate d4", "rotate c2")
    other = after("rotate d4", "rotate d1", "rotate c2")
    cards = dealt("turnfold_oregon")

    assert one.observation_string(0) == other.observation_string(0)
    assert one.information_state_string(0) != other.information_state_string(0)
    assert "1: rotate d4" in one.information_state_string(0)
    resampled = cards.resample_from_infostate(0, lambda: 0.5)
    assert resampled.information_state_string(0) == cards.information_state_string(0)


def test_a_game_can_be_pickled():
    game = dealt("turnfold_cinque_terre(players=3,public_orders=2)").get_game()

    twin = pickle.loads(pickle.dumps(game))

    assert (twin.num_players(), str(twin)) == (3, str(game))
    assert twin.new_initial_state().is_chance_node()
