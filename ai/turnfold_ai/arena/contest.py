"""What a series of games is, and what each of its games gives."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from turnfold_ai.arena.words import WordUse
from turnfold_engine.rules.component_sets import with_set
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import installed_games, resolve_options

Actions = list[tuple[int | None, str]]
"""Each action is its seat, or None for a draw, and its text."""


class Setup(NamedTuple):
    """A game's rules, its number of seats and a value for each option. It can key a cache."""

    game: AnyGame
    seats: int
    options: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Contest:
    """A seeded series of games among named players, which any process can play a part of."""

    game: str
    players: Sequence[str]
    games: int
    seed: int = 0
    options: Mapping[str, str] = field(default_factory=dict)
    think_ms: float | None = None
    simulations: int | None = None
    rotates: bool = True
    """Each deal is played once with each player in each seat, which cancels much of its luck."""
    keeps_actions: bool = False
    counts_words: bool = False
    components: str = ""
    """A set's JSON, so that another process or machine needs no file."""
    opening_moves: int | None = None
    """So many first moves are random. By default, rivals get some if the game has little luck."""
    forfeit_after_s: float | None = None
    """A user's agent loses if a decision takes this much longer than `think_ms`."""

    def rules(self) -> AnyGame:
        return with_set(installed_games().newest(self.game), self.components)

    def setup(self) -> Setup:
        game = self.rules()
        return Setup(game, len(self.players), tuple(resolve_options(game, self.options).items()))


class Forfeit(NamedTuple):
    """Why a seat's agent lost a game without finishing it."""

    seat: int
    player: str
    cause: str


@dataclass(frozen=True)
class Result:
    """How one game went. Its lists are by seat."""

    players: list[int]
    """Each seat's player, as an index into the contest's."""
    scores: list[int]
    winners: list[int]
    returns: list[float]
    end_reason: str
    turns: int
    verbs: list[Counter[str]]
    think_ms: list[list[float]]
    actions: Actions = field(default_factory=list)
    """These are there only if the contest keeps them."""
    metrics: Mapping[str, float] = field(default_factory=dict)
    words: Mapping[str, WordUse] = field(default_factory=dict)
    opening_moves: int = 0
    start: str = ""
    """This digest is the same for games with the same players, seats, opening and deal."""
    line: str = ""
    """This digest is the same for games with the same actions."""
    hides: bool = False
    """Whether the game has hidden information, so that good play mixes its moves."""
    forfeit: Forfeit | None = None
