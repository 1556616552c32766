"""Draws, take-backs and pauses."""

import pytest

from tests.support.tables import Table
from turnfold.v1.match_pb2 import OFFER_KIND_DRAW, OFFER_KIND_PAUSE, OFFER_KIND_TAKE_BACK
from turnfold_ai.agents.history import standing_events
from turnfold_engine.match import decide, interruptions
from turnfold_engine.match.decisions import decisions_of
from turnfold_engine.match.events import Agreed, Answered, Clock, Moved, Offered, Resumed
from turnfold_engine.match.fold import fold
from turnfold_engine.rules.errors import (
    BadEvent,
    MatchPaused,
    NoOffer,
    NothingToUndo,
    OfferNotAllowed,
    OfferOpen,
    StaleSeq,
    TooManyChanges,
)

ALL = ("draw", "take_back", "pause")


def test_no_offer_is_allowed_unless_the_match_asks():
    assert not Table().view(0).can_offer
    with pytest.raises(OfferNotAllowed, match="without offers of a pause"):
        Table(offers=["draw"]).offer(0, "pause")


def test_a_draw_needs_every_seat_and_has_no_winner():
    table = Table("oregon", players=3, offers=ALL).offer(2, "draw").answer(0, True)
    assert (table.view(None).offer.awaited, table.match.is_over) == ([1], False)

    found = table.answer(1, True).audit()

    assert (found.verdict, found.end_reason, found.winners) == ("sound", "agreed", ())
    assert [(one.kind, one.offered_by) for one in found.agreements] == [("draw", 2)]


def test_a_seat_that_has_forfeited_has_no_say():
    table = Table("oregon", players=3, offers=ALL).do(decide.resign, seat=1)
    with pytest.raises(OfferNotAllowed):
        table.offer(1, "draw")

    assert table.offer(0, "draw").answer(2, True).match.is_over


def test_an_ai_declines_a_draw_and_allows_the_rest():
    table = Table(offers=ALL, ais=[1]).play("drop 1").play("drop 2").offer(0, "draw")
    assert (table.told().answered.seat, table.told().answered.accept) == (1, False)
    assert not table.view(0).HasField("offer")

    assert table.offer(0, "take_back").view(0).state == Table().view(0).state
    assert table.offer(0, "pause").view(0).paused_until_ms == 600_000


def test_an_offer_and_its_refusal_leave_the_clock_and_a_chosen_move_alone():
    table = Table(offers=ALL, clock=Clock(turn_s=30, bank_s=100)).play()
    chosen_at, deadline_s = table.match.seq, table.deadline_s

    table.offer(0, "draw", at=5).answer(1, False, at=9)

    assert (table.deadline_s, table.view(1).position_seq) == (deadline_s, chosen_at)
    with pytest.raises(StaleSeq):
        table.play(expected_seq=chosen_at - 1)
    assert table.play(expected_seq=chosen_at, at=10).banks_s == [100, 90]


def test_the_other_sides_move_refuses_an_offer_and_ones_own_does_not():
    table = Table(offers=ALL).offer(0, "draw").play()
    assert table.view(1).offer.kind == OFFER_KIND_DRAW

    with pytest.raises(NoOffer):
        table.play().answer(1, True)


def test_offers_that_cross_agree_and_any_other_must_wait():
    table = Table(offers=ALL).offer(0, "draw")
    assert table.decide(interruptions.offer, seat=0, kind="draw") == []
    with pytest.raises(OfferOpen):
        table.offer(1, "pause")
    with pytest.raises(NoOffer, match="the others must accept"):
        table.answer(0, True)

    assert table.offer(1, "draw").view(0).end_reason == "agreed"


def test_an_answer_meant_for_one_offer_does_not_accept_the_next():
    table = Table(offers=ALL).offer(0, "pause")
    meant = table.match.seq
    assert table.answer(0, False).told().answered.withdrawn

    with pytest.raises(NoOffer, match="the open offer is event"):
        table.offer(0, "draw").do(interruptions.answer, seat=1, accept=True, offer_seq=meant)


def test_five_offers_that_come_to_nothing_are_a_seats_last():
    table = Table(offers=ALL)
    for _ in range(7):
        table.offer(0, "pause").answer(1, True).do(interruptions.resume, seat=0)
    for _ in range(5):
        table.offer(0, "draw").answer(1, False)

    assert (table.view(0).can_offer, table.view(1).can_offer) == (
        [],
        [OFFER_KIND_DRAW, OFFER_KIND_PAUSE],
    )
    with pytest.raises(TooManyChanges):
        table.offer(0, "pause")


def test_a_pause_stops_moves_and_clocks_until_either_side_ends_it():
    table = Table(offers=ALL, pause_s=60, clock=Clock(turn_s=30, bank_s=100))
    view = table.offer(1, "pause", at=4).answer(0, True, at=10).view(0)
    assert (view.paused_until_ms, view.deadline_ms, view.movers, view.legal_moves) == (
        70_000,
        0,
        [],
        [],
    )
    with pytest.raises(MatchPaused):
        table.play("drop 1")

    table.do(interruptions.resume, seat=1, at=50)

    assert (table.banks_s, table.deadline_s) == ([90, 100], 50 + 20)


def test_a_take_back_undoes_the_reply_too_and_earns_no_time():
    table = Table(offers=ALL, clock=Clock(bank_s=100, increment_s=10)).play(at=1).play(at=2)
    earlier = table.view(0)
    table.play("drop 5", at=3).play("drop 6", at=30)

    view = table.offer(0, "take_back", at=31).answer(1, True, at=32).view(0)

    assert (view.state, view.legal_moves) == (earlier.state, earlier.legal_moves)
    assert (table.told().agreed.moves, table.told().agreed.move_seq) == (2, 5)
    # Seat 0 had 109 before the move, and seat 1 has spent more than it earned.
    assert table.banks_s == [109, 109 - 27 + 10]
    events = [match.event for match in table.history]
    assert [move.seq for move in decisions_of(1, table.match.created, events)] == [4]
    told = [table.told(back) for back in range(len(events) - 2, -1, -1)]
    assert len(standing_events(told)) == 1 + 2
    assert table.audit().verdict == "unfinished"


def test_a_take_back_keeps_what_a_referee_added():
    table = Table(offers=ALL, clock=Clock(bank_s=100)).play()
    table.do(interruptions.adjust_clock, seat=0, add_s=50, by="operator")

    assert table.offer(0, "take_back").answer(1, True).banks_s == [150, 100]


def test_a_take_back_lapses_when_its_seat_moves_again():
    table = Table(offers=ALL).play().play().offer(0, "take_back").play()

    assert not table.view(1).HasField("offer")


def test_no_take_back_goes_past_a_sealed_move():
    table = Table("auction", offers=ALL).play(seat=0)
    for _ in range(2):
        with pytest.raises(NothingToUndo):
            table.offer(0, "take_back")
        table.play(seat=1)


def test_with_hidden_cards_a_take_back_stops_at_a_draw_and_at_a_card_that_was_shown():
    """In Cinque Terre, a cart's move shows nothing, and a harvest shows the card that it spends."""
    table, allowed = Table("cinque-terre", offers=ALL), {}
    for step in range(150):
        seat = table.match.to_move
        moves = table.view(seat).legal_moves
        harvests = [move for move in moves if move.startswith("harvest")]
        table.play((harvests or moves)[7 * step % len(harvests or moves)])
        moved = table.match.event
        kind = "draw" if moved.draws else moved.move.split()[0]
        allowed.setdefault(kind, set()).add(OFFER_KIND_TAKE_BACK in table.view(seat).can_offer)

    assert (allowed["move"], allowed["draw"]) == ({True}, {False})
    assert False in allowed["harvest"]


@pytest.mark.parametrize(
    ("events", "why"),
    [
        ([Agreed(3, 0, "draw")], "no offer has been accepted"),
        ([Offered(3, 0, 0, "draw"), Agreed(4, 0, "draw")], "no offer has been accepted"),
        ([Offered(3, 0, 0, "draw"), Answered(4, 0, 0, True)], "the others must accept"),
        ([Offered(3, 0, 0, "take_back")], "needs a move of yours"),
        ([Offered(3, 0, 5, "draw")], "no person is playing seat 5"),
        ([Resumed(3, 0, 0)], "not paused"),
        (
            [Offered(3, 0, 0, "pause"), Answered(4, 0, 1, True), Agreed(5, 0, "draw")],
            "expected the offer's",
        ),
        (
            [
                Offered(3, 0, 0, "pause"),
                Answered(4, 0, 1, True),
                Agreed(5, 0, "pause"),
                Resumed(6, 599_999),
            ],
            "has not reached its limit",
        ),
        (
            [
                Offered(3, 0, 0, "pause"),
                Answered(4, 0, 1, True),
                Agreed(5, 0, "pause"),
                Moved(6, 0, 0, "drop 1", "person"),
            ],
            "no move during a pause",
        ),
    ],
)
def test_the_audit_rejects_an_event_that_the_service_could_not_have_written(events, why):
    match = Table(offers=ALL).add(events[:-1]).match

    with pytest.raises(BadEvent, match=why):
        fold(match, events[-1])
