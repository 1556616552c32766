"""What follows a match: its result, the browser's check of it, its review and its rematch."""

import json
import re
import struct

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from playwright.sync_api import expect

from tests.support.forgery import PUBLIC_KEY, sealed
from tests.web.matches import ROUTE, Seating, reach
from turnfold.v1.match_service_pb2 import ExportMatchResponse
from turnfold_client import Client
from turnfold_engine.rules.registry import installed_games

pytestmark = pytest.mark.slow


def findings(visitor):
    """Each check's mark, by its name."""
    visitor.sees(re.compile("has checked the record|fails this browser's check"))
    marks = visitor.page.locator(".proof li b").all_text_contents()
    return {mark[2:-1]: mark[0] for mark in marks}


def test_a_resignation_is_named_and_scored_and_shows_the_secret_orders(url, client, visit):
    visitor = visit(url, phone=True)
    match, _ = reach(client, visitor, "cinque-terre", lambda view: min(view.scores) > 0)

    view = client.resign_match(match.id, match.tokens[1])

    visitor.sees("Blue resigned")
    *items, total = visitor.score_sheet().values()
    assert [sum(column) for column in zip(*items, strict=True)] == total == view.scores
    secrets = visitor.page.get_by_label("What was hidden").get_by_role("listitem")
    expect(secrets).to_contain_text(["Starting order, not scored"] * 2)
    visitor.page.get_by_text("has checked").tap()
    visitor.page.get_by_label("The command").scroll_into_view_if_needed()
    visitor.inspect()
    visitor.press("Close")
    visitor.page.get_by_label("Seen by").select_option(label="As Blue")
    visitor.sees("Their hand")
    visitor.inspect()
    visitor.press("Players and moves")
    expect(visitor.page.locator(".players .row")).to_have_text(
        [re.compile("^Redyou"), re.compile("^Blueforf")]
    )


def test_the_browser_catches_each_lie_without_webcrypto(url, client, visit):
    visitor = visit(url, socket=False)
    visitor.page.context.add_init_script("delete Crypto.prototype.subtle")
    visitor.page.reload()
    visitor.start_match(ROUTE, "me", "anybody")
    blue = client.join_match(visitor.match_id, "Blue")
    visitor.press("Change b1", "Rotate")
    visitor.sees("Blue is to move")
    client.resign_match(visitor.match_id, blue.seat_token)
    sound = findings(visitor)
    assert list(sound.values()) == ["✓"] * 5
    visitor.page.get_by_text("has checked").click()
    visitor.sees(PUBLIC_KEY)

    lines = client.export_match(visitor.match_id).encode().splitlines(keepends=True)
    events = [json.loads(line)["event"] for line in lines if line.startswith(b'{"event"')]

    def caught(forged):
        message = ExportMatchResponse(text=b"".join(forged)).SerializeToString()
        body = struct.pack(">BI", 0, len(message)) + message + struct.pack(">BI", 2, 2) + b"{}"
        reply = {"body": body, "content_type": "application/connect+proto"}
        visitor.page.route("**/ExportMatch", lambda route: route.fulfill(**reply), times=1)
        visitor.page.reload()
        return {name for name, mark in findings(visitor).items() if mark == "✗"}

    def resealed(kind, **changes):
        return sealed([one | changes if one["type"] == kind else one for one in events])

    rewritten = {"The chain", "Your receipts"}
    assert caught(lines) == set()
    assert caught(line.replace(b"rotate b1", b"rotate b2") for line in lines) == {"The chain"}
    assert caught(resealed("moved", move="rotate b2")) == rewritten
    assert caught(resealed("joined", entropy="00" * 16)) == {*rewritten, "Your randomness"}
    assert caught(resealed("ended", seed="00" * 32)) == {*rewritten, "The commitment"}
    assert caught(sealed(events, key=Ed25519PrivateKey.generate())) == {"The signature"}
    assert caught([*lines[:-1], re.sub(b'"value":"..', b'"value":"zz', lines[-1])]) == {
        "The record"
    }
    assert caught([*lines[:-1], lines[-1].replace(b'"seq":', b'"seq":1')]) == {"The signature"}


def test_a_review_plots_the_match_and_shows_a_better_move(up, visit):
    visitor = visit(up.url, phone=True)
    with Client(up.address) as client:
        # Until a match in which a move was costly, which careless play soon gives.
        while True:
            match = Seating(client, visitor, "overland-route")
            match.play_until(lambda view: view.end_reason or view.seq > 10)
            if not match.view.end_reason:
                client.resign_match(match.id, visitor.token)
            decisions = list(client.review_match(match.id, visitor.token))
            worst = max(
                decisions, key=lambda one: one.best.chance_to_win - one.played.chance_to_win
            )
            if worst.best.chance_to_win - worst.played.chance_to_win > 0.05:
                break
        match.show()

    visitor.press("Review my moves")
    visitor.sees("The dots are your costliest moves")
    expect(visitor.page.locator(".chances circle").first).to_be_visible()
    visitor.press("Costliest moves")

    visitor.wait_for_event(worst.seq - 1)
    visitor.sees(re.compile(rf"Better, \d+%: \w+ {worst.best.move.split()[1]}"))
    hinted = visitor.page.locator(".diamond .hinted")
    expect(hinted).to_have_attribute("aria-label", re.compile(worst.best.move.split()[1]))
    places = [one.move.split()[1] for one in (worst.played, worst.best)]
    played = visitor.page.locator(".diamond .played")
    expect(played).to_have_attribute("aria-label", re.compile(places[0]))
    for place in places:
        expect(visitor.page.locator(".place-name", has_text=place)).to_be_visible()
    expect(visitor.page.get_by_label("Seen by")).to_be_visible()
    expect(visitor.button("Play back")).to_be_visible()
    visitor.inspect()


def test_a_tie_is_explained(start_server, visit, tmp_path):
    (tmp_path / "oregon").mkdir()
    text = installed_games().newest("oregon").component_file
    (tmp_path / "oregon/short.toml").write_text(text.replace("farmers = 14", "farmers = 1"))
    server = start_server(component_sets=tmp_path, http_port=0)
    visitor = visit(server.inside.http_url, phone=True)

    with Client(server.address) as client:
        reach(client, visitor, "oregon", lambda view: len(view.winners) == 2, component_set="short")

    visitor.sees("A tie goes to the most farmers on the map, but that is level too: 1 to 1.")


def test_an_offer_shows_beside_the_board_and_a_withdrawn_one_is_not_made_anew(url, client, visit):
    visitor = visit(url, phone=True, expects_failed_calls=True)
    match = Seating(client, visitor, "overland-route")
    client.resign_match(match.id, visitor.token)
    match.show()
    visitor.press("Close")
    offer = client.rematch(match.id, match.tokens[1])
    visitor.sees("Blue offers a rematch.")
    visitor.inspect()
    visitor.press("Rematch?")

    def withdraw_first(route):
        client.cancel_match(offer.view.match_id, offer.seat_token)
        route.continue_()

    # The first call over HTTP is the one that the button makes.
    visitor.page.route("**/*Service/*", withdraw_first, times=1)
    visitor.press("Accept the rematch")

    visitor.sees("That offer has been withdrawn")
    expect(visitor.page.get_by_role("button", name="Rematch", exact=True)).to_be_enabled()
    assert "Rematch" not in visitor.http_calls


def test_a_rematch_is_declined_asked_for_again_shared_and_accepted(url, visit):
    red = visit(url)
    red.start_match(ROUTE, "me", "open")
    invitation = red.invitation().rpartition("/")[2]
    blue = visit(red.invitation(), phone=True)
    blue.take_seat("Blue")
    blue.open_menu("Resign")
    blue.press("Yes, resign")

    place = blue.button("Rematch").bounding_box()
    red.press("Rematch")
    assert blue.button("Accept the rematch").bounding_box() == place
    blue.press("Decline the rematch")
    red.sees("The rematch was called off")
    red.page.get_by_role("link", name="Back to the last match").click()
    blue.tap(blue.page.get_by_role("button", name="Rematch", exact=True))
    expect(blue.page.get_by_label("Anybody with")).to_have_value(re.compile(f"/{invitation}$"))
    red.press("Accept the rematch")

    blue.sees("Your turn.")
    red.sees("Blue is to move")
    assert red.match_id == blue.match_id


def test_a_match_of_ais_is_watched_from_its_start(up, visit):
    visitor = visit(up.url)
    visitor.page.evaluate(r"""new MutationObserver(() => {
        window.firstMove ??= /\b([1-9]\d?) of 60 moves/.exec(document.body.innerText)?.[1];
    }).observe(document.body, { subtree: true, childList: true, characterData: true })""")
    visitor.start_match(ROUTE, "easy", "easy")

    assert visitor.page.wait_for_function("() => window.firstMove").json_value() == "1"
    expect(visitor.page.get_by_label("Result")).to_have_count(0)
    visitor.press("Skip to the end")

    expect(visitor.page.get_by_label("Result")).to_be_visible()
