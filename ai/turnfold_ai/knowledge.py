"""What the search may be told about a game. The base class knows nothing, and suits any game."""

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from turnfold_ai.playout import play_randomly, win_shares
from turnfold_engine.rng import Rng
from turnfold_engine.state import State


@mypyc_attr(allow_interpreted_subclasses=True)
class Knowledge:
    def priors(self, state: State, actions: list[int]) -> vec[float]:
        """How promising each action looks, as positive weights. Empty for no opinion."""
        return vec[float]()

    def estimate(self, state: State, seats: i64, rng: Rng) -> vec[float]:
        """Each seat's expected share of the win. It may play on in `state`."""
        play_randomly(state, rng)
        return win_shares(state, seats)
