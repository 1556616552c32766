"""What is done with the operator's token is logged, outside the match."""

import logging

from tests.support.api import rejected
from tests.support.players import everything_in, guest, seated
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN, SUPPORT_TOKEN
from turnfold.v1.match_pb2 import Clock
from turnfold_service.auth import revocations

NOTE = {"name": "On call", "reason": "ticket 7"}


def acts(api):
    found = api.call("ListActs", SUPPORT_TOKEN).acts
    return [(a.role, a.note.name, a.note.reason, a.call, a.match_id, a.detail) for a in found]


def test_each_act_has_its_role_name_and_reason_and_outlives_the_match(api, caplog):
    caplog.set_level(logging.INFO)
    match = api.create(clock=Clock(turn_s=60))
    by = {"match_id": match.id, "note": NOTE}
    api.call("AdjustClock", OPERATOR_TOKEN, seat=1, add_s=30, **by)
    api.call("ReissueToken", OPERATOR_TOKEN, seat=0, **by)
    api.call("EndMatch", OPERATOR_TOKEN, match_id=match.id, forfeits=[1], reason="cheating")
    assert "On call" not in api.export(match.id)
    api.call("DeleteMatch", OPERATOR_TOKEN, **by)

    assert acts(api) == [
        ("operator", "On call", "ticket 7", "DeleteMatch", match.id, ""),
        ("operator", "", "cheating", "EndMatch", match.id, "forfeit of seat 1"),
        ("operator", "On call", "ticket 7", "ReissueToken", match.id, "seat 0"),
        ("operator", "On call", "ticket 7", "AdjustClock", match.id, "30 s for seat 1"),
    ]
    assert (
        f"the operator 'On call': DeleteMatch, match {match.id}; reason 'ticket 7'" in caplog.text
    )


def test_neither_a_rejected_act_nor_a_backends_ruling_is_logged(api):
    match = api.create()
    with rejected("PERMISSION_DENIED", "NOT_ALLOWED"):
        api.call("AbortMatch", SUPPORT_TOKEN, match_id=match.id, note=NOTE)
    with rejected("INVALID_ARGUMENT", "BAD_SEATS"):
        api.call("ReissueToken", OPERATOR_TOKEN, match_id=match.id, seat=7, note=NOTE)
    with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", "control characters"):
        api.call("AbortMatch", OPERATOR_TOKEN, match_id=match.id, note={"reason": "a\nforged line"})
    api.call("EndMatch", BACKEND_TOKEN, match_id=match.id, reason="void")

    assert acts(api) == []


def test_an_erasure_is_logged_without_the_player(api, redis, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(revocations, "LEASE_S", 0)
    seated(api, player := guest(api), guest(api))

    note = {"name": "On call", "reason": f"{player.id} asked"}
    api.call("ErasePlayer", OPERATOR_TOKEN, player_id=player.id, note=note)

    assert acts(api) == [("operator", "On call", "[a player] asked", "ErasePlayer", "", "")]
    assert player.id not in everything_in(redis) + caplog.text


def test_the_pages_have_each_act_once(api):
    aborted = [api.create().id for _ in range(5)]
    for match_id in aborted:
        api.call("AbortMatch", OPERATOR_TOKEN, match_id=match_id)

    first = api.call("ListActs", OPERATOR_TOKEN, page_size=3)
    rest = api.call("ListActs", OPERATOR_TOKEN, page_size=3, page_token=first.next_page_token)

    assert [act.match_id for act in (*first.acts, *rest.acts)] == aborted[::-1]
    assert rest.next_page_token == ""
    with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", "page_token"):
        api.call("ListActs", OPERATOR_TOKEN, page_token="-")
