"""The choices of players and options that a playtest's flags ask for."""

import math
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

from turnfold_cli.output.errors import CommandError
from turnfold_cli.trials.plan import SelfPlay
from turnfold_common.parsers import number
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import check_player_count, resolve_options

MOST_IN_A_SWEEP = 200


class Setting(NamedTuple):
    players: int
    options: Mapping[str, str]


def settings_for(game: AnyGame, asked: SelfPlay) -> list[Setting]:
    """All are checked before any is played."""
    first = Setting(asked.players or game.min_players, resolve_options(game, asked.options or {}))
    settings = [first]
    if asked.sweep and asked.versus is not None:
        raise CommandError("give --sweep or --versus, and not both")
    if asked.sweep:
        if (size := math.prod(map(len, asked.sweep.values()))) > MOST_IN_A_SWEEP:
            raise CommandError(f"a sweep has at most {MOST_IN_A_SWEEP} mixes, and not {size:,}")
        mixes = (dict(zip(asked.sweep, mix, strict=True)) for mix in product(*asked.sweep.values()))
        settings = [_changed(game, first, mix) for mix in mixes]
    elif asked.versus is not None:
        settings.append(first._replace(options=resolve_options(game, asked.versus)))
        if settings[0] == settings[1]:
            raise CommandError("--versus gives the same options as the first set")
    for setting in settings:
        check_player_count(game, setting.players)
    return settings


def _changed(game: AnyGame, base: Setting, mix: dict[str, str]) -> Setting:
    try:
        players = number(1, 99)(mix.pop("players", str(base.players)))
    except ValueError as error:
        raise CommandError(f"players in --sweep: {error}") from None
    return Setting(players, resolve_options(game, {**base.options, **mix}))
