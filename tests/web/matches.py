"""Matches in which a visitor has a seat, and the test plays the others."""

from tests.web.clicking import a_fair_move
from turnfold.v1.match_pb2 import Seat

ROUTE = "The Overland Route"
NAMES = ["Red", "Blue", "Gold", "Plum", "Jade"]


class Seating:
    """The visitor has seat 0."""

    def __init__(self, client, visitor, game, players=2, **settings):
        self._client, self._visitor = client, visitor
        own = Seat(player_id=player_id_of(visitor.token), name="Red")
        others = [Seat(name=name) for name in NAMES[1:players]]
        created = client.create_match(game, [own, *others], token=visitor.token, **settings)
        self.id, self.tokens = created.view.match_id, [visitor.token, *created.seat_tokens[1:]]

    @property
    def view(self):
        return self._client.get_match(self.id, self.tokens[0])

    def show(self):
        """Opens it in the browser, and gives the view that is then shown."""
        self._visitor.open_match(self.id)
        self._visitor.wait_for_event((view := self.view).seq)
        return view

    def play_until(self, is_reached):
        """Plays every seat, until the visitor's view is as wanted. None if the match ends first."""
        view = self.view
        while not is_reached(view):
            if view.end_reason:
                return None
            token = self.tokens[view.to_move]
            own = self._client.get_match(self.id, token) if view.to_move else view
            after = self._client.submit_move(own, a_fair_move(own), token)
            view = self.view if view.to_move else after
        return view

    def move_after(self, view):
        return next(self._client.watch_match(self.id, self.tokens[0], after=view)).event.moved.move


def player_id_of(token):
    return "guest:" + token.split(".")[1].partition("-")[0]


def may(*verbs):
    return lambda view: {move.split()[0] for move in view.legal_moves} >= set(verbs)


def reach(client, visitor, game, is_reached, **settings):
    """A match that is shown at a position that is as wanted, with that view."""
    while not (match := Seating(client, visitor, game, **settings)).play_until(is_reached):
        pass
    return match, match.show()
