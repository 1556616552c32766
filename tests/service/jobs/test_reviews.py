import pytest

from tests.support.api import bearing, rejected
from tests.support.processes import turnfold
from tests.support.servers import OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import RatedMove
from turnfold.v1.match_service_pb2 import ReviewMatchRequest
from turnfold.v1.worker_service_pb2 import Ability, AnswerReviewRequest, ClaimJobRequest
from turnfold_client import Client


def finished(api, moves=6, **fields):
    match = api.create(**fields)
    api.play(match, moves=moves)
    api.call("ResignMatch", match.tokens[1], match_id=match.id)
    return match


def review(api, match, seat=0):
    request = ReviewMatchRequest(match_id=match.id)
    return api.stub.ReviewMatch(request, **bearing(match.tokens[seat]))


def claim(api, wait_ms=20_000, game="oregon"):
    ability = Ability(game=game, rules_version=1, ais=["easy"], reviews=True)
    request = ClaimJobRequest(abilities=[ability], wait_ms=wait_ms)
    return api.worker_stub.ClaimJob(request, **api.as_worker).job


def answer(api, job, move=None, chances=(0.25, 0.5)):
    best = RatedMove(move=move or job.view.legal_moves[-1], chance_to_win=chances[1])
    request = AnswerReviewRequest(
        match_id=job.view.match_id, seq=job.view.seq, best=best, played_chance_to_win=chances[0]
    )
    api.worker_stub.AnswerReview(request, **api.as_worker)


def own_moves(api, match, seat=0):
    updates = api.watch(match.id, match.tokens[seat])
    moved = [one for one in updates if one.event.HasField("moved")]
    return [(one.seq, one.event.moved.move) for one in moved if one.event.moved.seat == seat]


def test_each_decision_is_reviewed_from_the_seats_view_then_and_only_once(api, start_server, redis):
    other, match = start_server().api, finished(api)
    moves, streams = own_moves(api, match), [review(api, match), review(other, match)]

    for _ in moves:
        job = claim(other)
        assert job.view == api.get_raw(match.id, match.tokens[0], at_seq=job.view.seq).view
        assert (job.view.seq + 1, job.played_move) in moves
        answer(other, job)

    first, second = map(list, streams)
    assert [(one.seq, one.played.move) for one in first] == moves
    assert {(one.played.chance_to_win, one.best.chance_to_win, one.decisions) for one in first} == {
        (0.25, 0.5, len(moves))
    }
    assert list(review(api, match)) == second == first
    assert not claim(api, wait_ms=0).HasField("view")

    api.call("DeleteMatch", OPERATOR_TOKEN, match_id=match.id)
    assert redis.keys("*:review:*") == []


def test_a_review_comes_between_peoples_moves_and_those_of_ais_alone(api, redis):
    waiting = review(api, finished(api))
    until(lambda: redis.keys("*:jobs:*review"))
    unattended, attended = api.create("easy", "easy"), api.create("easy", "person")

    assert claim(api).view.match_id == attended.id
    assert claim(api).played_move
    waiting.cancel()

    until(lambda: not redis.keys("*:jobs:*review"))
    assert claim(api).view.match_id == unattended.id


def test_a_move_that_was_taken_back_is_not_reviewed(api):
    match = api.create(game="cinque-terre")
    api.play(match, moves=2)
    view, token = api.turn(match)
    slip = api.move(view, token, "move 1")
    api.call("UndoMove", token, match_id=match.id, expected_seq=slip.seq)
    api.call("ResignMatch", token, match_id=match.id)
    stream = review(api, match)

    answer(api, claim(api, game="cinque-terre"))

    assert [one.played.move.split()[0] for one in stream] == ["start"]


def test_a_review_is_for_a_seat_of_a_finished_match_and_needs_a_worker(start_server):
    api = start_server(analysis_wait_ms=50).api
    playing, over = api.create(), finished(api)

    with rejected("FAILED_PRECONDITION", "MATCH_NOT_OVER"):
        next(review(api, playing))
    with rejected("UNAUTHENTICATED", "TOKEN_REQUIRED"):
        next(api.stub.ReviewMatch(ReviewMatchRequest(match_id=over.id)))
    with rejected("RESOURCE_EXHAUSTED", "NO_WORKER"):
        next(review(api, over))


def test_a_worker_may_answer_only_what_was_asked_and_only_sensibly(api):
    match = finished(api, moves=2)
    stream = review(api, match)
    job = claim(api)

    with rejected("INVALID_ARGUMENT", "ILLEGAL_MOVE"):
        answer(api, job, "pass")
    with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST"):
        answer(api, job, chances=(0.6, 0.5))
    job.view.seq += 1
    with rejected("ABORTED", "STALE_SEQ"):
        answer(api, job)
    stream.cancel()


def test_a_decision_that_keeps_failing_ends_the_review_after_heartbeats(start_server):
    api = start_server(ai_turn_ms=10, lease_grace_ms=10, heartbeat_ms=50).api
    claim(api, wait_ms=0)
    stream = review(api, finished(api, moves=2))
    assert next(stream).seq == 0

    tries = 0
    with rejected("RESOURCE_EXHAUSTED", "NO_WORKER", "failed to review"):
        for _ in stream:
            tries += claim(api, wait_ms=0).HasField("view")

    # A job that has gone is asked for once more.
    assert tries == 2 * 3


@pytest.mark.slow
def test_a_real_worker_finds_the_win_that_was_thrown_away(server, api, start_worker):
    start_worker(server.address)
    match = api.create(game="overland-route")
    view, token = api.turn(match)
    while not (wins := winning_moves(api, view, token)):
        if api.play(match, moves=1, seed=view.seq).end_reason:
            match = api.create(game="overland-route")
        view, token = api.turn(match)
    idle = next(move for move in view.legal_moves if not outcome(api, view, token, move).ends_game)
    api.move(view, token, idle)
    api.call("ResignMatch", token, match_id=match.id)

    with Client(server.address) as client:
        *_, last = client.review_match(match.id, token)

    assert (last.seq, last.played.move) == (view.seq + 1, idle)
    assert last.best.chance_to_win == 1
    assert last.best.move in wins or last.played.chance_to_win == 1


def outcome(api, view, token, move):
    return api.call("PreviewMove", token, match_id=view.match_id, seq=view.seq, move=move)


def winning_moves(api, view, token):
    def lead(move):
        effects = outcome(api, view, token, move).effects
        return sum(one.points if one.seat == view.my_seat else -one.points for one in effects)

    return [move for move in view.legal_moves if lead(move) > 0]


def test_a_rebuild_leaves_a_review_its_jobs(api, redis, redis_process):
    waiting = review(api, finished(api))
    until(lambda: redis.keys("*:jobs:*review"))

    assert turnfold("rebuild", "--redis", redis_process.url).returncode == 0

    assert claim(api, wait_ms=0).played_move
    waiting.cancel()


def test_a_worker_may_ask_for_reviews_alone(api):
    request = ClaimJobRequest(abilities=[Ability(game="oregon", rules_version=1, reviews=True)])

    assert not api.worker_stub.ClaimJob(request, **api.as_worker).HasField("job")
