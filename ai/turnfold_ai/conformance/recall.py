"""The check that a seat's observation keeps what the seat was told or shown.

A twin of the position, dealt again for one seat, follows the true game. Once the seat can tell the
two apart, its observations must differ for as long as the hidden cards stay where they are.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from turnfold_ai.conformance.hidden_information import twin_of
from turnfold_ai.conformance.snapshots import (
    SPECTATOR,
    Observed,
    name_of,
    require,
    told_to,
    viewer_of,
)
from turnfold_ai.search.encoder import as_plain
from turnfold_engine import CHANCE, OVER, State
from turnfold_engine.rules.game import AnyGame

DECISIONS_FOLLOWED = 6

Leaves = Counter[tuple[object, ...]]


class Shadow:
    """A twin that follows the game until an action does not fit it."""

    def __init__(self, game: AnyGame, state: State, seat: int, deal: int) -> None:
        self._game, self._seat, self._twin = game, seat, twin_of(state, seat, deal)
        self._decisions_left = DECISIONS_FOLLOWED
        self._before = state.clone(), self._twin.clone()
        self._clue = ""
        """This says how the seat could tell the two apart, since the last decision."""

    def follow(self, state: State, action: int) -> bool:
        """Take an action that is about to be applied. Return whether the twin can go on."""
        game, twin, seat = self._game, self._twin, self._seat
        if twin.to_move() != state.to_move() or action not in twin.legal_actions():
            return False
        if not self._clue and told_to(game, state, action, seat) != told_to(
            game, twin, action, seat
        ):
            others = game.effects(twin, action, viewer_of(seat))
            effects = game.effects(state, action, viewer_of(seat))
            text = next((effect.text for effect in effects if effect not in others), "nothing")
            self._clue = (
                f"is told {text!r}, which depends on cards that its observation still hides. If "
                "they are secret, keep them out of the effect. If not, show them"
            )
        twin.apply(action)
        self._decisions_left -= state.to_move() != CHANCE
        return self._decisions_left >= 0

    def compare(self, state: State) -> None:
        """Look at the position that the last action led to."""
        game, twin, seat = self._game, self._twin, self._seat
        if {state.to_move(), twin.to_move()} & {CHANCE, OVER}:
            return
        looks_alike = Observed(game, state, seat) == Observed(game, twin, seat)
        if looks_alike and self._clue:
            secrets = self._secrets(state, twin)
            have_moved = not any(secrets) or secrets != self._secrets(*self._before)
            check = "leaks" if self._clue.startswith("is told") else "recall"
            require(have_moved, check, f"{name_of(seat)} {self._clue}")
        forgets = "forgets cards that its observation showed, though they have not moved"
        self._before, self._clue = (state.clone(), twin.clone()), "" if looks_alike else forgets

    def _secrets(self, one: State, other: State) -> tuple[Leaves, Leaves]:
        """Return what the other seats privately see in each position and not in the other."""
        first, second = self._private(one), self._private(other)
        return first - second, second - first

    def _private(self, state: State) -> Leaves:
        def leaves(seat: int) -> Leaves:
            return Counter(_leaves(as_plain(self._game.observe(state, viewer_of(seat))), ()))

        public, others = leaves(SPECTATOR), set(range(len(state.scores()))) - {self._seat}
        return Counter(
            {(seat, *leaf): n for seat in others for leaf, n in (leaves(seat) - public).items()}
        )


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[object, ...]]:
    """Places in a list are left out, so that a card counts as unmoved when others come and go."""
    if isinstance(value, dict):
        for key, item in value.items():
            if not key.startswith("_") and key != "text":
                yield from _leaves(item, (*path, key))
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _leaves(item, path)
    else:
        yield *path, value
