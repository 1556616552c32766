"""A backend asks for only some kinds of event, and shares the feed among readers."""

import pytest

from tests.support.api import rejected
from tests.support.players import backlog, follow, kind_of, play_turn, resign, seated
from tests.support.servers import in_background
from tests.support.waiting import until
from turnfold.v1.match_service_pb2 import EVENT_KIND_ENDED, EVENT_KIND_STARTED
from turnfold_service.feed import reader, sources


def told(events):
    return [(one.summary.match_id, kind_of(one)) for one in events]


@pytest.fixture
def finish(server, api, pair):
    def finish_some(count):
        match_ids = [seated(api, *pair) for _ in range(count)]
        for match_id in match_ids:
            resign(api, match_id, pair[0])
        in_background(server.app.projector.project_all())
        return match_ids

    return finish_some


def test_only_the_kinds_that_are_asked_for_come_and_the_cursor_passes_the_rest(api, pair, finish):
    (match_id,) = finish(1)

    events, cursor = backlog(api, kinds=[EVENT_KIND_STARTED, 99])

    assert told(events) == [(match_id, "started")]
    assert backlog(api, cursor=cursor)[0] == []
    assert told(backlog(api, pair[1].token, kinds=[EVENT_KIND_ENDED])[0]) == [(match_id, "ended")]


@pytest.mark.parametrize("parts", [2, 3, 4, 6, 8])
def test_each_match_is_wholly_in_one_part_which_the_whole_feeds_cursor_can_start(
    api, finish, parts
):
    finish(4)
    _, cursor = backlog(api)
    finish(24)
    whole = told(backlog(api, cursor=cursor)[0])

    shares = [backlog(api, cursor=cursor, part=part, parts=parts) for part in range(parts)]

    assert sorted(event for events, _ in shares for event in told(events)) == sorted(whole)
    for events, _ in shares:
        own = {one.summary.match_id for one in events}
        assert told(events) == [event for event in whole if event[0] in own] != whole
    (match_id,) = finish(1)
    later = [backlog(api, cursor=one, part=n, parts=parts)[0] for n, (_, one) in enumerate(shares)]
    assert [{one.summary.match_id for one in events} for events in later if events] == [{match_id}]


def test_a_parts_cursor_fits_no_other_and_a_wrong_wish_is_named(api, pair):
    _, cursor = backlog(api, part=1, parts=4)
    for wish in ({}, {"part": 2, "parts": 4}, {"part": 1, "parts": 8}):
        with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", "cursor"):
            backlog(api, cursor=cursor, **wish)
    for wish in ({"part": 4, "parts": 4}, {"part": 1}, {"parts": 65}, {"kinds": [0]}):
        with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", next(iter(wish))):
            backlog(api, **wish)
    with rejected("INVALID_ARGUMENT", "MALFORMED_REQUEST", "no parts"):
        backlog(api, pair[0].token, parts=2)


def test_a_reader_that_passes_over_much_hears_heartbeats_meanwhile(start_server, monkeypatch):
    for module in (reader, sources):
        monkeypatch.setattr(module, "ENTRIES_PER_READ", 3)
    server = start_server(partitions=1)
    server.app._feeds._heartbeat_s = 0
    matches = [server.api.create() for _ in range(5)]
    server.api.call("ResignMatch", matches[-1].tokens[0], match_id=matches[-1].id)
    in_background(server.app.projector.project_all())

    stream = follow(server.api, kinds=[EVENT_KIND_ENDED])

    assert not next(stream).HasField("summary")
    assert next(one for one in stream if one.HasField("summary")).summary.match_id == matches[-1].id


def test_a_players_feed_is_small_and_tells_what_the_whole_feed_does(server, api, pair, redis):
    matches = [seated(api, *pair), seated(api, *pair, game="overland-route")]
    for match_id in matches * 2 + matches[:1] * 12:
        play_turn(api, match_id, pair)
    in_background(server.app.projector.project_all())

    own, whole = backlog(api, pair[0].token)[0], backlog(api)[0]

    def story(events):
        return sorted((one.kind, one.summary.SerializeToString()) for one in events)

    assert story(own) == story(whole)
    assert told(backlog(api, pair[0].token, own[5].cursor)[0]) == told(own[6:])
    sizes = until(lambda: list(map(redis.memory_usage, redis.keys("*:player:*:events"))))
    assert len(own) == 20
    assert max(sizes) < 2_000
