"""Swiss pairing: each round, players meet others with about as many points, and nobody twice."""

from collections.abc import Collection, Sequence

Pair = tuple[str, str | None]
"""With no second player, it is a bye."""


def pair(ranked: Sequence[str], played: Collection[frozenset[str | None]]) -> list[Pair] | None:
    """Pair the players, who are given best first. Return None if some would have to meet again."""
    if not ranked:
        return []
    if len(ranked) % 2:
        options: list[Pair] = [(player, None) for player in reversed(ranked)]
    else:
        options = [(ranked[0], other) for other in ranked[1:]]
    for option in options:
        if frozenset(option) not in played:
            rest = pair([player for player in ranked if player not in option], played)
            if rest is not None:
                return [option, *rest]
    return None
