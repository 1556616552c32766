"""The half of a game that the search runs: its position, and how actions change it."""

from copy import deepcopy
from typing import Final

from mypy_extensions import i64, mypyc_attr

from turnfold_engine.rules.rng import Rng

CHANCE: Final = -1
OVER: Final = -2


@mypyc_attr(allow_interpreted_subclasses=True)
class State:
    """A whole position, hidden information included. It depends only on the actions applied.

    An action is an integer from 0 to 2**31 - 1. It never leaves the process, so a game may
    renumber its actions freely, but a number must mean the same move whatever cards are hidden.
    """

    def to_move(self) -> i64:
        """The seat that decides next, CHANCE for a draw, or OVER."""
        raise NotImplementedError("a State must define to_move()")

    def legal_actions(self) -> list[int]:
        """What may happen next, in a new list. It is empty only when the game is over.

        For a draw, an outcome is listed once for each card that gives it, so that every entry is
        equally likely.
        """
        raise NotImplementedError("a State must define legal_actions()")

    def apply(self, action: i64) -> None:
        """Play one of `legal_actions()`, in place. Nothing need be checked."""
        raise NotImplementedError("a State must define apply()")

    def scores(self) -> list[int]:
        """The scores that all may know, by seat. Once the game is over, the final ones."""
        raise NotImplementedError("a State must define scores()")

    def winners(self) -> list[int]:
        """The seats that won a game that is over. By default, all with the highest score."""
        scores = self.scores()
        best = max(scores)
        return [seat for seat, score in enumerate(scores) if score == best]

    def end_reason(self) -> str:
        """Why a game that is over ended, in lower-case words joined by hyphens."""
        return "completed"

    def clone(self) -> "State":
        """A copy that shares nothing mutable. The default is right but slow."""
        return deepcopy(self)

    def redeal(self, seat: i64, rng: Rng) -> None:
        """Determinize: shuffle, in place, all that `seat` cannot see, if anything is hidden.

        The result depends only on what the seat knows and on `rng`. A seat of -1 is a spectator.
        """

    def random_action(self, rng: Rng) -> i64:
        """A random entry of `legal_actions()`. Override it only to spare building the list."""
        actions = self.legal_actions()
        return actions[rng.below(len(actions))]

    # mypyc's own pair would make deepcopy drop the attributes of an interpreted subclass.
    def __getstate__(self) -> dict[str, object]:
        return dict(vars(self))

    def __setstate__(self, attributes: dict[str, object]) -> None:
        vars(self).update(attributes)
