"""Who gets a worker next, when there are too few."""

import pytest

from tests.support.players import guest
from tests.support.waiting import until
from turnfold.v1 import worker_service_pb2 as jobs
from turnfold.v1.event_pb2 import CHOOSER_FALLBACK
from turnfold.v1.match_pb2 import Seat
from turnfold_ai.job_runner import JobRunner
from turnfold_engine.rules.registry import Registry, installed_games
from turnfold_service.jobs.head_starts import HEAD_START_MS


def claim(api):
    abilities = [
        jobs.Ability(game=game, rules_version=1, ais=["easy", "hard"], analyzes=True)
        for game in ("oregon", "cinque-terre")
    ]
    return api.worker_stub.ClaimJob(jobs.ClaimJobRequest(abilities=abilities), **api.as_worker).job


def hints_queued(redis):
    return sum(map(redis.zcard, redis.keys("*:jobs:*analysis")))


def ask_for_hint(api, player):
    seats = [Seat(player_id=player.id), Seat(ai="bot:absent")]
    match_id = api.call("CreateMatch", player.token, game="oregon", seats=seats, hints=True)
    return api.analyze_later(match_id.view.match_id, player.token)


def test_games_and_levels_take_turns_however_long_ones_queue_is(api):
    for _ in range(10):
        api.create("hard", "person")
    claim(api)
    late = [api.create("easy", "person"), api.create("hard", "person", game="cinque-terre")]

    assert {claim(api).view.match_id for _ in late} == {match.id for match in late}


def test_a_players_only_match_goes_ahead_of_the_further_matches_of_another(api):
    def against_easy(player):
        seats = [Seat(ai="easy"), Seat(player_id=player.id)]
        return api.call("CreateMatch", player.token, game="oregon", seats=seats).view.match_id

    flooder = guest(api)
    flood = [against_easy(flooder) for _ in range(12)]
    others = [against_easy(guest(api)) for _ in range(2)]

    claimed = [claim(api) for _ in range(14)]

    assert {job.view.match_id for job in claimed[:3]} == {flood[0], *others}
    assert {job.view.match_id for job in claimed[3:]} == set(flood[1:])
    assert claimed[1].waited_ms < claimed[3].waited_ms < HEAD_START_MS + claimed[1].waited_ms


def test_a_caller_has_one_hint_queued_behind_moves_and_leaves_none_behind(api, redis):
    flooder, other = guest(api), guest(api)
    unattended = api.create("easy", "easy")
    asking = [ask_for_hint(api, player) for player in [flooder] * 5 + [other]]
    until(lambda: hints_queued(redis) == 2)
    attended = api.create("easy", "person")

    claimed = [claim(api) for _ in range(4)]

    assert [job.ai for job in claimed] == ["easy", "", "", "easy"]
    assert [job.view.match_id for job in claimed[::3]] == [attended.id, unattended.id]
    for call in reversed(asking):
        call.cancel()
    until(lambda: hints_queued(redis) == 0, timeout_s=8)


def test_a_job_tells_how_long_a_person_has_waited_and_hard_then_thinks_less(
    api, redis, monkeypatch
):
    api.create("hard", "person"), api.create("hard", "hard")
    for queue in redis.keys("*:jobs:*"):
        redis.zincrby(queue, -60_000, redis.zrange(queue, 0, 0)[0])
    budgets = []
    monkeypatch.setattr(
        "turnfold_ai.job_runner.ask",
        lambda _, __, asked, state: budgets.append(asked.think_ms) or state.legal_actions()[0],
    )
    runner = JobRunner(Registry([installed_games().newest("oregon")]), ["hard"])

    waited, unattended = claim(api), claim(api)
    for job in (waited, unattended):
        runner.choose(job, 3000, list)

    assert (waited.waited_ms >= 60_000, unattended.waited_ms) == (True, 0)
    assert budgets[0] == pytest.approx(budgets[1] / 10)


@pytest.mark.slow
def test_a_job_that_kills_idle_workers_gets_only_so_many_of_them(start_server):
    server = start_server(ai_turn_ms=100, lease_grace_ms=0)
    api, idle = server.api, server.app.storage.log.notices.idle_workers
    waiting = [api.claim_later(wait_ms=30_000) for _ in range(8)]
    until(lambda: len(idle) == 8)
    # The calls are then plainly older than the job, even on a busy machine.
    api.play(api.create(), moves=20)

    match = api.create("easy", "person")

    assert next(api.watch(match.id, after_seq=2)).event.moved.by == CHOOSER_FALLBACK
    assert sum(call.done() and call.result().job.view.seq == 2 for call in waiting) == 6
