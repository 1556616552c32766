"""Every cell of the table of who may do what, in docs/guides/clients.md."""

import itertools
import re
from functools import cache
from typing import NamedTuple

import grpc
import pytest

from tests.support.api import bearing, reason_of
from tests.support.identity_provider import IdentityProvider
from tests.support.players import guest
from tests.support.processes import ROOT
from tests.support.second_version import with_a_second_version
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN, SUPPORT_TOKEN, WORKER_TOKEN
from turnfold.v1 import match_service_pb2 as pb
from turnfold.v1 import operator_service_pb2, worker_service_pb2
from turnfold.v1.match_pb2 import RatedMove, Seat
from turnfold.v1.operator_service_pb2_grpc import OperatorServiceStub
from turnfold.v1.oregon_pb2 import OregonView
from turnfold_service.auth import revocations
from turnfold_service.auth.tokens import bot_token

API_KEY = "api-key-for-the-table"
METHODS = {
    method.name: (module, method)
    for module in (pb, worker_service_pb2, operator_service_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


class Row(NamedTuple):
    call: str
    when: str
    who: set
    if_public: set


def table_under(heading):
    text = (ROOT / "docs/guides/clients.md").read_text()
    lines = re.search(rf"^\| {heading} \|.*?\n\n", text, re.M | re.S)[0].strip().splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]


def words(cell):
    return set(filter(None, cell.split(", ")))


ROWS = [
    Row(call, when, words(who), words(if_public))
    for calls, when, who, if_public in table_under("calls")
    for call in re.findall(r"`(\w+)`", calls)
]


class Caller(NamedTuple):
    token: str
    is_a: set
    """The manual's words for them."""
    is_of_the_match: bool = False
    """Whether only the match knows the token."""


class Scene:
    """A match of the backend's, with a caller of each kind."""

    def __init__(self, api, new_player, stage, private):
        self.api = api
        seated, invited, self.stranger = new_player(), new_player(), new_player()
        seats = [Seat(), Seat(player_id=seated.id), Seat(player_id=invited.id, open=True)]
        seats.append(Seat(open=True))
        if stage == "an AI's turn":
            seats = [Seat(ai="bot:ours"), Seat(ai="easy"), *seats[:2]]
        made = api.call(
            "CreateMatch",
            BACKEND_TOKEN,
            game="oregon",
            seats=seats,
            public=not private,
            labels={"rated": "yes"},
        )
        self.id, seat_token = made.view.match_id, max(made.seat_tokens)
        roles = {
            "backend": BACKEND_TOKEN,
            "operator": OPERATOR_TOKEN,
            "support": SUPPORT_TOKEN,
            "worker": WORKER_TOKEN,
            "bot": bot_token(WORKER_TOKEN, "bot:ours"),
        }
        self.callers = {role: Caller(token, {role}) for role, token in roles.items()} | {
            "backend": Caller(
                BACKEND_TOKEN, {"backend"} if stage == "rematch" else {"backend", "creator"}
            ),
            "no token": Caller("", set()),
            "a wrong token": Caller("0" * 32, set()),
            "another player": Caller(self.stranger.token, {"player"}),
            "a seated player": Caller(seated.token, {"player", "seat"}),
            "a seat's token": Caller(seat_token, {"seat"}, True),
        }
        if stage != "an AI's turn":
            self.callers["an invited player"] = Caller(invited.token, {"player", "invited"})
            self.callers["the creator"] = Caller(made.creator_token, {"creator", "onlooker"}, True)
        if private:
            self.callers["the invitation"] = Caller(made.invitation, {"onlooker"}, True)
        if stage == "cancelled":
            api.call("CancelMatch", made.creator_token, match_id=self.id)
        if stage in ("playing", "over", "rematch"):
            last = [invited.token, api.join(self.id, BACKEND_TOKEN).seat_token]
            api.join(self.id, invited.token)
            self.callers["an invited player"] = Caller(invited.token, {"player", "seat"})
        if stage in ("over", "rematch"):
            for token in (*last, seated.token):
                api.call("ResignMatch", token, match_id=self.id)
        if stage == "rematch":
            self.id = api.call("Rematch", seat_token, match_id=self.id).view.match_id
            api.join(self.id, seated.token)
            self.callers["an invited player"] = Caller(invited.token, {"player", "invited"})
            self.callers["a seat's token"] = Caller(seat_token, {"invited"}, True)
            self.callers["the creator"] = Caller(made.creator_token, set())
        self.seq = api.get(self.id, BACKEND_TOKEN).seq

    def send(self, call, token, /, **fields):
        """Return the first response."""
        module, method = METHODS[call]
        stubs = {pb: self.api.stub, worker_service_pb2: self.api.worker_stub}
        stub = stubs.get(module) or OperatorServiceStub(self.api.channel)
        request = getattr(module, f"{call}Request")(**fields)
        request = iter([request]) if method.client_streaming else request
        reply = getattr(stub, call)(request, **bearing(token))
        return Responses(reply) if method.server_streaming else reply


class Responses:
    """A stream that has given its first response."""

    def __init__(self, stream):
        self.first = next(stream, None)
        self.rest = stream


class Attempt(NamedTuple):
    """How to try one row."""

    fields: object = lambda scene, token: {"match_id": scene.id}
    stage: str = "open"
    is_on_a_match: bool = True
    changes_the_match: bool = False
    passes: tuple = ()
    """The errors that only a caller who was let in can get."""
    shows: object = None
    """If the row is about what a reply shows, this says whether it did."""
    refusal: str = ""
    """An error that may refuse it, beside the usual three."""
    is_an_extra: bool = False
    """Whether the call itself is one that a visitor may make."""


def matchless(fields=lambda scene, token: {}, **more):
    return Attempt(fields, is_on_a_match=False, **more)


def creation(**fields):
    seats = [Seat(open=True)] * 2
    return matchless(lambda scene, token: {"game": "oregon", "seats": seats} | fields)


def watching(call):
    watch = lambda scene: {"match_id": scene.id, "latest_only": True}  # noqa: E731
    return {
        "GetMatch": lambda scene, token: {"match_id": scene.id},
        "WatchMatch": lambda scene, token: watch(scene),
        "PlayMatch": lambda scene, token: {"watch": watch(scene)},
    }[call]


def shows_a_hand(reply):
    reply = getattr(reply, "first", reply)
    view = getattr(reply, "update", reply).view
    return any(one.hand for one in OregonView.FromString(view.state.value).players)


def takes_the_move(responses):
    replies = itertools.chain([responses.first], responses.rest)
    reason = next(one.outcome.reason for one in replies if one.HasField("outcome"))
    return reason == "STALE_SEQ"


def of_a_job(call, seat):
    """Seat 0 is the bot's, and seat 1 another AI's."""
    ability = {"game": "overland-route", "rules_version": 1, "ais": [["bot:ours", "easy"][seat]]}
    return matchless(
        lambda scene, token: {
            "ClaimJob": {"abilities": [ability]},
            "AnswerJob": {"match_id": scene.id, "seat": seat},
            "GetHistory": {"match_id": scene.id, "seat": seat},
            "ReturnJob": {"match_id": scene.id},
            "AnswerAnalysis": {"match_id": scene.id, "moves": [RatedMove()]},
            "AnswerReview": {"match_id": scene.id},
        }[call],
        stage="an AI's turn",
        passes=("STALE_SEQ",),
    )


def attempts(row):
    call = row.call
    changing = Attempt(changes_the_match=True)
    on_the_match = Attempt().fields
    if METHODS[call][0] is worker_service_pb2:
        return [of_a_job(call, {"": 1, "for that bot's seats": 0}[row.when])]
    match call, row.when:
        case (
            "ListGames" | "ListKeys" | "ListMatches" | "WatchEvents" | "GetStatus" | "ListActs",
            "",
        ):
            return [matchless()]
        case "CreateGuest", "":
            return [matchless(refusal="GUESTS_NOT_ALLOWED")]
        case "ReplaceGuestToken", "":
            return [
                matchless(
                    lambda scene, token: {"token": scene.stranger.token},
                    changes_the_match=True,
                    refusal="WRONG_TOKEN",
                )
            ]
        case "CreateMatch", "":
            return [creation()]
        case "CreateMatch", "the service has an API key":
            return [creation()._replace(refusal="TOKEN_REQUIRED")]
        case (
            "CreateMatch",
            "with labels, a `component_file`, other rules than the default, "
            "or another player seated or given a time to come",
        ):
            return [
                creation(**fields)._replace(passes=("BAD_COMPONENTS",), is_an_extra=True)
                for fields in (
                    {"labels": {"rated": "yes"}},
                    {"component_file": "?"},
                    {"game": "overland-route", "rules_version": 2},
                    {"seats": [Seat(player_id="somebody"), Seat()]},
                    {"seats": [Seat(player_id="somebody", open=True), Seat()], "start_by_s": 600},
                )
            ]
        case "FindMatch", "":
            return [matchless(lambda scene, token: {"game": "oregon"})]
        case "FindMatch", "the service has an API key, and `api_key` holds it":
            return [matchless(lambda scene, token: {"game": "oregon", "api_key": API_KEY})]
        case "ListMatches", "to be shown private matches and labels":
            return [
                matchless(shows=lambda reply: any(one.private for one in reply.matches)),
                matchless(shows=lambda reply: any(one.labels for one in reply.matches)),
            ]
        case "ListMatches", "of one's own matches":
            return [matchless(lambda scene, token: {"my_turn": True}, refusal="MALFORMED_REQUEST")]
        case "ListMatches", "of another player's matches, or by label":
            return [
                matchless(lambda scene, token: {"player_id": "somebody"}),
                matchless(lambda scene, token: {"label": "rated"}),
            ]
        case "GetMatch" | "WatchMatch" | "PlayMatch", "":
            return [Attempt(watching(call)), Attempt(watching(call), "rematch")]
        case "GetMatch" | "WatchMatch" | "PlayMatch", "to be shown a hand":
            return [Attempt(watching(call), "playing", shows=shows_a_hand)]
        case "PlayMatch", "to move":
            fields = lambda scene, token: watching(call)(scene, token) | {"move": {}}  # noqa: E731
            return [Attempt(fields, "playing", shows=takes_the_move)]
        case "JoinMatch", "":
            return [changing._replace(passes=("ALREADY_SEATED",))]
        case "LeaveMatch" | "CancelMatch", "":
            return [changing]
        case "CancelMatch", "of a rematch":
            return [changing._replace(stage="rematch")]
        case "SubmitMove" | "UndoMove", "":
            return [Attempt(stage="playing", passes=("STALE_SEQ",))]
        case "PreviewMove", "":
            fields = lambda scene, token: {"match_id": scene.id, "seq": scene.seq}  # noqa: E731
            return [Attempt(fields, "playing", passes=("ILLEGAL_MOVE", "NOT_YOUR_TURN"))]
        case "ResignMatch", "":
            return [changing._replace(stage="playing")]
        case "MakeOffer", "":
            fields = lambda scene, token: {"match_id": scene.id, "kind": "OFFER_KIND_DRAW"}  # noqa: E731
            return [Attempt(fields, "playing", passes=("OFFER_NOT_ALLOWED",))]
        case "AnswerOffer" | "ResumeMatch" | "ReclaimSeat", "":
            return [Attempt(stage="playing", passes=("NO_OFFER",))]
        case "SendSignal", "":
            fields = lambda scene, token: {"match_id": scene.id, "text": "Hello!"}  # noqa: E731
            return [Attempt(fields, "playing", passes=("TOO_MANY_SIGNALS",))]
        case "EndMatch", "":
            fields = lambda scene, token: {"match_id": scene.id, "reason": "a test"}  # noqa: E731
            return [matchless(fields, changes_the_match=True)]
        case "AdjustClock", "":
            fields = lambda scene, token: {"match_id": scene.id, "add_s": 1}  # noqa: E731
            return [matchless(fields, stage="playing", passes=("NO_CLOCK",))]
        case "Analyze", "":
            return [Attempt(stage="playing", passes=("HINTS_NOT_ALLOWED",))]
        case "ReviewMatch" | "Rematch", "":
            return [Attempt(stage="over")]
        case "ReviewMatch", "with `as_seat`":
            fields = lambda scene, token: {"match_id": scene.id, "as_seat": 0}  # noqa: E731
            return [Attempt(fields, "over")]
        case "SetDefaultRules", "":
            return [matchless(lambda scene, token: {"game": "oregon", "rules_version": 1})]
        case "ExportMatch" | "AuditMatch", "":
            return [Attempt(stage="cancelled")]
        case "ExportMatch" | "AuditMatch", "before the match is over":
            return [Attempt(stage="playing", refusal="MATCH_NOT_OVER")]
        case "AbortMatch" | "ReissueToken" | "DeleteMatch", "":
            return [matchless(on_the_match, changes_the_match=True)]
        case "ErasePlayer" | "ExportPlayer", "":
            return [matchless(lambda scene, token: {"player_id": "somebody else"})]
    pytest.fail(f"this test has no way to try {row}")


def outcome_of(scene, row, attempt, token):
    try:
        reply = scene.send(row.call, token, **attempt.fields(scene, token))
    except grpc.RpcError as error:
        return "yes" if reason_of(error) in attempt.passes else reason_of(error)
    is_shown = attempt.shows is None or attempt.shows(reply)
    if isinstance(reply, Responses):
        reply.rest.cancel()
    return "yes" if is_shown else "not shown"


def expected(row, attempt, caller, private, has_sign_in):
    """Return the outcomes that the manual allows."""
    is_known = caller.is_a and (attempt.is_on_a_match or not caller.is_of_the_match)
    refusal = "NOT_ALLOWED" if is_known else "WRONG_TOKEN" if caller.token else "TOKEN_REQUIRED"
    if attempt.is_an_extra and not (caller.token or has_sign_in):
        refusal = "NOT_ALLOWED"
    is_a = (caller.is_a if is_known else set()) | {"anybody"}
    minds_a_wrong_token = attempt.is_on_a_match or row.call == "CreateMatch"
    if not (has_sign_in or "support" in is_a) and not (
        minds_a_wrong_token and refusal == "WRONG_TOKEN"
    ):
        is_a.add("visitor")
    if is_a & (row.who if private else row.who | row.if_public):
        return {"yes"}
    return {refusal, attempt.refusal or refusal, "not shown" if attempt.shows else refusal}


def test_the_table_has_every_call_and_defines_each_of_its_words():
    defined = {word for callers, *_ in table_under("caller") for word in words(callers)}

    assert {row.call for row in ROWS} == set(METHODS)
    assert {word for row in ROWS for word in row.who | row.if_public} == defined | {"anybody"}


@pytest.mark.slow
@pytest.mark.parametrize("has_key", [False, True], ids=["no-key", "key"])
@pytest.mark.parametrize("has_sign_in", [False, True], ids=["guests", "sign-in"])
def test_each_caller_does_what_the_table_says_and_no_more(
    start_server, tmp_path, monkeypatch, has_sign_in, has_key
):
    monkeypatch.setattr(revocations, "LEASE_S", 0)
    provider, numbers = IdentityProvider(tmp_path), itertools.count()
    settings = provider.settings if has_sign_in else {}
    api = start_server(**settings, api_key=API_KEY * has_key, games=with_a_second_version()).api
    api.call("SetDefaultRules", OPERATOR_TOKEN, game="overland-route", rules_version=1)

    def new_player():
        return provider.player(f"user-{next(numbers)}") if has_sign_in else guest(api)

    @cache
    def scene_at(stage, private):
        scene = Scene(api, new_player, stage, private)
        if has_key:
            scene.callers["the API key"] = Caller(API_KEY, {"key"})
        return scene

    def rows_to_walk():
        for row in ROWS:
            is_about_the_key = "API key" in row.when
            # With a key, only what it may change is walked again for every caller.
            if is_about_the_key == has_key:
                yield row, None
            elif has_key and row.call not in ("CreateMatch", "FindMatch"):
                yield row, ["the API key"]

    wrong, tried = [], 0
    for row, only in rows_to_walk():
        for attempt in attempts(row):
            for private in (True, False) if attempt.is_on_a_match else (True,):
                for kind in only or list(scene_at(attempt.stage, private).callers):
                    scene = scene_at(attempt.stage, private)
                    caller = scene.callers[kind]
                    found, tried = outcome_of(scene, row, attempt, caller.token), tried + 1
                    if found not in expected(row, attempt, caller, private, has_sign_in):
                        wrong.append(f"{row.call} {row.when}, {kind}, {private=}: {found}")
                    if found == "yes" and attempt.changes_the_match:
                        scene_at.cache_clear()

    assert wrong == []
    assert tried > len(METHODS)
