"""Turns games into figures. The result is the JSON report, and all that the page shows."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import StatisticsError, correlation, fmean, pstdev

from turnfold_ai.arena.games import Contest, Result
from turnfold_ai.arena.standings import interval, percentile, win_share

WEAKER_PLAYERS = ("random", "greedy", "easy")


@dataclass(frozen=True)
class Rate:
    name: str
    rate: float
    interval: tuple[float, float]
    games: int


@dataclass(frozen=True)
class Spread:
    mean: float
    deviation: float
    p5: float
    median: float
    p95: float
    counts: dict[int, int]


@dataclass(frozen=True)
class Usage:
    verb: str
    per_game: float
    """For one player."""
    by_winners: float | None
    by_others: float | None
    correlation: float | None
    """Between winning, and using it more than the others in the same game."""


@dataclass(frozen=True)
class Findings:
    options: dict[str, str]
    games: int
    wins_by_seat: list[Rate]
    """Among the games that somebody won."""
    no_winner: Rate
    endings: list[Rate]
    turns: Spread
    scores: Spread
    margins: Spread
    actions: list[Usage]
    skill: list[Rate]
    """The player's win rate when every other seat has the same weaker player."""


def skill_contests(self_play: Contest) -> list[Contest]:
    player, seats = self_play.players[0], len(self_play.players)
    games = seats * -(-self_play.games // (2 * seats))
    return [
        replace(self_play, players=[player, *[weaker] * (seats - 1)], games=games, rotates=True)
        for weaker in WEAKER_PLAYERS
        if weaker != player and seats > 1
    ]


def find(self_play: Contest, play: Callable[[Contest], Sequence[Result]]) -> Findings:
    results, seats = play(self_play), range(len(self_play.players))
    won = [result for result in results if result.winners]
    endings = Counter(result.end_reason for result in results)
    ranked = [sorted(result.scores, reverse=True) for result in results]
    return Findings(
        options=dict(self_play.options),
        games=len(results),
        wins_by_seat=[_rate(f"seat {s}", [win_share(r, s) for r in won]) for s in seats if won],
        no_winner=_rate("no winner", [not result.winners for result in results]),
        endings=[_rate(e, [r.end_reason == e for r in results]) for e, _ in endings.most_common()],
        turns=_spread([result.turns for result in results]),
        scores=_spread([score for result in results for score in result.scores]),
        margins=_spread([scores[0] - scores[:2][-1] for scores in ranked]),
        actions=_actions(results),
        skill=[
            _rate(contest.players[1], [win_share(r, r.players.index(0)) for r in play(contest)])
            for contest in skill_contests(self_play)
        ],
    )


def _rate(name: str, shares: Sequence[float]) -> Rate:
    return Rate(name, fmean(shares), interval(shares), len(shares))


def _spread(values: Sequence[int]) -> Spread:
    p5, median, p95 = (percentile(values, share) for share in (0.05, 0.5, 0.95))
    return Spread(
        fmean(values), pstdev(values), p5, median, p95, dict(sorted(Counter(values).items()))
    )


def _actions(results: Sequence[Result]) -> list[Usage]:
    seats = [(result, seat) for result in results for seat in range(len(result.scores))]
    totals = sum((result.verbs[seat] for result, seat in seats), Counter[str]())
    usages = []
    for verb, total in totals.most_common():
        by_winners = [r.verbs[s][verb] for r, s in seats if s in r.winners]
        by_others = [r.verbs[s][verb] for r, s in seats if r.winners and s not in r.winners]
        # Against that game's own mean, or a long game would make every action look alike.
        surplus = [r.verbs[s][verb] - fmean(used[verb] for used in r.verbs) for r, s in seats]
        try:
            link = correlation(surplus, [win_share(r, s) for r, s in seats])
        except StatisticsError:
            link = None
        means = (fmean(uses) if uses else None for uses in (by_winners, by_others))
        usages.append(Usage(verb, total / len(seats), next(means), next(means), link))
    return usages
