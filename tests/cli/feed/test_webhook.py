"""One event's way to a real HTTP receiver."""

import re
from itertools import islice

import pytest

from tests.support.webhooks import HANG_UP, SECRET, SILENCE
from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1.match_pb2 import MatchSummary
from turnfold_cli.feed.backoff import pauses_s
from turnfold_cli.feed.payload import event_id
from turnfold_cli.feed.webhook import Webhook, read_secrets
from turnfold_cli.output.errors import CommandError

SUMMARY = MatchSummary(match_id="abc", seq=7, labels={"cup": "Zoë's"})
EVENT = pb.WatchEventsResponse(cursor="one", kind=pb.EVENT_KIND_TURN_CHANGED, summary=SUMMARY)


def test_a_repeat_has_the_same_id_and_another_kind_does_not():
    repeat = pb.WatchEventsResponse(cursor="two", kind=EVENT.kind, summary=SUMMARY)
    from_a_later_release = pb.WatchEventsResponse(kind=99, summary=SUMMARY)

    assert event_id(EVENT) == event_id(repeat) == "abc-7-turn_changed"
    assert event_id(from_a_later_release) == "abc-7-99"


def test_two_endings_at_one_seq_have_different_ids():
    ending = {"kind": pb.EVENT_KIND_ENDED, "summary": SUMMARY}

    ids = [event_id(pb.WatchEventsResponse(hash=one, **ending)) for one in ("aa", "bb")]

    assert ids == ["abc-7-ended-aa", "abc-7-ended-bb"]


@pytest.mark.parametrize(
    ("answer", "saying"),
    [
        (500, "it answered 500"),
        (401, "the same secret"),
        (307, "redirects are not followed"),
        (SILENCE, "no answer within 0.5 s"),
        (HANG_UP, "connection closed"),
    ],
)
def test_a_failure_is_named_and_tried_again(receiver, caplog, answer, saying):
    receiver.answers, receiver.headers = [answer], {"location": "/elsewhere"}

    Webhook(f"{receiver.url}?key=hush", SECRET, attempt_s=0.5 if answer == SILENCE else 30).deliver(
        EVENT
    )

    assert {(post.path, post.id) for post in receiver.posts} == {
        ("/hook?key=hush", "abc-7-turn_changed")
    }
    assert [post.answer for post in receiver.posts][:2] == [answer, 204]
    assert receiver.acknowledged[0]["summary"]["labels"] == {"cup": "Zoë's"}
    assert saying in caplog.text
    assert "hush" not in caplog.text


@pytest.mark.parametrize(("asked", "pause_s"), [("7", 7), ("Fri, 01 Jan 2100 00:00:00 GMT", 60)])
def test_retry_after_is_obeyed_up_to_a_minute(receiver, asked, pause_s):
    receiver.answers, receiver.headers, pauses = [429], {"retry-after": asked}, []

    Webhook(receiver.url, SECRET).deliver(EVENT, pauses.append)

    assert pauses == [pause_s]


def test_410_stops_the_delivery(receiver):
    receiver.usual = 410

    with pytest.raises(CommandError, match=r"410 Gone.* begins with abc-7-turn_changed"):
        Webhook(receiver.url, SECRET).deliver(EVENT)


def test_a_url_that_cannot_be_posted_to_is_rejected_at_once():
    with pytest.raises(CommandError, match="invalid IPv4 address"):
        Webhook("http://127.0.0.1.999/", SECRET)


def test_the_pauses_double_up_to_their_limit():
    pauses = list(islice(pauses_s(2), 6))

    for pause, most in zip(pauses, [0.25, 0.5, 1, 2, 2, 2], strict=True):
        assert 0.75 * most <= pause <= most


@pytest.mark.parametrize("text", [SECRET, f"\ufeff{SECRET}\r\n\r\n", f" {SECRET} \n"])
def test_a_secret_is_read_as_editors_save_it(tmp_path, text):
    (tmp_path / "secret").write_bytes(text.encode())

    assert read_secrets(tmp_path / "secret") == [SECRET]


@pytest.mark.parametrize(
    "text", ["", "whsec_c2hvcnQ=", f'"{SECRET}"', f"{SECRET}\n{SECRET}", f"{SECRET}x"]
)
def test_a_bad_secret_is_rejected_and_not_shown(tmp_path, text):
    (tmp_path / "secret").write_text(text)

    with pytest.raises(CommandError, match="at least 24 bytes in base64") as caught:
        read_secrets(tmp_path / "secret")

    assert not re.search("c2VjcmV0|c2hvcnQ", str(caught.value))
