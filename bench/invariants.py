"""Random games of each game at each number of players, under the conformance kit's checks.

In every game each action is checked for its turn and its legality, the pieces and the result are
checked at the end, and the game is played again to the same position. In every fifth game one
random position gets all the kit's other checks.
"""

from collections import Counter

from turnfold_ai.conformance.kit import describe
from turnfold_ai.conformance.trial import THOROUGH_STEPS, Trial
from turnfold_engine import Rng
from turnfold_engine.rules.registry import installed_games, resolve_options


def main(games: str = "10000") -> None:
    print("| game | players | games | actions | broken | endings |\n|---|---|---|---|---|---|")
    rng = Rng(1)
    for game in installed_games().newest_versions():
        for players in range(game.min_players, game.max_players + 1):
            endings: Counter[str] = Counter()
            actions = broken = 0
            for number in range(int(games)):
                # Past the opening, whose every step the kit's own games examine.
                examined = THOROUGH_STEPS + rng.below(actions // max(number, 1) + 1)
                trial = Trial(game, players, resolve_options(game, {}))
                trial.run(
                    lambda state: state.random_action(rng), (-1 if number % 5 else examined).__eq__
                )
                actions += len(trial.actions)
                endings[trial.end_reason] += 1
                if trial.violation:
                    broken += 1
                    print(describe(trial))
            ended = ", ".join(f"{count:,} {reason}" for reason, count in endings.most_common())
            row = [game.title, players, f"{int(games):,}", f"{actions:,}", broken, ended]
            print(f"| {' | '.join(map(str, row))} |", flush=True)
