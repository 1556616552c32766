"""The card kit beside the same games written by hand: lines, speed, and deals that fit the play."""

import inspect
import time
from collections import defaultdict

from bench.hand_written import guilds as guilds_by_hand
from bench.hand_written import spades as spades_by_hand
from rig.plugins import guilds, spades
from turnfold_ai.search.playout import make_draws, play_randomly
from turnfold_engine import OVER, Rng
from turnfold_engine.rules.game import AnyGame

PEERS: list[tuple[AnyGame, AnyGame]] = [
    (guilds.Guilds(), guilds_by_hand.Guilds()),
    (spades.Spades(), spades_by_hand.Spades()),
]
ROUNDS, SECONDS = 5, 0.3


def actions_per_second(game: AnyGame) -> float:
    """Play whole games from their start, as a search does from a clone."""
    rng, first = Rng(1), game.start(game.min_players, {})
    actions, started = 0, time.process_time()
    while (elapsed := time.process_time() - started) < SECONDS:
        actions += play_randomly(first.clone(), rng)
    return actions / elapsed


def lines_of(game: AnyGame) -> int:
    """Count the lines of the state's class and the game's, but for blank ones."""
    classes = type(game), type(game.start(game.min_players, {}))
    return sum(bool(line.strip()) for kind in classes for line in inspect.getsourcelines(kind)[0])


def deals_against_voids(games: int) -> tuple[int, int]:
    """Of the AI's deals of Spades after a rival's void, count those that ignore one, and all."""
    game, rng, wrong, deals = spades.Spades(), Rng(1), 0, 0
    for _ in range(games):
        make_draws(state := game.start(spades.SEATS, {}), rng)
        voids = defaultdict[int, set[str]](set)
        while (seat := state.to_move()) != OVER:
            if voids.keys() - {seat}:
                guess = game.from_observation(game.observe(state, seat))
                guess.redeal(seat, rng)
                held = [{spades.SUIT[name] for name in hand} for hand in guess.hands]
                wrong += any(held[other] & suits for other, suits in voids.items())
                deals += 1
            move = game.action_text(state, action := state.random_action(rng))
            if state.trick and not move.endswith(led := spades.SUIT[state.trick[0]]):
                voids[seat].add(led)
            state.apply(action)
    return wrong, deals


def main() -> None:
    print(
        "| game | lines | by hand | actions a second | by hand | ratio |" + "\n" + "|---" * 6 + "|"
    )
    for game, peer in PEERS:
        rounds = [(actions_per_second(game), actions_per_second(peer)) for _ in range(ROUNDS)]
        own, theirs = map(max, zip(*rounds, strict=True))
        lines = f"{lines_of(game)} | {lines_of(peer)}"
        print(f"| {game.title} | {lines} | {own:,.0f} | {theirs:,.0f} | {own / theirs:.2f} |")
    wrong, deals = deals_against_voids(games=200)
    print(f"{wrong} of {deals:,} deals of Spades contradict a shown void.")
