"""The checks of one position that need no second deal."""

import re

from turnfold_ai.conformance.snapshots import Violation, require, require_same, whole
from turnfold_engine import CHANCE, OVER, IllegalMove, Rng, State
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.text import MAX_MOVE_LENGTH, normalise

MOVES_PARSED = 12
CLONE_STEPS = 6
UNREADABLE = ("", "no such move", "99999999999999999999 -1 ²")


def check_turn(state: State, players: int) -> list[int]:
    """Returns the legal actions."""
    seat, actions = state.to_move(), state.legal_actions()
    require(seat in (CHANCE, OVER) or 0 <= seat < players, "turns", f"to_move() gave {seat}")
    require(actions or seat == OVER, "turns", "nothing is legal, but the game is not over")
    require(not actions or seat != OVER, "turns", "the game is over, but actions are legal")
    return actions


def check_pieces(game: AnyGame, state: State, at_start: dict[str, int]) -> None:
    now = dict(game.pieces(state))
    for name in sorted(at_start | now):
        was, count = at_start.get(name, 0), now.get(name, 0)
        require(count == was, "pieces", f"the count of {name!r} went from {was} to {count}")


def check_result(state: State, players: int) -> None:
    scores, winners, reason = state.scores(), state.winners(), state.end_reason()
    are_scores = len(scores) == players and all(type(s) is int and abs(s) < 2**31 for s in scores)
    require(are_scores, "result", f"{scores} is not one whole number for each seat")
    are_seats = len(set(winners)) == len(winners) and set(winners) <= set(range(players))
    require(are_seats, "result", f"the winners {winners} are not seats")
    is_word = re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", reason)
    require(is_word, "result", f"end_reason {reason!r} is not lower-case words and hyphens")


def check_notation(game: AnyGame, state: State, rng: Rng) -> None:
    actions = state.legal_actions()
    require(all(0 <= a < 2**31 for a in actions), "turns", "an action is not from 0 to 2**31 - 1")
    require(state.random_action(rng) in actions, "turns", "random_action() gave an illegal action")
    texts = {action: game.action_text(state, action) for action in actions}
    require(len(set(texts.values())) == len(texts), "notation", "two actions have the same text")
    for text in texts.values():
        is_canonical = text == normalise(text) and 0 < len(text) <= MAX_MOVE_LENGTH
        require(is_canonical, "notation", f"{text!r} is not short, lower-case and single-spaced")
    if state.to_move() == CHANCE:
        return
    require(len(texts) == len(actions), "turns", "a legal move is listed twice")
    while len(actions) > MOVES_PARSED:
        actions.pop(rng.below(len(actions)))
    for action in actions:
        answer = answer_to(game, state, texts[action])
        require(answer == action, "notation", f"{texts[action]!r} parses as {answer!r}")
    verbs = [text.split()[0] for text in texts.values()]
    for text in (*UNREADABLE, *(f"{verbs[0]} {junk}".strip() for junk in UNREADABLE)):
        answer = answer_to(game, state, normalise(text))
        is_sound = isinstance(answer, str) or answer in texts
        require(is_sound, "notation", f"{text!r} parses as an action that is not legal")


def answer_to(game: AnyGame, state: State, text: str) -> int | str:
    """The action that a text names, or the message that rejects it."""
    try:
        return game.parse_move(state, text)
    except IllegalMove as error:
        return str(error)
    except Exception as error:
        detail = f"parsing {text!r} raised {type(error).__name__} in place of IllegalMove"
        raise Violation("notation", detail) from error


def check_clone(game: AnyGame, state: State, players: int, rng: Rng) -> None:
    before, clone = whole(game, state, players), state.clone()
    require_same(before, whole(game, clone, players), "clones", "a clone differs in {}")
    for _ in range(CLONE_STEPS):
        if clone.to_move() == OVER:
            break
        if clone.to_move() != CHANCE:
            clone.redeal(clone.to_move(), rng)
        if clone.legal_actions():
            clone.apply(clone.random_action(rng))
    detail = "playing on in a clone changed {} in the original"
    require_same(before, whole(game, state, players), "clones", detail)
