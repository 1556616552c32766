"""The views, the notation and the effects of any CardState."""

from collections.abc import Iterable, Mapping
from typing import Any

from turnfold_engine.rules.card_state import SPECTATOR, CardState, copied
from turnfold_engine.rules.game import Effect, Game, WithMoveList

HIDDEN = "?"


class CardGame(Game[Any, dict[str, Any]], WithMoveList):
    """Give it a name, a title, a range of players and a `state_type`."""

    state_type: type[CardState]

    def start(self, players: int, options: Mapping[str, str]) -> Any:
        """For options, override this, and put them in public attributes of the state."""
        return self.state_type(players)

    def every_move(self, players: int, options: Mapping[str, str]) -> Iterable[str]:
        return self.state_type.every_move

    def action_text(self, state: CardState, action: int) -> str:
        return state._actions.texts[action]

    def observe(self, state: CardState, viewer: int | None) -> dict[str, Any]:
        """`unseen` has the deck's cards and the hidden ones together, as a card counter would."""
        seat = SPECTATOR if viewer is None else viewer
        hands = [
            [*(known := state._known(seat, owner)), *[HIDDEN] * (len(hand) - len(known))]
            for owner, hand in enumerate(state.hands)
        ]
        cards = {"hands": hands, "discards": state.discards[:], "unseen": state._unseen(seat)}
        return {name: copied(getattr(state, name)) for name in ("turn", *state.public)} | cards

    def from_observation(self, observation: dict[str, Any], /) -> Any:
        state = self.state_type(len(observation["hands"]))
        for name in ("turn", "discards", *state.public):
            setattr(state, name, copied(observation[name]))
        state._deck, state._due = list(observation["unseen"]), []
        for seat, hand in enumerate(observation["hands"]):
            known = [card for card in hand if card != HIDDEN]
            state.hands[seat] = sorted(known + [state._deck.pop() for _ in hand[len(known) :]])
            state._seen |= {(viewer, seat): known for viewer in state._viewers()}
        return state

    def effects(self, state: CardState, action: int, viewer: int | None) -> list[Effect]:
        after = state.clone()
        after._told = []
        after.apply(action)
        return [
            Effect(text if (SPECTATOR if viewer is None else viewer) in viewers else other, seat)
            for seat, text, other, viewers in after._told
        ]
