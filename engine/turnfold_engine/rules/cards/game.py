"""The views, the notation and the effects of any CardState."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypedDict

from turnfold_engine.rules.cards.ledger import SPECTATOR, Line, bit_of
from turnfold_engine.rules.cards.observation import observe, restore
from turnfold_engine.rules.cards.state import DECK, CardState
from turnfold_engine.rules.game import Data, Effect, Game, WithMoveList


class Face(TypedDict, total=False):
    """How a table draws a card. A file of components may hold these, beside its own keys."""

    text: str
    colour: str
    """Any colour of CSS, such as "teal" or "#c0392b"."""
    picture: str
    """A symbol, or the name of an image in the game's board package."""
    corner: str | int
    """A rank or a value."""
    cost: int
    suit: str
    """Models are told how many cards of each suit a hand has, and which suits it lacks."""


class CardGame(Game[Any, dict[str, Any]], WithMoveList):
    """Give it a name, a title, a range of players and a `state_type`."""

    state_type: type[CardState]
    secret_verbs: Sequence[str] = ()
    """The other seats are told only the first word of a move that begins with one of these."""
    safe_verbs: Sequence[str] = ()
    """Moves that begin with these show their seat nothing new, so they get previews and undo."""
    undrawn: Sequence[str] = ()
    """The table leaves out these public attributes and zones."""

    def __init_subclass__(cls) -> None:
        """The search is slower in any game that overrides `move_seen_by`, so only these do."""
        super().__init_subclass__()
        if cls.secret_verbs and cls.move_seen_by is Game.move_seen_by:
            cls.move_seen_by = CardGame._move_seen_by  # type: ignore[assignment, method-assign]

    def card_faces(self) -> Mapping[str, Face]:
        """How to draw each card, in the order in which a hand is sorted."""
        return {}

    def new_state(self, players: int) -> CardState:
        """Override this to pass the state its components."""
        return self.state_type(players)

    def start(self, players: int, options: Mapping[str, str]) -> Any:
        """For options, override this, and put them in public attributes of the state."""
        state = self.new_state(players)
        _check_attributes(state)
        state._settle()
        return state

    def every_move(self, players: int, options: Mapping[str, str]) -> Iterable[str]:
        return list(self.new_state(players)._actions.moves)

    def action_text(self, state: CardState, action: int) -> str:
        return state._actions.texts[action]

    def _move_seen_by(self, state: CardState, action: int, viewer: int | None) -> str:
        text = self.action_text(state, action)
        verb = text.partition(" ")[0]
        is_secret = verb in self.secret_verbs and viewer != state.to_move()
        return f"{verb} in secret" if is_secret else text

    def reveals(self, state: CardState, action: int) -> bool:
        return self.action_text(state, action).partition(" ")[0] not in self.safe_verbs

    def observe(self, state: CardState, viewer: int | None) -> dict[str, Any]:
        return observe(state, _seat_of(viewer), self._suits)

    def from_observation(self, observation: dict[str, Any], /) -> Any:
        restore(state := self.new_state(len(observation["hands"])), observation)
        return state

    def effects(self, state: CardState, action: int, viewer: int | None) -> list[Effect]:
        line, viewer_bit = state._lone_line(action), bit_of(_seat_of(viewer))
        lines = [line] if line else self._lines_of(state, action)
        return [
            Effect(text if viewers & viewer_bit else to_others, seat, points)
            for seat, text, to_others, viewers, points in lines
        ]

    def _lines_of(self, state: CardState, action: int) -> list[Line]:
        after = state.clone()
        lines = after._ledger.lines = []
        if (mover := state.to_move()) >= 0:
            after._ledger.mover, after._ledger.move = mover, state._actions.texts[action]
        after.apply(action)
        card = after._ledger.named_in_secret
        if card and card in self.move_seen_by(state, action, None).partition(" ")[2]:
            verb = after._ledger.move.partition(" ")[0]
            raise ValueError(
                f"a move names a card that it moves face down. Add {verb!r} to the game's "
                "secret_verbs, or give the card with face_up=True"
            )
        return lines

    def components(self) -> Data | None:
        """What a table draws from. To add keys of your own, extend what this returns."""
        counts = range(self.min_players, self.max_players + 1)
        states = [self.new_state(players) for players in counts]
        zones = {zone["name"]: zone for state in states for zone in state._layout.described}
        zones[DECK] = zones[DECK] | {"name": "draw_pile"}
        unused = () if states[-1].cards else ("draw_pile", "discards")
        counters = [
            {"name": name, "by_seat": _is_by_seat(getattr(states[-1], name, None), counts[-1])}
            for name in states[-1].public
        ]
        keys = Face.__annotations__
        return {
            "zones": [one for one in zones.values() if one["name"] not in (*self.undrawn, *unused)],
            "counters": [one for one in counters if one["name"] not in self.undrawn],
            "faces": [
                {"name": name} | {key: value for key, value in face.items() if key in keys}
                for name, face in self.card_faces().items()
            ],
        }

    @cached_property
    def _suits(self) -> dict[str, str]:
        return {name: face["suit"] for name, face in self.card_faces().items() if "suit" in face}


def _is_by_seat(first_value: object, players: int) -> bool:
    """An attribute is drawn beside the seats if it starts as the same value for each."""
    return isinstance(first_value, list) and first_value == (first_value or [0])[:1] * players


def _seat_of(viewer: int | None) -> int:
    return SPECTATOR if viewer is None else int(viewer)


def _check_attributes(state: CardState) -> None:
    """A clone finds each zone by its name, so a zone under another would be shared with it."""
    layout = state._layout
    for name, first, _ in layout.attributes:
        held = getattr(state, name, None)
        zone = state._zones[first]
        if held is not zone and not (isinstance(held, list) and held and held[0] is zone):
            raise ValueError(f"the zone {name!r} must be kept in self.{name}")
    for name in layout.open_names:
        if not isinstance(getattr(state, name, None), dict):
            raise ValueError(f"the zone {name!r} must be kept in self.{name}")
    for name in (one["name"] for one in layout.described[3:]):
        if name in state.public:
            raise ValueError(f"{name!r} is a zone, so leave it out of public")
