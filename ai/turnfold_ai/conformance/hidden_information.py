"""The checks that a seat learns all that it may, and nothing else.

Each compares the true position with a twin, which is the same position determinized for the seat.
"""

from collections.abc import Sequence

from turnfold_ai.conformance.positions import answer_to
from turnfold_ai.conformance.snapshots import (
    name_of,
    require,
    require_same,
    seen_by,
    told_to,
    viewer_of,
    whole,
)
from turnfold_ai.search.playout import MAX_ACTIONS
from turnfold_engine import CHANCE, OVER, Rng, State
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.views.packing import pack, state_from_view


def twin_of(state: State, seat: int, deal: int) -> State:
    twin = state.clone()
    twin.redeal(seat, Rng(deal))
    return twin


def check_view(game: AnyGame, state: State, seat: int, deal: int, tried: Sequence[str]) -> None:
    twin, who = twin_of(state, seat, deal), name_of(seat)
    detail = f"for {who}, {{}} changed when redeal() changed only what it cannot see"
    require_same(seen_by(game, state, seat), seen_by(game, twin, seat), "leaks", detail)
    for text in tried if state.to_move() == seat else ():
        is_same = answer_to(game, state, text) == answer_to(game, twin, text)
        require(is_same, "leaks", f"the error for {text!r} depends on what {who} cannot see")


def check_sampling(game: AnyGame, state: State, players: int, seat: int, deal: int) -> None:
    who, rebuilt = name_of(seat), state_from_view(game, pack(game.observe(state, viewer_of(seat))))
    detail = f"from_observation() of what {who} sees gives a position that differs in {{}}"
    require_same(seen_by(game, state, seat), seen_by(game, rebuilt, seat), "sampling", detail)
    require_same(
        whole(game, twin_of(state, seat, deal), players),
        whole(game, twin_of(rebuilt, seat, deal), players),
        "sampling",
        f"after redeal() for {who}, {{}} still depends on the true cards. Either redeal() leaves "
        "a hidden card in place or shuffles from an order that is hidden, or the observation lacks "
        f"something that {who} knows",
    )


def check_silence(game: AnyGame, state: State, action: int, seat: int, deal: int) -> None:
    """If a move and its draws are told alike in both deals, they must end alike too."""
    real, twin, rng = state.clone(), twin_of(state, seat, deal), Rng(deal)
    text = game.action_text(state, action)
    for _ in range(MAX_ACTIONS):
        if action not in twin.legal_actions():
            return
        if told_to(game, real, action, seat) != told_to(game, twin, action, seat):
            return
        real.apply(action)
        twin.apply(action)
        if real.to_move() != CHANCE or twin.to_move() != CHANCE:
            break
        action = real.random_action(rng)
    detail = (
        f"after {text!r}, {{}} depends on what {name_of(seat)} cannot see. Ask a question even "
        "when it has one answer, and if a card is meant to be shown, say so in effects()"
    )
    require(real.to_move() == twin.to_move(), "leaks", detail.format("who acts next"))
    if real.to_move() != OVER:
        require_same(seen_by(game, real, seat), seen_by(game, twin, seat), "leaks", detail)


def check_undoing(game: AnyGame, state: State, action: int, deal: int) -> None:
    """A move that can be undone must show its seat nothing, or undoing would be a way to peek."""
    seat = state.to_move()
    real, twin = state.clone(), twin_of(state, seat, deal)
    if game.reveals(state, action):
        return
    is_told_alike = told_to(game, real, action, seat) == told_to(game, twin, action, seat)
    real.apply(action)
    twin.apply(action)
    if real.to_move() == seat:
        require(
            is_told_alike and seen_by(game, real, seat) == seen_by(game, twin, seat),
            "leaks",
            f"reveals() denies it, but {game.action_text(state, action)!r} shows "
            f"{name_of(seat)} something that it did not know",
        )


def check_telling(game: AnyGame, state: State, players: int, seat: int, deal: int) -> None:
    """A seat that is told two actions apart must remember it, so long as it still matters."""
    rng = Rng(deal)
    actions = [state.random_action(rng), state.random_action(rng)]
    if told_to(game, state, actions[0], seat) == told_to(game, state, actions[1], seat):
        return
    one, other = state.clone(), state.clone()
    one.apply(actions[0])
    other.apply(actions[1])
    # In a deal of several cards, the two go on with draws that both can have.
    while state.to_move() == one.to_move() == other.to_move() == CHANCE:
        if not (shared := sorted(set(one.legal_actions()) & set(other.legal_actions()))):
            return
        one.apply(draw := shared[rng.below(len(shared))])
        other.apply(draw)
    if CHANCE in (one.to_move(), other.to_move()):
        return
    if seen_by(game, one, seat) == seen_by(game, other, seat):
        texts = " from ".join(repr(game.action_text(state, action)) for action in actions)
        require(
            whole(game, one, players) == whole(game, other, players),
            "leaks",
            f"{name_of(seat)} can tell {texts} by what it is told, though its observation hides "
            "the difference. Hide it in effects() and move_seen_by() too, or observe it",
        )
