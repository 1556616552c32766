"""One match in the engine alone, which starts at time 0 and is moved on by hand."""

import runpy

from examples.simultaneous.auction import Auction
from examples.simultaneous.lifeboat import Lifeboat
from rig.plugins.spades import Spades
from tests.support.matches import seed_of
from tests.support.processes import ROOT
from turnfold_engine.match import decide, interruptions
from turnfold_engine.match.events import Seat
from turnfold_engine.match.fold import begin_new, fold_new
from turnfold_engine.records.audit import audit
from turnfold_engine.records.record import record_lines
from turnfold_engine.rules.registry import Registry, installed_games
from turnfold_engine.views.event_view import event_view
from turnfold_engine.views.match_view import match_view

CONNECT_FOUR = runpy.run_path(str(ROOT / "examples/connect-four/connect_four.py"))["ConnectFour"]
GAMES = Registry(
    [*installed_games().every_version(), CONNECT_FOUR(), Auction(), Lifeboat(), Spades()]
)


class Table:
    def __init__(self, game="connect-four", players=2, ais=(), absent=(), **settings):
        def seat(number):
            if number in absent:
                return Seat()
            return Seat(ai="easy") if number in ais else Seat(token_hash=str(number) * 64)

        events = decide.create(
            GAMES,
            match_id="0" * 20,
            game_name=game,
            options={},
            seats=list(map(seat, range(players))),
            seed=seed_of(0),
            time_ms=0,
            **settings,
        )
        self.history = begin_new(GAMES, events, seed_of(0))

    @property
    def match(self):
        return self.history[-1]

    @property
    def banks_s(self):
        return [left_ms / 1000 for left_ms in self.view(None).remaining_ms]

    @property
    def deadline_s(self):
        return self.view(None).deadline_ms / 1000

    def view(self, seat):
        return match_view(self.match, seat)

    def told(self, back=0):
        """Return the last event, or an earlier one, as a spectator is told it."""
        return event_view(self.history[-back - 2], self.history[-back - 1], None)

    def decide(self, decision, at=0, **request):
        return decision(self.match, time_ms=int(1000 * at), **request)

    def add(self, events):
        self.history += fold_new(self.match, events)
        return self

    def do(self, decision, at=0, **request):
        return self.add(self.decide(decision, at, **request))

    def play(self, text=None, *, seat=None, at=0, expected_seq=None):
        seat = self.match.to_move if seat is None else seat
        return self.do(
            decide.move,
            at,
            seat=seat,
            text=text or match_view(self.match, seat, is_worker=True).legal_moves[0],
            expected_seq=expected_seq or self.match.seq,
            by="ai" if self.match.seats[seat].ai else "person",
        )

    def offer(self, seat, kind, at=0):
        return self.do(interruptions.offer, at, seat=seat, kind=kind)

    def answer(self, seat, accept, at=0):
        return self.do(interruptions.answer, at, seat=seat, accept=accept)

    def audit(self):
        return audit(GAMES, b"".join(record_lines(self.history)))
