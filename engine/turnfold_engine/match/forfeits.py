"""Who wins a match, when some of its seats may have forfeited.

These rules are part of the log format, so a change to them needs a new format.
"""

from collections.abc import Sequence
from fractions import Fraction

from turnfold_engine.match.match import Match
from turnfold_engine.match.sides import Ending, Side, ending_of, sample_endings, sides_of
from turnfold_engine.rules.errors import GameFault
from turnfold_engine.rules.game import WithForfeits
from turnfold_engine.rules.state import OVER, State

HIGHEST, LOWEST = 1, -1


def winners_at_the_end(match: Match) -> list[int]:
    """Return the winners of a match whose end is due."""
    if match.cut_short in ("no-show", "ruled-forfeit"):
        return _by_default(match)
    if match.state is None or match.cut_short not in ("", "resigned", "timeout"):
        return []
    return winners_of(match, match.state)


def _by_default(match: Match) -> list[int]:
    """Return the seats that win without the game being played out, however it stood."""
    sides = sides_of(_samples(match), len(match.seats))
    if len(sides) == 1:
        return []
    whole = [seat for side in sides if match.forfeited.isdisjoint(side) for seat in side]
    standing = [side for side in sides if not match.forfeited.issuperset(side)]
    return sorted(whole) if whole or len(standing) > 1 else list(match.stayers)


def _samples(match: Match) -> tuple[Ending, ...]:
    options = tuple(sorted(match.created.options.items()))
    return sample_endings(match.game, len(match.seats), options)


def winners_of(match: Match, state: State) -> list[int]:
    """Return the winners of a game that is over, or that forfeits have cut short."""
    game, stayers = match.game, match.stayers
    if not stayers:
        return []
    if match.created.format < 3 or not match.forfeited:
        return _by_highest_score(state, stayers)
    if not isinstance(game, WithForfeits):
        return _by_sides(match, state)
    winners = sorted({int(seat) for seat in game.winners_among(state.clone(), stayers)})
    if not set(winners) <= set(stayers):
        raise GameFault(f"{game.name}'s winners_among() must give only seats that stayed")
    return winners


def _by_highest_score(state: State, stayers: Sequence[int]) -> list[int]:
    """After forfeits, formats 1 and 2 take every game for a contest of the highest score."""
    if state.to_move() != OVER:
        return list(stayers)
    leaders, scores = sorted(state.winners()), state.scores()
    winners = [seat for seat in leaders if seat in stayers]
    if winners or not leaders:
        return winners
    best = max(scores[seat] for seat in stayers)
    return [seat for seat in stayers if scores[seat] == best]


def _by_sides(match: Match, state: State) -> list[int]:
    """Work the winners out from how the game scores its own endings."""
    game, stayers, players = match.game, match.stayers, len(match.seats)
    ending = ending_of(game, state) if state.to_move() == OVER else None
    if ending and (winners := [seat for seat in stayers if seat in ending.winners]):
        return winners
    samples = _samples(match)
    sides = sides_of([*samples, ending] if ending else samples, players)
    if len(sides) == 1:
        # All play together, so those who stayed have beaten nobody.
        return []
    standing = [side for side in sides if not set(side).isdisjoint(stayers)]
    if len(standing) == 1:
        return list(stayers)
    if not (ending and ending.winners):
        return []
    direction = _direction(ending, sides)
    if direction * sum(_direction(sample, sides) for sample in samples) < 0:
        # This game was won in spite of the scores, which therefore rank nobody.
        direction = 0
    ranks = {
        seat: (ending.values[side[0]], direction * _score(ending, side))
        for side in standing
        for seat in side
    }
    best = max(ranks.values())
    return [seat for seat in stayers if ranks[seat] == best]


def _direction(ending: Ending, sides: Sequence[Side]) -> int:
    """Return HIGHEST or LOWEST if the winners had that score, and 0 if the scores do not tell."""
    scores = [_score(ending, side) for side in sides]
    winning = {_score(ending, side) for side in sides if side[0] in ending.winners}
    return HIGHEST * (winning == {max(scores)}) + LOWEST * (winning == {min(scores)})


def _score(ending: Ending, side: Side) -> Fraction:
    return Fraction(sum(ending.scores[seat] for seat in side), len(side))
