"""The worker protocol, spoken by hand."""

import re

import pytest

from tests.support.api import Api, rejected
from tests.support.monitor import JOB_LEASES, commands_to
from tests.support.servers import OPERATOR_TOKEN, WORKER_TOKEN
from tests.support.waiting import until
from turnfold.v1 import worker_service_pb2 as jobs
from turnfold.v1.event_pb2 import CHOOSER_AI, CHOOSER_FALLBACK
from turnfold.v1.oregon_pb2 import OregonView
from turnfold_service.auth.tokens import bot_token


def test_only_the_worker_token_gets_jobs(server, start_server):
    match = server.api.create("easy", "person")

    with rejected("UNAUTHENTICATED", "TOKEN_REQUIRED"):
        Api(server.address).claim()
    with rejected("PERMISSION_DENIED", "NOT_ALLOWED"):
        Api(server.address, OPERATOR_TOKEN).claim()
    with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
        Api(server.address, match.tokens[1]).claim()
    with rejected("UNAUTHENTICATED", "WRONG_TOKEN", "TURNFOLD_WORKER_TOKEN"):
        start_server(worker_token="").api.claim()


def test_a_job_shows_one_seats_view_to_one_worker(api):
    match = api.create("easy", "person")

    job = api.claim()

    hands = [len(player.hand) for player in OregonView.FromString(job.view.state.value).players]
    assert (job.view.match_id, job.view.my_seat, job.ai, hands) == (match.id, 0, "easy", [4, 0])
    assert api.claim() is None
    api.answer(job)
    assert next(api.watch(match.id, after_seq=2)).event.moved.by == CHOOSER_AI


def test_a_worker_gets_only_what_it_announces(api):
    api.create("bot:mine", "person")

    assert api.claim("easy", "hard", "bot:other") is None
    assert api.claim("bot:mine", rules_version=2) is None
    assert api.claim("bot:mine", game="chess") is None
    assert api.claim("easy", "bot:mine").ai == "bot:mine"


def test_a_worker_cannot_move_for_a_person(api):
    match = api.create("easy", "person")
    job = api.claim()
    api.answer(job)
    view = api.get(match.id, match.tokens[1])

    with rejected("FAILED_PRECONDITION", "NOT_YOUR_TURN"):
        api.answer(job, seat=1, expected_seq=view.seq, move=view.legal_moves[0])


def test_a_waiting_person_goes_before_older_matches_of_ais_alone(api):
    for _ in range(20):
        api.create("easy", "easy")
    with_person = api.create("hard", "person")

    assert api.claim("easy", "hard").view.match_id == with_person.id


def test_a_waiting_worker_is_woken_by_another_server(server, start_server, monkeypatch):
    monkeypatch.setattr("turnfold_service.jobs.workers.LOOK_AGAIN_S", 600)
    waiting = server.api.claim_later(wait_ms=30_000)
    until(lambda: server.app.storage.log.notices.idle_workers)

    match = start_server().api.create("easy", "person")

    assert waiting.result(timeout=20).job.view.match_id == match.id


def test_the_reply_carries_the_seats_next_decision_and_a_retry_gets_it_too(api):
    api.create("easy", "easy")
    api.answer(api.claim(), time_left_ms=900)
    api.answer(api.claim(), time_left_ms=900)
    placing = api.claim()

    asked = api.answer(placing, time_left_ms=900, request_id="r")

    assert (asked.view.seq, asked.time_left_ms) == (placing.view.seq + 1, 900)
    assert "end" in asked.view.legal_moves
    assert api.claim() is None
    assert api.answer(placing, time_left_ms=900, request_id="r") == asked


def test_a_dead_workers_job_goes_to_another_and_its_late_answer_is_rejected(start_server):
    api = start_server(ai_turn_ms=50, lease_grace_ms=0).api
    match = api.create("easy", "person")
    lost = api.claim()

    again = api.claim(wait_ms=20_000)
    api.answer(again)

    assert again.view == lost.view
    with rejected("ABORTED", "STALE_SEQ"):
        api.answer(lost)
    assert api.get(match.id).seq == 3


def test_a_returned_job_is_free_at_once_and_loses_no_try(api):
    api.create("easy", "person")
    first = api.claim()
    api.give_back(first)
    for _ in range(5):
        api.give_back(api.claim())

    assert api.claim().view == first.view
    api.give_back(first)
    assert api.claim() is None


@pytest.mark.slow
def test_leases_that_go_to_the_calls_of_a_worker_that_is_cut_off_bring_no_fallback(start_server):
    server = start_server(ai_turn_ms=200, lease_grace_ms=0)
    api, idle = server.api, server.app.storage.log.notices.idle_workers
    unheard = [api.claim_later(wait_ms=30_000) for _ in range(4)]
    until(lambda: len(idle) == 4)
    # The calls are then plainly older than the job, even on a busy machine.
    api.play(api.create(), moves=20)
    match = api.create("easy", "person")
    assert all(call.result().HasField("job") for call in unheard)

    api.answer(api.claim(wait_ms=30_000))

    assert next(api.watch(match.id, after_seq=2)).event.moved.by == CHOOSER_AI


def test_after_three_failures_a_fallback_move_is_played_and_other_matches_go_on(api):
    failing = api.create("easy", "person")
    for _ in range(3):
        api.give_back(api.claim(), failed=True)
    sound = api.create("easy", "person")

    assert api.claim().view.match_id == sound.id
    assert next(api.watch(failing.id, after_seq=2)).event.moved.by == CHOOSER_FALLBACK


@pytest.mark.slow
@pytest.mark.parametrize(("verb", "ending"), [("farmer", "last-farmer"), ("build", "empty-stacks")])
def test_after_the_end_no_job_is_left_and_a_late_answer_appends_nothing(api, redis, verb, ending):
    deck = "draw landscape" if verb == "farmer" else "draw building"
    match = api.create("easy", "easy")
    while claimed := api.claim():
        job, moves = claimed, claimed.view.legal_moves
        api.answer(job, move=next((m for m in moves if m.startswith((verb, deck))), moves[0]))
    end = api.get(match.id)

    assert end.end_reason == ending
    assert redis.keys("*:jobs*") + redis.keys(JOB_LEASES) == []
    with rejected("FAILED_PRECONDITION", "MATCH_OVER"):
        api.answer(job)
    assert api.get(match.id) == end


def test_the_job_of_a_deleted_match_is_dropped(api, redis):
    api.create("easy", "person")
    redis.delete(*redis.keys("*match*"))

    assert api.claim() is None
    assert redis.keys("*:jobs*") + redis.keys(JOB_LEASES) == []


def test_a_bot_s_token_reaches_no_other_seat_and_no_hint(api, server):
    token = bot_token(WORKER_TOKEN, "bot:mine")
    bot, match = Api(server.address, token), api.create("easy", "bot:mine")
    job = api.claim()
    hints = jobs.ClaimJobRequest(
        abilities=[{"game": "oregon", "rules_version": 1, "analyzes": True}]
    )

    for attempt in (
        lambda: bot.claim("bot:mine", "easy"),
        lambda: bot.answer(job),
        lambda: bot.worker_stub.ClaimJob(hints, **bot.as_worker),
    ):
        with rejected("PERMISSION_DENIED", "NOT_ALLOWED"):
            attempt()
    with rejected("UNAUTHENTICATED", "WRONG_TOKEN"):
        Api(server.address, token.replace("mine", "other")).claim("bot:other")
    bot.give_back(job)
    assert api.claim() is None
    while api.get(match.id).to_move == 0:
        job = api.answer(job, time_left_ms=1000)
    assert bot.claim("bot:mine").view.my_seat == 1


def test_a_worker_cannot_test_a_hand_by_answering_a_hint_that_nobody_asked_for(api):
    view, _ = api.turn(api.create(hints=True))

    for move in (view.legal_moves[0], "no such move"):
        answer = jobs.AnswerAnalysisRequest(match_id=view.match_id, seq=2, moves=[{"move": move}])
        with rejected("ABORTED", "STALE_SEQ"):
            api.worker_stub.AnswerAnalysis(answer, **api.as_worker)


def test_a_step_of_the_ladder_is_a_seat_with_its_own_jobs(api):
    match = api.create(" Level 4", "level-10")

    seats = [(seat.ai, seat.name) for seat in api.get(match.id).seats]

    assert seats == [("level-4", "Level 4 AI"), ("level-10", "Level 10 AI")]
    assert (api.claim("level-10"), api.claim("level-4").ai) == (None, "level-4")
    for ai in ("level-0", "level-11", "level-04"):
        with rejected("INVALID_ARGUMENT", "BAD_SEATS", "level-1 to level-10"):
            api.create(ai, "person")


def test_a_worker_of_many_games_and_every_level_reads_only_the_queues_with_jobs(api, redis):
    ais = ["easy", "medium", "hard", *(f"level-{step}" for step in range(1, 11))]
    abilities = [
        jobs.Ability(game=game, rules_version=1, ais=ais, analyzes=True, other_components=True)
        for game in ["oregon", *(f"game-{number}" for number in range(63))]
    ]
    unattended, awaited = api.create("level-2", "easy"), api.create("level-7", "person")

    with commands_to(redis) as commands:
        request = jobs.ClaimJobRequest(abilities=abilities)
        claimed = [api.worker_stub.ClaimJob(request, **api.as_worker).job for _ in range(3)]

    assert [job.view.match_id for job in claimed] == [awaited.id, unattended.id, ""]
    read = " ".join(one for one in commands if "SUBSCRIBE" not in one and "tf:workers" not in one)
    assert set(re.findall(r"level-\d+", read)) == {"level-2", "level-7"}
