"""What can be seen of a position or an action, in a form that can be compared."""

from turnfold_ai.search.encoder import as_plain
from turnfold_engine import CHANCE, State
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.views.event_view import effect_view
from turnfold_engine.views.packing import pack, unpack_observation

SPECTATOR = -1


class Violation(Exception):
    def __init__(self, check: str, detail: str) -> None:
        super().__init__(detail)
        self.check = check


class Observed:
    """An observation, compared as clients get it."""

    def __init__(self, game: AnyGame, state: State, seat: int) -> None:
        self._game, self._packed = game, pack(game.observe(state, viewer_of(seat)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Observed) and self._packed.value == other._packed.value

    def fields(self) -> object:
        return as_plain(unpack_observation(self._game, self._packed))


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
        "the observation": Observed(game, state, seat),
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
            look[f"seat {seat}'s observation"] = Observed(game, state, seat)
    return look


def require_same(one: dict[str, object], other: dict[str, object], check: str, detail: str) -> None:
    """`detail` has a {} for the first thing that differs."""
    for name, value in one.items():
        if value != (changed := other.get(name)):
            if isinstance(value, Observed) and isinstance(changed, Observed):
                name += _first_difference(value.fields(), changed.fields(), "")
            raise Violation(check, detail.format(name))


def _first_difference(one: object, other: object, path: str) -> str:
    parts: list[tuple[object, object, str]] = []
    if isinstance(one, dict) and isinstance(other, dict):
        # A game's own picture of the other fields says least about which one it is.
        keys = sorted(one | other, key=lambda key: (key == "text", key))
        parts = [(one.get(key), other.get(key), f"{path}.{key}") for key in keys]
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        parts = [(item, other[place], f"{path}[{place}]") for place, item in enumerate(one)]
    for part in parts:
        if part[0] != part[1]:
            return _first_difference(*part)
    return f"'s field {path[1:]} ({one!r:.60} against {other!r:.60})" if path else ""
