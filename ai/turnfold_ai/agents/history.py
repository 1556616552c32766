"""A seat's history, which is the same in the arena and in a match."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from turnfold.v1.event_pb2 import Effect, Event, Moved, Started
from turnfold.v1.worker_service_pb2 import EarlierView
from turnfold_ai.past import Past
from turnfold_engine import CHANCE
from turnfold_engine.rules.game import AnyGame
from turnfold_engine.rules.rounds import SEALED_TEXT, round_opening
from turnfold_engine.views.earlier_views import opening_view, views_after
from turnfold_engine.views.event_view import effect_view


class Narrator:
    """Tells one seat of a game's actions. It plays them again, and only when it is asked."""

    def __init__(self, game: AnyGame, players: int, options: Mapping[str, str], seat: int) -> None:
        self._game = game
        self._start = partial(game.start, players, options)
        self._seat = seat
        self._rewind()

    def _rewind(self) -> None:
        self._state, self._told, self._events = self._start(), 0, [Event(started=Started())]
        self._due: tuple[int, ...] = ()
        self._withheld: list[Effect] = []
        self._views: list[EarlierView] = []

    def past(self, actions: Sequence[int]) -> Past:
        so_far = tuple(actions)
        return Past(partial(self.history, so_far), partial(self._earlier_views, so_far))

    def _earlier_views(self, actions: Sequence[int]) -> list[EarlierView]:
        self.history(actions)
        if not self._due and round_opening(self._game, self._state):
            return [opening_view(self._game, self._state, self._seat)]
        return self._views

    def history(self, actions: Sequence[int]) -> list[Event]:
        if len(actions) < self._told:
            self._rewind()
        game, state = self._game, self._state
        for action in actions[self._told :]:
            if (mover := state.to_move()) != CHANCE:
                self._events.append(Event(moved=self._moved(mover, action)))
            self._withheld += map(effect_view, game.effects(state, action, self._seat) or ())
            if not self._due:
                self._events[-1].effects.extend(self._withheld)
                self._withheld.clear()
            state.apply(action)
        self._told = len(actions)
        return self._events[:]

    def _moved(self, mover: int, action: int) -> Moved:
        game, state = self._game, self._state
        if not (due := self._due or round_opening(game, state)):
            self._views = views_after(self._views, game, state, action, self._seat)
            return Moved(seat=mover, move=game.move_seen_by(state, action, self._seat))
        if not self._due:
            self._views = [opening_view(game, state, self._seat)]
        self._due = due[1:]
        self._views = self._views if self._due else []
        move = game.action_text(state, action) if mover == self._seat else SEALED_TEXT
        return Moved(seat=mover, move=move, sealed=True)


def standing_events(events: Iterable[Event]) -> list[Event]:
    """Of a match's, those that the arena would have too."""
    standing: list[Event] = []
    for event in events:
        if event.HasField("started"):
            standing.append(Event(started=Started(), effects=event.effects))
        elif event.HasField("moved"):
            moved = Moved(seat=event.moved.seat, move=event.moved.move, sealed=event.moved.sealed)
            standing.append(Event(moved=moved, effects=event.effects))
        elif event.HasField("undone"):
            standing.pop()
        elif event.agreed.moves:
            del standing[-event.agreed.moves :]
    return standing
