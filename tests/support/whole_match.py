"""All that a store must do for a match, through two servers of the service."""

import json

from tests.support.players import follow, guest, kind_of, play_turn, read_until
from tests.support.processes import turnfold
from tests.support.servers import OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import MATCH_STATUS_FINISHED, MATCH_STATUS_OPEN, Clock
from turnfold.v1.match_service_pb2 import ListMatchesRequest
from turnfold_engine.records.audit import audit
from turnfold_engine.rules.registry import installed_games

# Enough for every node of a cluster to get some.
WAITING = 30


def listed(api, status):
    request, found = ListMatchesRequest(status=status, page_size=7), []
    while True:
        page = api.stub.ListMatches(request)
        found += [match.match_id for match in page.matches]
        if not page.next_page_token:
            return sorted(found)
        request.page_token = page.next_page_token


def check_players(here, there):
    """Leaves one finished match."""
    players = guest(here), guest(there)
    feeds = follow(there), follow(here, players[1].token)
    for api, player in zip((here, there), players, strict=True):
        match_id = api.call("FindMatch", player.token, game="oregon").view.match_id
        api.join(match_id, player.token)
    play_turn(here, match_id, players)
    until(lambda: there.call("ListMatches", players[1].token, my_turn=True).matches)
    assert here.call("ErasePlayer", OPERATOR_TOKEN, player_id=players[0].id).matches == 1
    for feed in feeds:
        kinds = list(map(kind_of, read_until(feed, "ended")))
        assert kinds[-3:] == ["started", "turn_changed", "ended"]


def check_a_whole_match(here, there):
    """Leaves two finished matches, WAITING open ones, and one that waits for an AI."""
    timed = here.api.create(clock=Clock(turn_s=1))
    waiting = [here.api.create("person", "open").id for _ in range(WAITING)]
    here.api.create("hard", "hard")
    match = here.api.create("person", "easy", game="overland-route")
    watch = there.api.watch(match.id)
    while (last := here.api.play(match)).status != MATCH_STATUS_FINISHED:
        there.api.answer(there.api.claim(game="overland-route"))

    seen = [update.seq for update in watch if update.HasField("view")]
    assert seen == list(range(1, last.seq + 1))
    assert audit(installed_games(), there.api.export(match.id).encode()).verdict == "sound"
    kinds = [update.event.WhichOneof("kind") for update in there.api.watch(timed.id)]
    assert kinds == ["created", "started", "timed_out", "ended"]
    assert listed(there.api, MATCH_STATUS_OPEN) == sorted(waiting)
    assert listed(there.api, MATCH_STATUS_FINISHED) == sorted([timed.id, match.id])
    shown = turnfold(
        "status", "--server", there.address, "--json", TURNFOLD_OPERATOR_TOKEN=OPERATOR_TOKEN
    )
    status = json.loads(shown.stdout)
    assert status["unfinished_matches"] == WAITING + 1
    assert [(queue["ai"], queue["waiting"]) for queue in status["queues"]] == [("hard", 1)]
