"""One player against another, in a game for any number of seats."""

from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from turnfold_ai.arena.games import Contest, Result, check_contest, play_game
from turnfold_engine import WithReturns


class Deal(NamedTuple):
    points: list[float]
    """The first player's, once from each seat. Even players get a half on average."""
    games: list[tuple[Contest, Result]]


@dataclass(frozen=True)
class Duel:
    settings: Contest
    """Its players are not used."""
    first: str
    second: str
    seats: int

    def check(self) -> None:
        for player in (self.first, self.second):
            check_contest(self._table(player))

    def play_deal(self, deal: int) -> Deal:
        """A game's points are a half, plus half of how much more the first player got.

        In a contest both sit at one table. Where seats may win together, or there is only one,
        the second plays the same seat again, in the first's place.
        """
        game, played = self.settings.rules(), Deal([], [])
        is_contest = self.seats > 1 and not isinstance(game, WithReturns)
        for number in range(deal * self.seats, (deal + 1) * self.seats):
            ours, *theirs = self._returns(self.first, number, played)
            if not is_contest:
                theirs = self._returns(self.second, number, played)[:1]
            played.points.append(0.5 + (ours - fmean(theirs)) / 2)
        return played

    def _table(self, player: str) -> Contest:
        return replace(self.settings, players=[player, *[self.second] * (self.seats - 1)])

    def _returns(self, player: str, number: int, played: Deal) -> list[float]:
        """By player."""
        result = play_game(contest := self._table(player), number)
        played.games.append((contest, result))
        return [result.returns[result.players.index(index)] for index in range(self.seats)]
