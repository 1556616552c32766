"""Banks and increments, worked out by hand. Times are in seconds from the start."""

import pytest
from msgspec.structs import replace

from tests.support.tables import Table
from turnfold_engine.match import decide, interruptions
from turnfold_engine.match.events import Clock, Moved, Reclaimed, TimedOut
from turnfold_engine.match.fold import fold
from turnfold_engine.rules.errors import BadEvent, CannotReclaim, NoClock

BLITZ = Clock(bank_s=180, increment_s=2)


def test_a_turn_costs_its_time_and_earns_the_increment():
    table = Table(clock=BLITZ).play("drop 4", at=10).play("drop 4", at=13)

    assert table.banks_s == [180 - 10 + 2, 180 - 3 + 2]
    assert (table.deadline_s, table.view(1).remaining_ms) == (13 + 172, [172_000, 179_000])


def test_a_turn_of_several_decisions_earns_one_increment():
    table = Table("cinque-terre", clock=BLITZ)
    turns = [0, 0]
    for second in range(1, 30):
        seat = table.match.to_move
        turns[seat] += table.play(at=second).match.to_move != seat

    assert 0 < sum(turns) < 29
    assert sum(table.banks_s) == 2 * 180 - 29 + 2 * sum(turns)


def test_whichever_limit_ends_first_counts():
    table = Table(clock=Clock(turn_s=30, bank_s=40))
    assert table.deadline_s == 30

    assert table.play(at=25).play(at=26).deadline_s == 26 + 15


def test_a_bank_stops_at_zero():
    assert Table(clock=BLITZ).play(at=500).banks_s == [2, 180]


def test_in_a_sealed_round_each_bank_stops_at_its_own_move_and_only_the_late_run_out():
    table = Table("auction", players=3, clock=Clock(bank_s=60))
    table.play(seat=1, at=5).play(seat=0, at=20).play(seat=2, at=50)
    assert table.banks_s == [40, 55, 10]
    assert [table.view(seat).deadline_ms for seat in (0, 1, 2, None)] == [
        90_000,
        105_000,
        60_000,
        60_000,
    ]

    table.do(decide.time_out, at=60)

    assert (table.match.left, table.banks_s, table.deadline_s) == ({2}, [30, 45, 0], 90)


def test_an_outage_is_not_charged_to_the_bank_or_the_turn():
    table = Table("cinque-terre", clock=Clock(turn_s=100, bank_s=200))
    while not table.match.can_undo:
        table.play(at=0)
    seat, (undone,) = (
        table.match.to_move,
        table.decide(
            decide.undo, at=70, expected_seq=table.match.seq, request="", seat=table.match.to_move
        ),
    )

    table.add([replace(undone, given_back_ms=60_000)])

    assert (table.banks_s[seat], table.deadline_s) == (190, 160)


@pytest.mark.parametrize(
    ("clock", "event", "why"),
    [
        (
            BLITZ,
            Moved(3, 5_000, 0, "drop 1", "person", given_back_ms=5_001),
            "only 5000 have passed",
        ),
        (None, Moved(3, 5_000, 0, "drop 1", "person", given_back_ms=1), "only to a running clock"),
        (BLITZ, TimedOut(3, 179_999, 0), "has not run out of time"),
        (BLITZ, TimedOut(3, 189_999, 0, given_back_ms=10_000), "has not run out of time"),
        (BLITZ, Reclaimed(3, 0, 0), "has not taken seat 0 over"),
    ],
)
def test_the_fold_gives_no_time_from_nowhere_and_takes_none(clock, event, why):
    with pytest.raises(BadEvent, match=why):
        fold(Table(clock=clock).match, event)


def test_a_referee_adds_to_the_bank_and_to_one_turn():
    table = Table(clock=Clock(turn_s=30, bank_s=100))

    table.do(interruptions.adjust_clock, seat=1, add_s=15, by="backend", at=1).play(at=2)

    assert (table.banks_s, table.deadline_s) == ([98, 115], 2 + 45)
    assert table.play(at=3).play(at=4).deadline_s == 4 + 30


def test_only_a_persons_clock_can_be_adjusted():
    for table, seat in ((Table(), 0), (Table(clock=BLITZ, ais=[1]), 1), (Table(clock=BLITZ), 2)):
        with pytest.raises(NoClock):
            table.do(interruptions.adjust_clock, seat=seat, add_s=1, by="backend")


@pytest.mark.parametrize(("bank_s", "reclaimed_s"), [(10, 10), (180, 30), (86_400, 8_640)])
def test_a_reclaimed_seat_gets_the_stated_minimum(bank_s, reclaimed_s):
    table = Table(clock=Clock(bank_s=bank_s, hand_to_ai=True)).do(decide.time_out, at=bank_s)

    table.do(interruptions.reclaim, seat=0, at=bank_s + 7)

    assert (table.banks_s[0], table.deadline_s) == (reclaimed_s, bank_s + 7 + reclaimed_s)


def test_a_seat_is_reclaimed_three_times_and_the_result_says_who_played_it():
    table = Table(clock=Clock(turn_s=1, hand_to_ai=True))
    for left in (3, 2, 1):
        table.do(decide.time_out, at=table.deadline_s).play(f"drop {left}").play("drop 7")
        assert (table.view(0).can_reclaim, table.view(1).seats[0].reclaims_left) == (True, left)
        assert not table.view(0).legal_moves
        assert table.do(interruptions.reclaim, seat=0).view(0).legal_moves

    table.do(decide.time_out, at=table.deadline_s)

    with pytest.raises(CannotReclaim, match="3 times"):
        table.do(interruptions.reclaim, seat=0)
    seat = table.play("drop 4").audit().seats[0]
    assert (seat.moves_by_ai, seat.moves_by_person, len(seat.reclaim_events)) == (4, 0, 3)
    assert [seat.stand_in_moves for seat in table.view(None).seats] == [4, 0]


def test_a_forfeit_is_for_good():
    table = Table("oregon", players=3, clock=Clock(turn_s=1, hand_to_ai=True))
    table.do(decide.time_out, at=1).do(decide.resign, seat=0)

    with pytest.raises(CannotReclaim, match="forfeited"):
        table.do(interruptions.reclaim, seat=0)
    assert not table.view(0).can_reclaim
