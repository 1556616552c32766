import asyncio

from msgspec.structs import replace

from tests.support.matches import played_match
from tests.support.servers import in_background
from turnfold_service.log.cache import HeadCache, next_head

HISTORY = played_match(moves=6)


def head_after(*digests):
    """Of a match whose events, from the first on, carry these requests."""
    head, moved = None, HISTORY[-1]
    for digest in digests:
        head = next_head(head, replace(moved, event=replace(moved.event, request=digest)))
    return head


def test_every_request_is_found_at_its_seq():
    head = head_after(*(f"{seq:012x}" for seq in range(1, 1000)))

    found = [head.seq_of_request(f"{seq:012x}") for seq in range(1, 1001)]

    assert found == [*range(1, 1000), None]


def test_the_halves_of_two_digests_are_not_taken_for_a_third():
    digests = "aaaaaabbbbbb", "", "ccccccbbbbbb", "ddddddeeeeee"

    assert head_after(*digests).seq_of_request("bbbbbbdddddd") is None
    assert head_after(*digests, "bbbbbbdddddd").seq_of_request("bbbbbbdddddd") == 5


def test_the_cache_takes_only_what_follows_its_head():
    cache, match_id = HeadCache(1), HISTORY[0].id
    cache.advance(None, HISTORY[:3])

    cache.advance(HISTORY[3], HISTORY[4:])
    assert cache.get(match_id).match is HISTORY[2]

    cache.advance(HISTORY[2], HISTORY[3:])
    assert cache.get(match_id).match is HISTORY[-1]


def test_callers_who_meet_a_cold_match_share_one_fold(api, start_server, monkeypatch):
    match = api.create()
    seq = api.play(match, moves=40).seq
    cold, folded = start_server(), []
    log = cold.app.storage.log
    fold = log._fold
    monkeypatch.setattr(log, "_fold", lambda *given: folded.append(1) or fold(*given))

    async def load_at_once():
        return await asyncio.gather(*[log.load(match.id) for _ in range(20)])

    assert {one.seq for one in in_background(load_at_once())} == {seq}
    assert len(folded) == seq
