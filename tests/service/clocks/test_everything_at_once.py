"""A seeded run of moves, offers, pauses, timeouts, reclaims and rulings, over two servers.

Time is real, and the banks are short. Each bank is then worked out again from the events that a
spectator was told, by other code than the fold's.
"""

import random
from collections import Counter
from contextlib import suppress
from itertools import pairwise

import grpc
import pytest

from tests.support.api import reason_of
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from tests.support.tables import GAMES
from turnfold.v1 import worker_service_pb2 as jobs
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, OFFER_KIND_TAKE_BACK, Clock, OfferKind
from turnfold_engine.records.audit import audit
from turnfold_service.redis.clock import now_ms

OFFERS = OfferKind.values()[1:]
TABLES = [("connect-four", 2), ("auction", 3), ("cinque-terre", 3), ("overland-route", 2)] * 3
BANK_S, INCREMENT_S, LEAST_RUN_MS, LONGEST_RUN_MS = 1, 1, 4_000, 40_000
MUST_HAPPEN = {"moved", "offered", "answered", "agreed", "resumed", "timed_out", "reclaimed"}
MUST_HAPPEN |= {"clock_adjusted", "take-back"}
# A step is taken whether or not it is allowed, and the match may move on beneath it.
REFUSALS = {
    "MATCH_OVER",
    "MATCH_PAUSED",
    "NOT_YOUR_TURN",
    "STALE_SEQ",
    "NOTHING_TO_UNDO",
    "NO_OFFER",
}
REFUSALS |= {"OFFER_OPEN", "OFFER_NOT_ALLOWED", "TOO_MANY_CHANGES", "CANNOT_RECLAIM", "NO_CLOCK"}


def take_a_step(api, match, chance):
    seat = chance.randrange(len(match.tokens))
    view = api.get(match.id, token := match.tokens[seat])
    weights = {
        "move": 8,
        "offer": 3,
        "answer": 4,
        "resume": 1,
        "reclaim": 3,
        "undo": 1,
        "time": 0.2,
    }
    match chance.choices(list(weights), list(weights.values()))[0]:
        case "move" if view.legal_moves:
            api.move(view, token, chance.choice(view.legal_moves))
        case "move":
            ability = jobs.Ability(
                game=view.game, rules_version=1, ais=["medium"], sealed_rounds=True
            )
            claimed = api.worker_stub.ClaimJob(
                jobs.ClaimJobRequest(abilities=[ability]), **api.as_worker
            )
            if claimed.HasField("job"):
                api.answer(claimed.job)
        case "offer":
            api.call("MakeOffer", token, match_id=match.id, kind=chance.choice(OFFERS))
        case "answer":
            accept = chance.random() < (0.05 if view.offer.kind == OFFERS[0] else 0.8)
            api.call(
                "AnswerOffer", token, match_id=match.id, accept=accept, offer_seq=view.offer.seq
            )
        case "resume":
            api.call("ResumeMatch", token, match_id=match.id)
        case "reclaim":
            api.call("ReclaimSeat", token, match_id=match.id)
        case "undo":
            api.call("UndoMove", token, match_id=match.id, expected_seq=view.seq)
        case "time":
            api.call("AdjustClock", BACKEND_TOKEN, match_id=match.id, seat=seat, add_s=1)


def check_banks(updates):
    """Each change to a bank is time that passed while it ran, or a gain that an event explains."""
    for before, after in pairwise(update for update in updates if update.view.remaining_ms):
        event, passed_ms = after.event, after.event.time_ms - before.event.time_ms
        for seat, (had, has) in enumerate(
            zip(before.view.remaining_ms, after.view.remaining_ms, strict=True)
        ):
            ran = seat in before.view.movers and not before.view.seats[seat].ai
            # A busy machine may stall a server for long enough to count as an outage.
            most, least = (
                max(had - ms * ran, 0) for ms in (passed_ms * (passed_ms < 2_500), passed_ms)
            )
            ends_turn = event.moved.sealed or after.view.movers != [seat]
            gain = 0
            if event.HasField("moved") and event.moved.seat == seat and ran and ends_turn:
                gain = 1000 * INCREMENT_S
            elif event.HasField("clock_adjusted") and event.clock_adjusted.seat == seat:
                gain = 1000 * event.clock_adjusted.add_s
            elif event.HasField("reclaimed") and event.reclaimed.seat == seat:
                gain = max(1000 * BANK_S - had, 0)
            elif event.agreed.kind == OFFER_KIND_TAKE_BACK:
                least = 0
            assert 0 <= least + gain <= has <= most + gain, (seat, before, after)
            if event.HasField("timed_out") and seat in (
                event.timed_out.seat,
                *event.timed_out.others,
            ):
                assert has == 0


@pytest.mark.slow
def test_every_record_audits_and_no_bank_gains_time_from_nowhere(start_server):
    apis, chance = [start_server(games=GAMES).api for _ in range(2)], random.Random(25)

    def new_match(game, players):
        clock = Clock(bank_s=BANK_S, increment_s=INCREMENT_S, hand_to_ai=chance.random() < 0.8)
        settings = {"game": game, "clock": clock, "offers": OFFERS, "pause_s": 1}
        return apis[0].create(*["person"] * players, **settings)

    def finish(match):
        ruling = chance.choice([{}, {"draw": True}, {"forfeits": [1]}])
        if apis[0].get(match.id).status != MATCH_STATUS_FINISHED:
            with suppress(grpc.RpcError):
                apis[1].call("EndMatch", OPERATOR_TOKEN, match_id=match.id, reason="time", **ruling)
        updates = [one for one in apis[0].watch(match.id) if one.HasField("view")]
        assert audit(GAMES, apis[1].export(match.id).encode()).verdict == "sound"
        check_banks(updates)
        seen.update(one.event.WhichOneof("kind") for one in updates)
        seen.update("take-back" for one in updates if one.event.agreed.moves)

    seen, began_ms = Counter(), now_ms()
    while not set(seen) >= MUST_HAPPEN | {"ruled"}:
        assert now_ms() < began_ms + LONGEST_RUN_MS, seen
        matches, round_ms = [new_match(*table) for table in TABLES], now_ms()
        while now_ms() < round_ms + LEAST_RUN_MS:
            # Some tables are slow, so that their clocks run out.
            match = chance.choices(matches, [1 + 12 * (n % 3 == 0) for n in range(len(matches))])[0]
            try:
                take_a_step(chance.choice(apis), match, chance)
            except grpc.RpcError as error:
                assert reason_of(error) in REFUSALS  # noqa: PT017
        for match in matches:
            finish(match)
