"""The benches' games keep their rules, and each yardstick measures known truths rightly."""

from random import Random
from statistics import fmean

import numpy as np
import pyspiel
import pytest

import turnfold_ai
from bench import card_kit
from bench.yardsticks import pig, poker, sealed, solved_positions
from bench.yardsticks.policy import Hard
from examples.openspiel import openspiel_games
from rig.plugins import guilds, spades
from rig.plugins.duel import PAYOFFS, Duel, FaceDownDuel
from rig.plugins.pig import Pig
from turnfold_ai.arena.pools import Pool
from turnfold_engine import CHANCE, OVER, Rng

SHORT_GAMES = [*poker.GAMES.values(), Duel(), FaceDownDuel()]
LONG_GAMES = [Pig(), spades.Spades(), guilds.Guilds()]
LONG_GAMES += [openspiel_games.othello(), openspiel_games.backgammon()]
GAMES = {game.name: game for game in [*SHORT_GAMES, Pig(), openspiel_games.connect_four()]}
BEST_HANDS = {"rock": 3 / 6, "paper": 1 / 6, "scissors": 2 / 6}


def state_at(position):
    state = (game := GAMES[position.game]).start(2, position.options)
    for text in position.actions:
        state.apply(game.parse_move(state, text))
    return state


def at_random(position):
    actions, game = (state := state_at(position)).legal_actions(), GAMES[position.game]
    return {game.action_text(state, action): 1 / len(actions) for action in actions}


@pytest.mark.parametrize("game", SHORT_GAMES, ids=lambda game: game.name)
def test_the_short_games_conform(game):
    turnfold_ai.check_game(game, games=4)


@pytest.mark.slow
@pytest.mark.parametrize("game", LONG_GAMES, ids=lambda game: game.name)
def test_the_long_games_conform(game):
    turnfold_ai.check_game(game, games=1)


@pytest.mark.parametrize("name", poker.GAMES)
def test_poker_is_openspiels(name):
    game, spiel, rng = poker.GAMES[name], pyspiel.load_game(f"{name}_poker"), Random(0)
    for _ in range(300):
        theirs, ours = spiel.new_initial_state(), game.start(2, {})
        while not theirs.is_terminal():
            translated = [poker.our_action(ours, action) for action in theirs.legal_actions()]
            assert (ours.to_move(), ours.legal_actions()) == (theirs.current_player(), translated)
            theirs.apply_action(action := rng.choice(theirs.legal_actions()))
            ours.apply(poker.our_action(ours, action))

        assert (ours.to_move(), ours.scores()) == (OVER, theirs.returns())
        shares = [(chips / spiel.max_utility() + 1) / 2 for chips in theirs.returns()]
        assert game.returns(ours) == pytest.approx(shares)


@pytest.mark.parametrize(
    ("name", "known"), [("kuhn", 0.458), pytest.param("leduc", 2.374, marks=pytest.mark.slow)]
)
def test_random_poker_is_as_exploitable_as_is_published(name, known):
    assert poker.chips_lost(name, at_random, Pool()) == pytest.approx(known, abs=0.001)


def test_kuhns_own_equilibrium_cannot_be_exploited():
    def equilibrium(position):
        card, bets = position.actions[len(position.actions) % 2], position.actions[2:]
        if "bet" in bets:
            calls = {"jack": 0, "queen": 1 / 3, "king": 1}[card]
            return {"call": calls, "fold": 1 - calls}
        stakes = {"jack": 1 / 3, "queen": 0, "king": 1}[card] if bets else 0
        return {"bet": stakes, "check": 1 - stakes}

    assert poker.chips_lost("kuhn", equilibrium, Pool()) == pytest.approx(0)


@pytest.mark.parametrize("seat", [0, 1])
def test_only_one_mix_loses_nothing_in_a_duel(seat):
    tree = sealed.Tree("duel", "hands", 1)
    policies = (lambda position: BEST_HANDS), at_random, (lambda position: {"paper": 1})

    lost = [tree.points_lost(seat, policy, Pool()) for policy in policies]

    assert lost == pytest.approx([0, 2 / 3, 3])


def test_a_fencer_is_measured_against_the_value_of_its_own_seat():
    tree = sealed.Tree("duel", "fencing", 1)
    value, mix = sealed.solve(np.array(PAYOFFS["fencing"]))

    assert mix[tree.moves[0].index("flail")] == 0
    # A flail can lose 4, and a retreat 1.
    assert tree.points_lost(0, lambda position: {"flail": 1}, Pool()) == pytest.approx(4 + value)
    assert tree.points_lost(1, lambda position: {"retreat": 1}, Pool()) == pytest.approx(1 - value)


def test_the_best_mix_for_one_round_is_exploited_once_a_winner_plays_for_double():
    tree = sealed.Tree("duel", "hands", 2)

    assert tree.points_lost(0, lambda position: BEST_HANDS, Pool()) > 0.01


def test_value_iteration_solves_pig_to_2():
    """The first seat wins with any roll but a 1, so its chance p is 5/6 + (1 - p)/6."""
    assert pig.chances_to_win(2)[pig.ROLL, 0, 0, 0] == pytest.approx(6 / 7)


@pytest.mark.slow
def test_the_losses_in_pig_add_up_to_the_games_that_are_lost():
    def optimal(position):
        return {("roll", "hold")[np.argmax(pig.chances_in(state_at(position)))]: 1}

    outcomes = [pig.play(lambda position: {"hold": 1}, number) for number in range(1_000)]

    assert [pig.play(optimal, number).chance_lost for number in range(4)] == [0] * 4
    lost, won = (fmean(column) for column in zip(*outcomes, strict=True))
    assert lost > 0.2
    assert won == pytest.approx(0.5 - lost, abs=0.04)


def test_a_search_keeps_the_value_by_blocking_three_in_a_column():
    threat = solved_positions.Solved(played=[0, 6, 0, 6, 0], keeping=[0], choices=7)
    game = "openspiel-connect-four"

    def hard(position):
        return Hard(None, 300, None)(position._replace(game=GAMES[game]))

    kept = [
        solved_positions.shares_kept(game, [threat], one, Pool())[0] for one in (at_random, hard)
    ]

    assert kept == pytest.approx([1 / 7, 1])


def test_a_double_in_backgammon_is_half_as_likely_as_another_roll():
    state = openspiel_games.backgammon().start(2, {})
    for _ in range(2):
        state.apply(state.legal_actions()[0])

    draws = state.legal_actions()

    assert (state.to_move(), len(draws)) == (CHANCE, 36)
    chances = {draw: draws.count(draw) / len(draws) for draw in draws}
    assert chances == pytest.approx(dict(state.spiel.chance_outcomes()))


@pytest.mark.parametrize(("game", "peer"), card_kit.PEERS, ids=lambda game: game.name)
def test_a_game_on_the_card_kit_has_the_rules_of_its_hand_written_peer(game, peer):
    for seed in range(5):
        rng, players = Rng(seed), game.min_players
        state, other = game.start(players, {}), peer.start(players, {})
        while (seat := state.to_move()) != OVER:
            own = {game.action_text(state, one): one for one in state.legal_actions()}
            theirs = {peer.action_text(other, one): one for one in other.legal_actions()}
            if seat == CHANCE:
                theirs = {text.partition(" ")[2]: one for text, one in theirs.items()}
                if game.name == "spades":
                    # The peer deals round the table, and the kit one hand after another.
                    other.seat = (52 - len(other.deck)) // 13
            assert (seat, set(own), state.scores()) == (
                other.to_move(),
                set(theirs),
                other.scores(),
            )
            assert len(state.legal_actions()) == len(other.legal_actions())
            text = game.action_text(state, state.random_action(rng))
            state.apply(own[text])
            other.apply(theirs[text])
        assert (other.to_move(), other.scores()) == (OVER, state.scores())


def test_no_redeal_of_spades_gives_a_seat_a_suit_that_it_failed_to_follow():
    contradictions, deals = card_kit.deals_against_voids(games=3)

    assert (contradictions, deals > 50) == (0, True)


def test_the_rule_of_spades_wins_cheaply_and_spares_its_partner():
    # Dealt in order, the clubs are 2, 6, 10 and ace; 3, 7 and jack; and 4, 8 and queen.
    start = [*(name for seat in range(4) for name in spades.NAMES[seat::4]), *["bid 3"] * 4]

    def reply(*ranks):
        actions = start + [f"play {rank} of clubs" for rank in ranks]
        return spades.rule_of_thumb(turnfold_ai.decision_at(spades.Spades(), actions, players=4))

    assert reply("6") == "play 7 of clubs"
    assert reply("ace") == "play 3 of clubs"
    assert reply("10", "3") == "play 4 of clubs"


def test_the_rule_of_guilds_buys_a_shilling_with_five_pennies():
    decision = turnfold_ai.decision_at(guilds.Guilds(), [*["penny"] * 10, "play money"])

    assert (decision.observation["coins"], guilds.rule_of_thumb(decision)) == (5, "buy shilling")
