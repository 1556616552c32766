"""One checksum of seeded games and searches, the same compiled or interpreted.

A refactoring keeps it. A commit that changes it says why, and updates signature.txt with
`python -m bench.signature > bench/signature.txt`.
"""

import hashlib

from turnfold_ai.search.driver import Budget
from turnfold_ai.search.playout import make_draws
from turnfold_ai.searcher import searcher_for
from turnfold_engine import OVER, Rng
from turnfold_engine.rules.registry import installed_games, resolve_options

SEARCH_EVERY = 12
SIMULATIONS = 20


def signature() -> str:
    digest = hashlib.sha256()
    for game in installed_games().every_version():
        if not type(game).__module__.startswith("turnfold_engine."):
            continue
        rng = Rng(1)
        state = game.start(game.max_players, resolve_options(game, {}))
        make_draws(state, rng)
        for decision in range(100):
            if state.to_move() == OVER:
                break
            if decision % SEARCH_EVERY:
                action = state.random_action(rng)
            else:
                action = searcher_for(game).best_action(state, Budget(simulations=SIMULATIONS), rng)
            digest.update(game.action_text(state, action).encode())
            state.apply(action)
            make_draws(state, rng)
    return digest.hexdigest()[:16]


if __name__ == "__main__":
    print(signature())
