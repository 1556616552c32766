"""Plays the games of a contest, on all cores."""

import time
import traceback
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from turnfold_ai.arena.players import BadPlayer, Decision, Player, load_player
from turnfold_ai.search.playout import MAX_ACTIONS, make_draws
from turnfold_common.processes import process_pool
from turnfold_engine import OVER, IllegalMove, Rng, State
from turnfold_engine.rules.errors import GameFault
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.registry import check_player_count, installed_games, resolve_options
from turnfold_engine.rules.text import normalise
from turnfold_engine.views.packing import pack


@dataclass(frozen=True)
class Contest:
    game: str
    players: Sequence[str]
    games: int
    seed: int = 0
    options: Mapping[str, str] = field(default_factory=dict)
    think_ms: float | None = None
    simulations: int | None = None
    rotates: bool = True
    """Each deal is played once with each player in each seat, which cancels much of its luck."""


@dataclass(frozen=True)
class Result:
    """Lists are by seat."""

    players: list[int]
    """Each seat's player, as an index into the contest's."""
    scores: list[int]
    winners: list[int]
    end_reason: str
    turns: int
    verbs: list[Counter[str]]
    think_ms: list[list[float]]


def play_contest(contest: Contest, processes: int) -> Iterator[Result]:
    """The results in order, which do not depend on the number of processes."""
    game = installed_games().newest(contest.game)
    check_player_count(game, len(contest.players))
    resolve_options(game, contest.options)
    for name in contest.players:
        load_player(name)
    play, numbers = partial(play_game, contest), range(contest.games)
    if processes == 1:
        yield from map(play, numbers)
        return
    with process_pool(processes) as pool:
        yield from pool.map(play, numbers)


def play_game(contest: Contest, number: int) -> Result:
    game, seats = installed_games().newest(contest.game), len(contest.players)
    deal, rotation = divmod(number, seats) if contest.rotates else (number, 0)
    seated = [(seat + rotation) % seats for seat in range(seats)]
    players = [load_player(contest.players[index]) for index in seated]
    chance = Rng(contest.seed << 64 | deal << 8)
    rngs = [Rng(contest.seed << 64 | number << 8 | seat + 1) for seat in range(seats)]
    verbs: list[Counter[str]] = [Counter() for _ in seated]
    times: list[list[float]] = [[] for _ in seated]
    state = game.start(seats, resolve_options(game, contest.options))
    turns, last_seat = 0, None
    for _ in range(MAX_ACTIONS):
        make_draws(state, chance)
        if (seat := state.to_move()) == OVER:
            reason = state.end_reason()
            return Result(seated, state.scores(), state.winners(), reason, turns, verbs, times)
        turns, last_seat = turns + (seat != last_seat), seat
        action, *others = state.legal_actions()
        if others:
            observation = pack(game.observe(state, seat))
            budget = (contest.think_ms, contest.simulations)
            decision, started = (
                Decision(game, seat, rngs[seat], *budget, observation),
                time.perf_counter(),
            )
            action = _ask(contest.players[seated[seat]], players[seat], decision, game, state)
            times[seat].append((time.perf_counter() - started) * 1000)
        verbs[seat][game.action_text(state, action).partition(" ")[0]] += 1
        state.apply(action)
    raise GameFault(f"a game of {game.name} went on for {MAX_ACTIONS:,} moves")


def _ask(name: str, player: Player, decision: Decision, game: AnyGame, state: State) -> int:
    try:
        move = player(decision)
    except BadPlayer:
        raise
    except Exception as error:
        where = "".join(traceback.format_exception(error)[-2:]).rstrip()
        raise BadPlayer(f"the player {name!r} raised:\n{where}") from None
    try:
        return game.parse_move(state, normalise(str(move)))
    except IllegalMove as rule:
        raise BadPlayer(f"the player {name!r} chose {move!r}: {rule}") from None
