"""A referee's rulings, and those who do not come."""

import pytest

from tests.support.tables import Table
from turnfold_engine.match import interruptions
from turnfold_engine.match.events import NoShow, Ruled
from turnfold_engine.match.fold import fold
from turnfold_engine.rules.errors import BadEvent, BadSeats, MatchOver


def ruled(table, **ruling):
    return table.do(interruptions.rule, by="backend", reason="a dispute", **ruling)


@pytest.mark.parametrize(
    ("game", "players", "ruling", "reason", "winners"),
    [
        ("connect-four", 2, {"forfeits": [0]}, "ruled-forfeit", (1,)),
        ("connect-four", 2, {"forfeits": [1, 0]}, "ruled-forfeit", ()),
        ("connect-four", 2, {"draw": True}, "ruled-draw", ()),
        ("connect-four", 2, {}, "ruled-void", ()),
        ("oregon", 3, {"forfeits": [1]}, "ruled-forfeit", (0, 2)),
        # Partners lose together, and in a co-operative game nobody has been beaten.
        ("spades", 4, {"forfeits": [0]}, "ruled-forfeit", (1, 3)),
        ("lifeboat", 2, {"forfeits": [0]}, "ruled-forfeit", ()),
    ],
)
@pytest.mark.parametrize("absent", [(), (1,)], ids=["in play", "before the start"])
def test_a_ruling_gives_the_result_and_the_audit_shows_it_as_one(
    game, players, ruling, reason, winners, absent
):
    table = ruled(Table(game, players, absent=absent), **ruling)

    found = table.audit()

    assert (found.verdict, found.end_reason, found.winners) == ("sound", reason, winners)
    assert [(one.by, one.reason) for one in found.rulings] == [("backend", "a dispute")]
    assert table.view(None).ruling.reason == "a dispute"


def test_the_same_ruling_again_changes_nothing_and_another_is_too_late():
    table = ruled(Table(), forfeits=[1])

    assert ruled(table, forfeits=[1]).match.seq == 4
    with pytest.raises(MatchOver):
        ruled(table, forfeits=[0])
    with pytest.raises(BadSeats, match="no seat 2"):
        ruled(Table(), forfeits=[2])


@pytest.mark.parametrize(("absent", "winners"), [([0], (1,)), ([0, 1], ())])
def test_those_who_do_not_come_forfeit(absent, winners):
    table = Table(absent=absent, start_by_s=60)
    assert table.view(None).start_by_ms == 60_000

    found = table.do(interruptions.forfeit_absentees, at=60).audit()

    assert (found.verdict, found.end_reason, found.winners) == ("sound", "no-show", winners)
    assert [seat.forfeited for seat in table.view(None).seats] == [n in absent for n in (0, 1)]


def test_two_who_came_play_on_against_the_ai_in_the_third_seat():
    table = Table("oregon", 3, absent=[0], start_by_s=60)

    view = table.do(interruptions.forfeit_absentees, at=60).play().view(None)

    assert (view.seats[0].ai, view.seats[0].forfeited, view.start_by_ms) == ("medium", True, 0)
    assert table.audit().verdict == "unfinished"


@pytest.mark.parametrize(
    ("event", "why"),
    [
        (NoShow(2, 59_999, (1,)), "has not come"),
        (NoShow(2, 60_000, (0, 1)), "expected the open seats"),
        (NoShow(2, 60_000, (1,), "medium"), "if, and only if, the match goes on"),
        (Ruled(2, 0, "backend", ""), "has a reason"),
        (Ruled(2, 0, "backend", "why", (0,), draw=True), "or else a draw"),
        (Ruled(2, 0, "backend", "why", (7,)), "no seat 7"),
    ],
)
def test_the_audit_rejects_an_event_that_the_service_could_not_have_written(event, why):
    with pytest.raises(BadEvent, match=why):
        fold(Table(absent=[1], start_by_s=60).match, event)
