"""Plays the games of a contest, and outlives an agent whose process dies or hangs."""

import math
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial

from turnfold_ai.agents.players import BadPlayer, is_imported, load_player
from turnfold_ai.arena.contest import Contest, Result
from turnfold_ai.arena.isolation import ProcessDied, ProcessHung, isolated
from turnfold_ai.arena.pools import Pool
from turnfold_ai.arena.table import Fixture, Record, Table, forfeited
from turnfold_engine.rules.errors import GameFault
from turnfold_engine.rules.registry import check_player_count, resolve_options

# This is to end a hang, and not to hurry an agent that asks a slow model.
FORFEIT_AFTER_S = 600


def check_contest(contest: Contest) -> None:
    game = contest.rules()
    check_player_count(game, len(contest.players))
    resolve_options(game, contest.options)
    for name in contest.players:
        if not is_imported(name):
            load_player(name, game)
    for name in dict.fromkeys(filter(is_imported, contest.players)):
        try:
            isolated(partial(_load, contest, name))
        except ProcessDied as death:
            raise BadPlayer(f"cannot load the player {name!r}: its process {death}") from None


def play_contest(contest: Contest, pool: Pool) -> Generator[Result, None, None]:
    """Give the results in order. They do not depend on the pool."""
    check_contest(contest)
    fixtures = (fixture_of(contest, number) for number in range(contest.games))
    return pool.checking(contest.game, contest.players).map(play_fixture, fixtures)


def play_fixture(fixture: Fixture) -> Result:
    """Play one game. If a user's agent is in it, it is played in a child process."""
    if not any(map(is_imported, fixture.contest.players)):
        return Table(fixture).play()
    record, contest = Record([]), fixture.contest
    allowed_s = (contest.forfeit_after_s or FORFEIT_AFTER_S) + (contest.think_ms or 0) / 1000

    def hear(news: Record) -> float:
        nonlocal record
        record.actions += news.actions
        record = replace(news, actions=record.actions)
        return math.inf if record.thinking is None else allowed_s

    try:
        return isolated(partial(_play, fixture), hear)
    except ProcessDied as death:
        if record.thinking is None:
            raise GameFault(f"a process {death} in {contest.game}, with no agent to move") from None
        return forfeited(fixture, record, record.thinking, f"its process {death}")
    except ProcessHung:
        assert record.thinking is not None
        return forfeited(fixture, record, record.thinking, f"it made no move in {allowed_s:g} s")


def fixture_of(contest: Contest, number: int) -> Fixture:
    seats = len(contest.players)
    deal, rotation = divmod(number, seats) if contest.rotates else (number, 0)
    return Fixture(contest, number, deal, [(seat + rotation) % seats for seat in range(seats)])


def _play(fixture: Fixture, tell: Callable[[Record], None]) -> Result:
    return Table(fixture, tell).play()


def _load(contest: Contest, name: str, tell: object) -> None:
    load_player(name, contest.rules())
