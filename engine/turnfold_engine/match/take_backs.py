"""How far back a match may go, if all agree.

It never goes past a draw, since the seed has fixed what comes next, nor past a sealed move. Where
something is hidden, it also stops at a move from which any seat has learnt something.
"""

from turnfold_engine.match.events import Moved
from turnfold_engine.match.match import Match, Played
from turnfold_engine.rules.errors import NothingToUndo
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.guard import running_game
from turnfold_engine.rules.rng import Rng
from turnfold_engine.rules.state import State

# Each holds a position, for as long as the match is cached.
MOST_MOVES = 16
DEALS_TRIED = 32


def recent_after(before: Match, after: Match, moved: Moved) -> tuple[Played, ...]:
    """Return the moves that a take-back could reach, once this one has been made."""
    state, game = before.state, before.game
    if state is None or moved.draws or moved.sealed:
        return ()
    with running_game(game.name):
        if hides_something(state) and game.reveals(state, after.actions[0]):
            return ()
    banks_ms = before.clocks.banks_ms if before.clocks else ()
    played = Played(moved.seq, moved.seat, after.actions[0], state, before.undoable, banks_ms)
    return (*before.offers.recent, played)[-MOST_MOVES:]


def last_move_of(match: Match, seat: int) -> Played:
    """Return the move before which the seat's take-back would go."""
    for played in reversed(match.offers.recent):
        if played.seat == seat:
            return played
    raise NothingToUndo(
        f"a take-back needs a move of yours among the last {MOST_MOVES}, and cannot go past a "
        "draw, a sealed move, a reveal, or a seat that has changed hands"
    )


def check_nothing_learnt(match: Match, move_seq: int) -> None:
    """Raise if that move or a later one has told a seat of something hidden.

    This rests on how the game redeals, which may change, so the fold does not ask it.
    """
    for played in match.offers.recent:
        if played.seq >= move_seq and hides_something(played.state):
            # Every view of a later position asks again.
            if (teaches := vars(played).get("teaches")) is None:
                with running_game(match.game.name):
                    teaches = vars(played)["teaches"] = _teaches(match.game, played)
            if teaches:
                raise NothingToUndo("a take-back cannot go past a move that showed a hidden card")


def hides_something(state: State) -> bool:
    return type(state).redeal is not State.redeal


def _teaches(game: AnyGame, played: Played) -> bool:
    """Return whether another seat could have imagined a deal in which the move went otherwise."""
    state, action, rng = played.state, played.action, Rng(0)
    (after := state.clone()).apply(action)
    for seat in set(range(len(state.scores()))) - {played.seat}:
        seen = game.observe(after, seat)
        for _ in range(DEALS_TRIED):
            (imagined := state.clone()).redeal(seat, rng)
            if action not in imagined.legal_actions():
                return True
            imagined.apply(action)
            if imagined.to_move() != after.to_move() or game.observe(imagined, seat) != seen:
                return True
    return False
