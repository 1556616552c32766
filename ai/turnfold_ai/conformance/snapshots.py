"""What can be seen of a position or an action, in a form that can be compared."""

from turnfold_engine import CHANCE, State
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.views.event_view import effect_view
from turnfold_engine.views.packing import pack

SPECTATOR = -1


class Violation(Exception):
    def __init__(self, check: str, detail: str) -> None:
        super().__init__(detail)
        self.check = check


def require(holds: object, check: str, detail: str) -> None:
    if not holds:
        raise Violation(check, detail)


def viewer_of(seat: int) -> int | None:
    return None if seat == SPECTATOR else seat


def name_of(seat: int) -> str:
    return "a spectator" if seat == SPECTATOR else f"seat {seat}"


def seen_by(game: AnyGame, state: State, seat: int) -> dict[str, object]:
    """All that goes into a seat's view."""
    return {
        "who acts next": state.to_move(),
        "the scores": list(state.scores()),
        "the legal moves": list(state.legal_actions()) if state.to_move() == seat >= 0 else [],
        "the observation": pack(game.observe(state, viewer_of(seat))).value,
    }


def told_to(game: AnyGame, state: State, action: int, seat: int) -> list[object]:
    """All that a seat is told of an action."""
    viewer = viewer_of(seat)
    effects = [effect_view(effect) for effect in game.effects(state, action, viewer)]
    move = "" if state.to_move() == CHANCE else game.move_seen_by(state, action, viewer)
    return [move, *effects]


def whole(game: AnyGame, state: State, players: int) -> dict[str, object]:
    """All that anybody can see."""
    look: dict[str, object] = {
        "who acts next": state.to_move(),
        "the legal actions": sorted(state.legal_actions()),
        "the pieces": dict(game.pieces(state)),
    }
    if state.to_move() != CHANCE:
        look["the scores"] = list(state.scores())
        for seat in range(players):
            look[f"the observation of seat {seat}"] = pack(game.observe(state, seat)).value
    return look


def require_same(one: dict[str, object], other: dict[str, object], check: str, detail: str) -> None:
    """`detail` has a {} for the first thing that differs."""
    for name, value in one.items():
        require(value == other.get(name), check, detail.format(name))
